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
        self._urgent: set[str] = set()
        self._gated: frozenset[str] = frozenset()
        self._steerable = False
        self._unsteerable: str | None = None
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
            case e.Queued(prompt, _, force, now) if prompt not in self.queue:
                self.queue.insert(self._place(event), prompt)
                self._urgent.update([prompt] * now)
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
            case e.Gated(prompts):
                self._gated = prompts
            case e.Barred(prompts, reason):
                return self._shelve([one for one in self._waiting if one in prompts], reason)
            case e.Seen(state, hold, steerable, unsteerable):
                self._steerable, self._unsteerable = steerable, unsteerable
                self.state, self.hold = state, hold or (None if state is State.READY else WORKING)
            case e.Exited(reason):
                self.state, self.hold, self._unsteerable = State.CLOSED, None, None
                return self._shelve(self._waiting, reason)
            case e.Delivered() | e.Deferred() | e.Failed() if self.in_flight:
                return self._land(event)
        return []

    def _place(self, queued: e.Queued) -> int:
        front = int(self.in_flight)
        if queued.now:  # such prompts keep their own order
            return max([front, *(self.queue.index(prompt) + 1 for prompt in self._urgent)])
        return front if queued.first or queued.force else len(self.queue)

    def _land(self, outcome: e.Outcome) -> list[e.Effect]:
        prompt, self.in_flight = self.queue[0], False
        self._forced.discard(prompt)
        self._steerable, self._unsteerable = False, None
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
        free = (one for one in self.queue if one in self._forced or one not in self._gated)
        if self.in_flight or (prompt := next(free, None)) is None:
            return []
        force, now = prompt in self._forced, prompt in self._urgent
        joins = now and self.state is State.BUSY and self._steerable
        if not (force or joins or (self.state is State.READY and self.hold is None)):
            return []
        self.queue.remove(prompt)
        self.queue.insert(0, prompt)
        self.in_flight = True
        return [e.Deliver(prompt, force, now)]

    def _report(self) -> list[e.Effect]:
        if not self.queue:
            self._reported = None
        hold = (self._urgent and self._unsteerable) or self.hold
        news = hold not in (None, self._reported) and why(hold) is not Why.UNSEEN
        if self.in_flight or not self.queue or not news:
            self._report_at = None
        elif self._report_at is None:
            self._report_at = self._now + HOLD_NOTICE_SECONDS
        elif hold and self._now >= self._report_at:
            self._reported, self._report_at = hold, None
            return [e.ReportHold(hold)]
        return []

    def _shelve(self, prompts: list[str], reason: str) -> list[e.Effect]:
        self._remove(prompts)
        return [e.Shelve(tuple(prompts), reason)] if prompts else []

    def _remove(self, prompts: list[str]) -> None:
        for prompt in prompts:
            self.queue.remove(prompt)
            self._forced.discard(prompt)
            self._urgent.discard(prompt)
            del self._waited[prompt]
