"""Which session a running copy shows."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from lazy_llm.agents.copilot import display
from lazy_llm.agents.copilot.manifest import PROCESS
from lazy_llm.agents.copilot.sessions import EVENTS, described, folder, of_project
from lazy_llm.agents.copilot.transcript import Transcript
from lazy_llm.api import Likeness, Screen, Seat, State, choosing, essence, files

FOREGROUND = re.compile(rb"^\S+ \[INFO\] Registering foreground session: ([\w-]+)$", re.MULTILINE)
PROMPT_TIME = re.compile(r"  \d\d?:\d\d( [AP]M)?$")
TITLE_CHARS = 20
UNTOLD = "its log does not say which session is on show, and several fit its title or screen"


class Binding:
    """A copy logs each session that it brings to the front. Its log can be turned off."""

    def __init__(self, seat: Seat) -> None:
        self._seat, self._folder = seat, seat.cwd / folder(seat.env)
        self._runner, self._logs_changed = seat.process, 0.0
        self._session: Path | None = None
        self._named, self._read = "", 0
        self.diary: Path | None = None  # its process's log
        logs, started = partial(of_project, seat.cwd, seat.env), seat.process.started_at()
        self._likeness, self._held = Likeness(Transcript, logs, started, UNTOLD), list[Path]()

    def current(self) -> Path | None:
        """Where nothing tells, as when it restarts or exits, the last one stays."""
        changed = files.modified(self._folder / "logs")
        if changed != self._logs_changed or not self._named:
            self._logs_changed = changed
            self._find_runner()
        self._session = self._announced() or self._by_title() or self._session
        return self._session and self._session / EVENTS

    def _find_runner(self) -> None:
        """npm's launcher only starts a child, and so does the program at /restart."""
        top = self._seat.process
        copies = [one for one in top.family() if PROCESS(one.argv()) and one.input() == top.input()]
        self._runner = copies[-1] if copies else top
        diary = next(iter(self._own(f"logs/process-*-{self._runner.pid}.log")), None)
        if diary != self.diary:
            self.diary, self._named, self._read = diary, "", 0

    def _own(self, pattern: str) -> list[Path]:
        """Files outlive a killed process, whose id may be used again."""
        dated = files.newest_first(self._folder.glob(pattern))
        return [path for path, time in dated.items() if time >= self._runner.started_at() - 2]

    def _announced(self) -> Path | None:
        if self.diary:
            with suppress(OSError), self.diary.open("rb") as file:
                file.seek(self._read)
                news = file.read().rpartition(b"\n")[0]
                self._read += len(news)
                for name in FOREGROUND.findall(news):
                    self._named = name.decode()
        return self._folder / "session-state" / self._named if self._named else None

    def _by_title(self) -> Path | None:
        """It locks each session that it has open, but a resumed one only at the next prompt."""
        held = [lock.parent for lock in self._own(f"session-state/*/inuse.{self._runner.pid}.lock")]
        screen = self._seat.terminal.screen()
        title, is_own, _ = screen.title.rpartition("GitHub Copilot")
        if not is_own and (shown := self._by_screen(screen, held)):
            return shown.parent
        if is_own:
            # What it is doing may follow the name.
            names = {essence(title.rsplit(" - ", count)[0])[:TITLE_CHARS] for count in (1, 2)}

            def fits(session: Path) -> bool:
                return essence(described(session, "name"))[:TITLE_CHARS] in names

            past = self._folder.glob("session-state/*") if title else ()
            held = list(filter(fits, held)) or list(filter(fits, past))
        return choosing.choose(held, UNTOLD) if held else None

    def _by_screen(self, screen: Screen, held: list[Path]) -> Path | None:
        if held != self._held:  # a new session, which has nothing to show yet
            self._held = held
            self._likeness.forget()
        if box := display.box(screen):
            busy = display.read(screen).state is not State.READY
            rows = (PROMPT_TIME.sub("", row) for row in box.above)
            self._likeness.compare(rows, busy, [session / EVENTS for session in held])
        return self._likeness.path
