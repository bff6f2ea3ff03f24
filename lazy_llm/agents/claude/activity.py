"""Whether the main turn is over. The session file says busy until its subagents are done too."""

from __future__ import annotations

import time

from lazy_llm.agents.claude.display import Pace
from lazy_llm.agents.claude.messages import OUTCOMES, Kind, Note
from lazy_llm.agents.claude.sessions import Session
from lazy_llm.api import Log, parse_time

DRAW_SECONDS = 1.0  # how long after a prompt the screen may still show the turn before
SILENT = (Kind.OTHER, Kind.TRACE, Kind.ASIDE)
LOCAL = (Kind.LOCAL, Kind.OUTPUT)  # commands such as /color also run in mid-turn


class Activity:
    def __init__(self, log: Log[Note]) -> None:
        self._log = log

    def _last(self) -> Note | None:
        """The newest record that tells of a turn."""
        after_output = False
        for note in self._log.newest_first():
            if note.kind in LOCAL or (after_output and note.kind is Kind.COMMAND):
                after_output = note.kind is Kind.OUTPUT
            elif note.kind not in SILENT:
                return note
        return None

    def left(self, session: Session, pace: Pace) -> float | None:
        """Seconds until a busy session's main turn counts as over. None while it goes on."""
        if pace is Pace.WORKING:
            return None
        last, prompted = self._last(), session.prompted_at or 0
        if last is None and not prompted:
            return 0.0  # it has been cleared
        # After text, hooks may go on.
        if last and last.kind is not Kind.TEXT and last.stop in OUTCOMES:
            ended = parse_time(self._log.load(last.span).get("timestamp")) or 0
            if ended * 1000 >= max(prompted, session.status_updated_at) - 1:
                return 0.0
        # No end is recorded after an early interrupt, nor where there is no transcript.
        if pace is Pace.ENDED and (last is None or last.kind is Kind.PROMPT):
            return max(0.0, prompted / 1000 + DRAW_SECONDS - time.time())
        return None
