"""What one look at an agent shows, and what we know as we look."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from lazy_llm.delivery.reasons import Reason, Why, why
from lazy_llm.delivery.state import State
from lazy_llm.questions.request import Request
from lazy_llm.terminals.base import Screen
from lazy_llm.values import frozen

BLANK = Screen.of("")
CLOCK_SECONDS = 1.0  # how far ahead of ours a record's time may be


@frozen
class Observation:
    """A state of None is not understood. WAITING is a dialog, where not even a forced send goes."""

    state: State | None
    # For None, SUSPENDED means Ctrl-Z, from which SIGCONT brings it back.
    hold: Reason | None = None
    draft: str = ""  # what stands in the input box, without placeholders
    request: Request | None = None  # a question or permission that `answer` can settle
    again: float | None = None  # look once more after this many seconds, even if nothing happens
    watch: Sequence[Path] = field(default=(), compare=False)  # changes here call for a new look
    screen: Screen = field(default=BLANK, compare=False, repr=False)  # the session fills it in
    background: bool = False  # a subagent works on, though the agent itself is READY

    @property
    def why(self) -> Why:
        return why(self.hold)

    @property
    def working(self) -> bool:
        """Surely, and not only until a doubt runs out."""
        return self.state is State.BUSY and self.again is None


@frozen
class Vitals:
    """What an agent says of itself. None where it does not, or not just now."""

    mode: str | None = None  # the name of a Mode
    model: str | None = None
    tokens: int | None = None  # in its context
    context: int | None = None  # how full that is, in percent
    compacted: bool = False  # so the last `tokens` and `context` no longer hold

    def values(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "compacted"}

    def over(self, earlier: Vitals) -> Vitals:
        if self.compacted:
            earlier = replace(earlier, tokens=None, context=None)
        told = {name: value for name, value in self.values().items() if value is not None}
        return replace(earlier, **told)


@frozen
class Context:
    """What has happened lately. Times are seconds since the epoch."""

    now: float
    active_at: float = 0.0  # when it was last seen at work, or last got our Enter
    sent: str = ""  # our latest prompt
    sent_at: float = 0.0
    entered: Screen | None = None  # as it was at that prompt's Enter, until it is seen at work
    interrupted_at: float = 0.0
    sending: bool = False  # that prompt's outcome is still open, so its turn may begin unseen

    def doubt(self, seen: Observation, seconds: float, since: float = 0.0) -> Observation:
        """An idle screen that the record does not bear out is BUSY, but not for good.

        A turn that was killed never records its end. So the doubt lasts for `seconds` after the
        last sign of work: ours, or the adapter's own `since`.
        """
        left = max(since, self.active_at) + seconds - self.now
        if seen.state is State.READY and 0 < left <= seconds + CLOCK_SECONDS:
            return replace(seen, state=State.BUSY, again=left)
        return seen
