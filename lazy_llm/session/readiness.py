"""From single looks to a steady state and request. Pure: a look and the time go in."""

from __future__ import annotations

from typing import NamedTuple

from lazy_llm.agents.observation import Observation
from lazy_llm.delivery.events import Seen, State
from lazy_llm.delivery.reasons import Reason, Why
from lazy_llm.questions.request import Request

UNRECOGNISED_SECONDS = 1.5  # a frame that is half drawn is no reason to tell the user anything
REDRAW_SECONDS = 0.5  # nor to close a dialog that the user is in
USUAL = {
    State.BUSY: Why.WORKING,
    State.OPENING: Why.STARTING,
    State.WAITING: Why.DIALOG,
    None: Why.UNRECOGNISED,
}


def obstacle(seen: Observation) -> Reason | None:
    """Why no prompt may be typed now."""
    if seen.state is State.READY:
        return Why.DRAFT() if seen.draft else None
    return seen.hold or USUAL[seen.state]()


class Verdict(NamedTuple):
    seen: Seen
    request: Request | None
    again: float | None  # seconds until it may change by itself
    lost: bool = False  # the agent has not been understood for some time


class Readiness:
    def __init__(self) -> None:
        self.state = State.OPENING
        self._strange_since: float | None = None
        self._request: Request | None = None
        self._missed_since: float | None = None

    def answered(self) -> None:
        self._request = None

    def judge(self, seen: Observation, now: float) -> Verdict:
        (hold, patience, lost), kept = self._settle(seen, now), self._keep_request(seen, now)
        again = min(filter(None, (seen.again, patience, kept)), default=None)
        return Verdict(Seen(self.state, hold), self._request, again, lost)

    def _settle(self, seen: Observation, now: float) -> tuple[Reason | None, float, bool]:
        if seen.state is not None:
            self.state, self._strange_since = seen.state, None
            return obstacle(seen), 0, False
        self._strange_since = now if self._strange_since is None else self._strange_since
        patience = max(0.0, self._strange_since + UNRECOGNISED_SECONDS - now)
        starting = self.state is State.OPENING
        if patience or (starting and not seen.screen.text and not seen.hold):
            return Why.STARTING() if starting else Why.UNSEEN(), patience, False
        self.state = State.OPENING if starting else State.WAITING
        return obstacle(seen), 0, True

    def _keep_request(self, seen: Observation, now: float) -> float:
        """For how much longer a request that is not on show still stands."""
        if seen.request is None and seen.state is not State.READY and self._request:
            self._missed_since = now if self._missed_since is None else self._missed_since
            if (patience := self._missed_since + REDRAW_SECONDS - now) > 0:
                return patience
        self._request, self._missed_since = seen.request, None
        return 0
