"""Works through a session's adjustments, each in its place among the prompts."""

from __future__ import annotations

from collections.abc import Callable

from lazy_llm.delivery import events as e
from lazy_llm.delivery.events import State
from lazy_llm.delivery.machine import Machine
from lazy_llm.delivery.reasons import Why
from lazy_llm.session.adjustments import Adjustment, Switch
from lazy_llm.session.agenda import Agenda
from lazy_llm.session.events import Adjusted, Event, Postponed


class Adjuster:
    """It lives on the session's loop. `attempt` starts an errand, whose outcome `land` takes."""

    def __init__(
        self,
        machine: Machine,
        step: Callable[[e.Event], None],
        emit: Callable[[Event], None],
        attempt: Callable[[Adjustment, bool], None],
    ) -> None:
        self.agenda = Agenda()
        self._machine, self._step, self._emit, self._attempt = machine, step, emit, attempt

    def add(self, adjustment: Adjustment) -> None:
        self.agenda.add(adjustment, self._machine.queue)
        self._step(e.Gated(self.agenda.gated))

    def admit(self, prompt: str, is_answer: bool) -> None:
        if self.agenda.pending:
            self.agenda.admit(prompt, is_answer)
            self._step(e.Gated(self.agenda.gated))

    def advance(self) -> None:
        """After each look."""
        agenda, machine = self.agenda, self._machine
        while not agenda.running and (outdated := agenda.outdated()):
            agenda.pop()
            self._emit(Adjusted(outdated, dropped=True))
        if not agenda.pending or agenda.running:
            return
        adjustment, idle = agenda.due(machine.queue), machine.state is State.READY
        if adjustment is None or (not idle and machine.state is not State.BUSY):
            self._postpone(machine.hold or Why.UNSEEN())
        elif not (idle and machine.in_flight):
            agenda.running = True
            self._attempt(adjustment, idle)

    def land(self, adjustment: Adjustment, outcome: e.Outcome) -> None:
        if self.agenda.pending[:1] != (adjustment,):
            return  # it went with its agent
        self.agenda.running = False
        if isinstance(outcome, e.Deferred):
            self._postpone(outcome.hold)
        else:
            self._finish(outcome.reason if isinstance(outcome, e.Failed) else None)

    def abandon(self, reason: str) -> None:
        self.agenda.running = False
        while self.agenda.pending:
            self._finish(reason)

    def _postpone(self, hold: str) -> None:
        first = self.agenda.pending[0]
        if isinstance(first, Switch) and first.launched and self._machine.state is State.OPENING:
            return  # the launch is the change
        if self.agenda.is_news(hold):
            self._emit(Postponed(first, hold))

    def _finish(self, failure: str | None) -> None:
        adjustment, followers = self.agenda.pending[0], self.agenda.pop()
        if failure is not None:
            reason = Why.NOT_ADJUSTED(f"{adjustment.subject} failed: {failure}")
            adjustment.ticket.failure = reason
            self._step(e.Barred(frozenset(followers), reason))
        self._step(e.Gated(self.agenda.gated))  # first, so that the status is up to date
        self._emit(Adjusted(adjustment))
