"""Claude Code's session files, and which of them is that of the conversation in a terminal.

Its agents view moves a conversation to a background process, a job, with a file of its own.
From then on the terminal's process only shows one job or another.
"""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.claude import display, store
from lazy_llm.api import Process, Seat, Shape, TerminalGone, choosing, jsonl

IDLE = ("idle", "shell")  # the second while a command runs in the background
AMBIGUOUS = "it could be showing any of several background sessions; /rename this one"


class Session(Shape):
    """Times are in milliseconds."""

    session_id: str
    pid: int = 0
    cwd: str | None = None
    name: str | None = None
    version: str | None = None
    status: str | None = None
    waiting_for: str | None = None
    started_at: float = 0
    status_updated_at: float = 0
    prompted_at: float | None = None
    job_id: str | None = None
    parked_job_id: str | None = None
    unwatched: bool = False  # of a job that no terminal shows
    spare: bool = False


def _read(path: Path) -> Session | None:
    with suppress(OSError, ValueError):
        record = jsonl.decode(path.read_bytes()) or {}
        snake = {re.sub("[A-Z]", r"_\g<0>", name).lower(): value for name, value in record.items()}
        return Session.model_validate(snake)
    return None


def _written_by(session: Session, process: Process | None) -> bool:
    """Not by a killed process that had the same id."""
    return process is not None and session.started_at / 1000 > process.started_at() - 2


class Sessions:
    def __init__(self, seat: Seat, attaches: bool) -> None:
        """`attaches` is for `claude attach`, which has no conversation of its own."""
        self._seat, self._attaches = seat, attaches
        self._config = store.config_dir(seat.env)
        self.own_file = self._config / "sessions" / f"{seat.process.pid}.json"
        self._own: Session | None = None
        self._job: Session | None = None
        self._files: dict[Path, Session] = {}

    @property
    def _parked(self) -> str | None:
        return self._own.parked_job_id if self._own else None

    @property
    def watched(self) -> Path:
        return self.own_file.parent if self._parked or self._attaches else self.own_file

    def shown(self) -> Session | None:
        """The last whole version of its file. Raises NotUnderstood if it may be one of several."""
        if (own := _read(self.own_file)) and _written_by(own, self._seat.process):
            self._own = own
        if not (self._parked or self._attaches):
            self._job = None
            return self._own
        jobs = self._jobs()
        current = self._job.job_id if self._job else self._parked
        chosen = self._choose([job for job in jobs.values() if not job.unwatched], current)
        self._job = chosen or jobs.get(current or "") or self._stopped(current)
        return self._job

    def _jobs(self) -> dict[str, Session]:
        paths = self.own_file.parent.glob("*.json")
        self._files = {path: one for path in paths if (one := _read(path) or self._files.get(path))}
        return {
            one.job_id: one
            for one in self._files.values()
            if one.job_id and not one.spare and _written_by(one, Process.find(one.pid))
        }

    def _choose(self, in_view: list[Session], current: str | None) -> Session | None:
        """Of the jobs that some terminal shows, the one that ours does."""
        if not in_view or [job.job_id for job in in_view] == [current]:
            return None
        try:
            screen = self._seat.terminal.screen()
        except TerminalGone:
            return None
        if display.read(screen).hold is display.IN_AGENTS_VIEW:
            return None
        ranks = {job: (self._titles(job, screen.title), job.job_id == current) for job in in_view}
        return choosing.choose(choosing.leaders(ranks), AMBIGUOUS)

    def _state(self, job: str | None) -> Session | None:
        return _read(self._config / "jobs" / job / "state.json") if job else None

    def _titles(self, job: Session, title: str) -> bool:
        """The title may begin with a spinner."""
        names = (one.name for one in (job, self._state(job.job_id)) if one and one.name)
        return any(name in (title, title[2:]) for name in names)

    def _stopped(self, job: str | None) -> Session | None:
        """A job with no process, yet or any more, has no status."""
        known = self._job or self._state(job) or self._own
        return known and known.model_copy(update={"job_id": job, "status": None})
