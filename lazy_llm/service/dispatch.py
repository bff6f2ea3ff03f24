"""One prompt's way through a session, told to a caller that waits."""

from __future__ import annotations

import threading
from contextlib import suppress
from itertools import takewhile

from lazy_llm.conversation.steps import End, Outcome
from lazy_llm.conversation.turns import NotUnderstood, Turn
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Why, why
from lazy_llm.delivery.text import recorded_in
from lazy_llm.service.caller import Notice, Notify, notice
from lazy_llm.session import events
from lazy_llm.session.session import Session


class Dispatch:
    """`landed` is set once the prompt has arrived or is unsent; `ended`, once the agent is done."""

    def __init__(self, prompt: Prompt, notify: Notify) -> None:
        self._notify = notify
        self.prompt, self.arrived = prompt, False
        self.landed, self.ended = threading.Event(), threading.Event()
        self._before: str | None = None  # the newest turn that cannot be ours
        self._ours: str | None = None
        self._now = False
        self._waiting_for: str | None = None

    def start(self, session: Session, now: bool = False) -> None:
        self._now = now
        with suppress(NotUnderstood):
            newest = session.conversation().newest()
            self._before = newest.id if newest else None
        session.send(self.prompt, now=now)

    def _fits(self, turn: Turn) -> bool:
        return turn.id != self._before and recorded_in(turn.prompt, self.prompt.text)

    def turn(self, session: Session) -> Turn | None:
        """Ours, though others may have sent prompts before and since."""
        new = list(takewhile(lambda turn: turn.id != self._before, session.conversation().turns()))
        ours = [turn for turn in new if turn.id == self._ours] or [
            turn for turn in new if self._fits(turn)
        ]
        if self._now and not new:  # it has joined the turn that was running
            return session.conversation().newest()
        # An agent may record it in other words.
        return ours[-1] if ours else new[0] if len(new) == 1 else None

    def cut_short(self, session: Session, turn: Turn) -> bool:
        last = next((step for step in session.conversation().steps() if step.turn == turn.id), None)
        return isinstance(last, End) and last.outcome is not Outcome.DONE

    def hear(self, session: Session, event: events.Event) -> None:
        if common := notice(session, event):
            self._notify(common)
        if isinstance(event, events.Sent):
            self.arrived = True
            with suppress(NotUnderstood):
                newest = session.conversation().newest()
                self._ours = newest.id if newest and self._fits(newest) else None
        if isinstance(event, events.Sent | events.Unsent):
            self.landed.set()
        state, hold = session.state, session.status.hold
        if not self.arrived or why(hold) is Why.UNSEEN:
            return
        if state in (State.READY, State.CLOSED):
            self.ended.set()
        elif state is State.WAITING and hold != self._waiting_for:
            self._notify(Notice("agent.waiting", f"{session.name} waits for you: {hold}"))
        self._waiting_for = hold
