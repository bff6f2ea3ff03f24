"""The transcript of the session that a Claude Code shows, if it keeps one."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lazy_llm.agents.claude import display, store
from lazy_llm.agents.claude.activity import Activity
from lazy_llm.agents.claude.sessions import Session
from lazy_llm.agents.claude.settings import Settings
from lazy_llm.agents.claude.transcript import Transcript
from lazy_llm.api import Log, Seat, TerminalGone, Unrecorded, dig, parse_time

SKIP_HISTORY = "CLAUDE_CODE_SKIP_PROMPT_HISTORY"
CHILD_SESSION = "CLAUDE_CODE_CHILD_SESSION"


class Readers(NamedTuple):
    path: Path
    transcript: Transcript
    activity: Activity


class Recording:
    def __init__(self, seat: Seat, settings: Settings) -> None:
        self._seat = seat
        self._off = f"{SKIP_HISTORY} is set" if settings.switch(SKIP_HISTORY) else None
        self._readers: Readers | None = None

    def check(self) -> None:
        """Raises Unrecorded if it is turned off."""
        if not self._off and CHILD_SESSION in self._seat.env:
            with suppress(TerminalGone):  # the variable alone does not settle it
                if display.says_unrecorded(self._seat.terminal.screen()):
                    self._off = f"it inherited {CHILD_SESSION}"
        if self._off:
            raise Unrecorded(f"it keeps no transcript, as {self._off}")

    def of(self, session: Session) -> Readers:
        name, current = session.session_id, self._readers
        if not (current and current.path.stem == name and current.path.exists()):
            path = store.transcript_path(self._seat.env, session.cwd or self._seat.cwd, name)
            transcript = Transcript(path)
            current = self._readers = Readers(path, transcript, Activity(transcript.log))
        return current

    def refusal(self, since: float) -> str | None:
        """The reason that a UserPromptSubmit hook has given since then for blocking a prompt."""
        records = (
            record
            for path in self.files()
            for record in Log(path, lambda one, _: one).newest_first()
        )
        for record in records:
            if (parse_time(record.get("timestamp")) or since) < since:
                break
            if record.get("preventContinuation"):
                reason = dig(record, "promptSubmitEnding", "ending", "reason") or record.get(
                    "content", ""
                )
                return " ".join(str(reason).partition("Original prompt:")[0].split())
        return None

    def follow(self, session: Session) -> None:
        """So that `files` names its transcript, even before that exists."""
        if not (self._readers and self._readers.path.stem == session.session_id):
            self.of(session)

    def latest(self) -> Transcript | None:
        return self._readers.transcript if self._readers else None

    def files(self) -> list[Path]:
        return [self._readers.path] if self._readers else []
