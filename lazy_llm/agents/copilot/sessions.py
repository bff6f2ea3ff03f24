"""Copilot CLI's sessions, and which of them a running copy shows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.copilot.manifest import PROCESS
from lazy_llm.api import Seat, choosing, commands, essence, files, formats, home

EVENTS = "events.jsonl"
FOREGROUND = re.compile(rb"^\S+ \[INFO\] Registering foreground session: ([\w-]+)$", re.MULTILINE)
TITLE_CHARS = 20
UNTOLD = "it has several sessions open, and neither its log nor its title tells which is on show"


def folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("COPILOT_HOME") or home(env) / ".copilot")


def described(session: Path, name: str) -> str:
    """A field of its workspace.yaml. Parsing each of those whole would slow a search."""
    found = re.search(rf"(?m)^{name}: (.*(\n+ .*)*)", commands.read(session / "workspace.yaml"))
    if found and found[1].startswith(("'", '"', "|", ">")):
        with suppress(ValueError):
            return str(formats.yaml(found[0])[name])
    return re.sub(r"\n +", " ", found[1]) if found else ""


def of_project(project: Path, env: Mapping[str, str]) -> Iterator[Path]:
    for log in folder(env).glob(f"session-state/*/{EVENTS}"):
        if any(described(log.parent, name) == str(project) for name in ("cwd", "git_root")):
            yield log


class Binding:
    """A copy locks each session that it has open, and logs which one it brings to the front."""

    def __init__(self, seat: Seat) -> None:
        self._seat, self._folder = seat, seat.cwd / folder(seat.env)
        self._runner = seat.process
        self._session: Path | None = None
        self._named, self._read = "", 0
        self.diary: Path | None = None  # its process's log

    def current(self) -> Path | None:
        """With no lock, as between two sessions and as it exits, the last one stays."""
        self._session = self._announced() or self._locked() or self._session
        return self._session and self._session / EVENTS

    def _announced(self) -> Path | None:
        if self.diary is None:
            return None
        with suppress(OSError), self.diary.open("rb") as file:
            file.seek(self._read)
            news = file.read().rpartition(b"\n")[0]
            self._read += len(news)
            self._named = (FOREGROUND.findall(news) or [self._named.encode()])[-1].decode()
        session = self._folder / "session-state" / self._named
        return session if (session / f"inuse.{self._runner.pid}.lock").exists() else None

    def _own(self, pattern: str) -> list[Path]:
        """Files outlive a killed process, whose id may be used again."""
        dated = files.newest_first(self._folder.glob(pattern))
        return [path for path, time in dated.items() if time >= self._runner.started_at() - 2]

    def _locked(self) -> Path | None:
        """npm's launcher, and a program that has updated itself, only start a child."""
        family = (one for one in self._seat.process.family() if PROCESS(one.argv()))
        for self._runner in family:
            if locks := self._own(f"session-state/*/inuse.{self._runner.pid}.lock"):
                break
        else:
            return None
        diary = next(iter(self._own(f"logs/process-*-{self._runner.pid}.log")), None)
        if diary != self.diary:
            self.diary, self._named, self._read = diary, "", 0
        return self._announced() or self._by_title([lock.parent for lock in locks])

    def _by_title(self, held: list[Path]) -> Path:
        if len(held) > 1:
            title, found, _ = self._seat.terminal.screen().title.rpartition("GitHub Copilot")
            shown = essence(title)[:TITLE_CHARS]
            names = {one: essence(described(one, "name"))[:TITLE_CHARS] for one in held}
            held = [one for one in held if found and names[one] == shown] or held
        return choosing.choose(held, UNTOLD)
