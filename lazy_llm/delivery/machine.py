"""One agent's state and queue. Pure: an event and the time go in, effects come out."""

from __future__ import annotations

from lazy_llm.delivery import events as e
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why, why

HOLD_NOTICE_SECONDS = 0.4  # a shorter hold is not worth a message
STARTING, WORKING, UNSEEN = Why.STARTING(), Why.WORKING(), Why.UNSEEN()


class Machine:
    def __init__(self, stale_after: float) -> None:
        self.stale_after = stale_after
        self.state = State.CLOSED
        self.hold: str | None = None
        self.queue: list[str] = []  # the prompt in flight, if any, is first
        self.in_flight = False
        self._forced: set[str] = set()
        # Seconds that each prompt has spent on an agent that is not up.
        self._waited: dict[str, float] = {}
        self._now = 0.0
        self._reported: str | None = None
        self._report_at: float | None = None

    @property
    def deadline(self) -> float | None:
        """When to send DeadlinePassed, if nothing else happens first."""
        times = [] if self._report_at is None else [self._report_at]
        if self.state is State.OPENING:
            times += [
                self._now + self.stale_after - self._waited[prompt] for prompt in self._waiting
            ]
        return min(times, default=None)

    @property
    def _waiting(self) -> list[str]:
        return self.queue[1:] if self.in_flight else self.queue[:]

    def step(self, event: e.Event, now: float) -> list[e.Effect]:
        if self.state is State.OPENING:
            for prompt in self.queue:
                self._waited[prompt] += now - self._now
        self._now = now
        return [*self._apply(event), *self._expire(), *self._advance(), *self._report()]

    def _apply(self, event: e.Event) -> list[e.Effect]:
        match event:
            case e.Queued(prompt, first, force) if prompt not in self.queue:
                self.queue.insert(
                    int(self.in_flight) if first or force else len(self.queue), prompt
                )
                self._waited[prompt], self._reported = 0.0, None
                if force and self.state is not State.CLOSED:
                    self._forced.add(prompt)
                return self._open()
            case e.OpenAsked():
                return self._open()
            case e.Withdrawn(prompt) if prompt in self._waiting:
                self._remove([prompt])
            case e.Moved(prompt, by) if prompt in self._waiting:
                place = max(int(self.in_flight), self.queue.index(prompt) + by)
                self.queue.remove(prompt)
                self.queue.insert(place, prompt)
            case e.Seen(state, hold):
                self.state, self.hold = state, hold or (None if state is State.READY else WORKING)
            case e.Exited(reason):
                self.state, self.hold = State.CLOSED, None
                return self._shelve(self._waiting, reason)
            case e.Delivered() | e.Deferred() | e.Failed() if self.in_flight:
                return self._land(event)
        return []

    def _land(self, outcome: e.Outcome) -> list[e.Effect]:
        prompt, self.in_flight = self.queue[0], False
        self._forced.discard(prompt)
        running = self.state is not State.CLOSED
        if running:
            self.hold = UNSEEN  # whatever was seen before the attempt is out of date
        if isinstance(outcome, e.Delivered):
            self._remove([prompt])
            if outcome.starts_turn and running:
                self.state, self.hold = State.BUSY, WORKING
            return [e.Release(prompt)]
        if isinstance(outcome, e.Failed):
            # Later prompts may build on this one, so they must not overtake it.
            later = self.queue[1:]
            return self._shelve([prompt], outcome.reason) + self._shelve(later, Why.BEHIND())
        if not running:
            return self._shelve([prompt], outcome.hold)
        self.hold = outcome.hold
        return []

    def _open(self) -> list[e.Effect]:
        if self.state is not State.CLOSED:
            return []
        self.state, self.hold = State.OPENING, STARTING
        return [e.Launch()]

    def _expire(self) -> list[e.Effect]:
        if self.state is not State.OPENING:
            return []
        stale = [
            prompt for prompt in self._waiting if self._waited[prompt] >= self.stale_after - 1e-6
        ]
        words = f"the agent was not ready within {self.stale_after:g} s: {self.hold}"
        return self._shelve(stale, Why.STALE(words))

    def _advance(self) -> list[e.Effect]:
        if self.in_flight or not self.queue:
            return []
        force = self.queue[0] in self._forced
        self.in_flight = force or (self.state is State.READY and self.hold is None)
        return [e.Deliver(self.queue[0], force)] if self.in_flight else []

    def _report(self) -> list[e.Effect]:
        if not self.queue:
            self._reported = None
        news = self.hold not in (None, self._reported) and why(self.hold) is not Why.UNSEEN
        if self.in_flight or not self.queue or not news:
            self._report_at = None
        elif self._report_at is None:
            self._report_at = self._now + HOLD_NOTICE_SECONDS
        elif self.hold and self._now >= self._report_at:
            self._reported, self._report_at = self.hold, None
            return [e.ReportHold(self.hold)]
        return []

    def _shelve(self, prompts: list[str], reason: str) -> list[e.Effect]:
        self._remove(prompts)
        return [e.Shelve(tuple(prompts), reason)] if prompts else []

    def _remove(self, prompts: list[str]) -> None:
        for prompt in prompts:
            self.queue.remove(prompt)
            self._forced.discard(prompt)
            del self._waited[prompt]
