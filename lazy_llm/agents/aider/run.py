"""The part of a history file that belongs to one process, and where other copies wrote too."""

from __future__ import annotations

import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from lazy_llm.agents.aider.entered import Entered
from lazy_llm.agents.aider.journal import Journal
from lazy_llm.agents.aider.settings import writers
from lazy_llm.api import Process

CLOCK_SECONDS = 2  # headers and start times are both rounded
START_SECONDS = 60  # how long after its start a copy may write its header
SEAL_BYTES = 256
OPEN = sys.maxsize
FAREWELLS = (b"#### /exit", b"#### /quit", b"> ^C KeyboardInterrupt")


class Run:
    def __init__(
        self, path: Path, process: Process, zone: str | None, inputs: Path | None = None
    ) -> None:
        self.journal = Journal(
            path, Entered(inputs), lambda at: self.alone(at) and at not in self.unwatched
        )
        self.begin: int | None = None  # the offset of its header
        self.end = 0
        self.shared: list[range] = []
        # Written before we came, perhaps by an older copy that has exited since.
        self.unwatched = range(0)
        self._process, self._zone, self.started = process, zone, process.started_at()
        self._others: list[Process] = []
        self._seal = b""
        self._first_size = self.journal.size()
        self._own_header = False  # whether a later header is sure to be another copy's
        self._over = False

    def alone(self, offset: int) -> bool:
        return (
            self.begin is not None
            and offset >= self.begin
            and not any(offset in span for span in self.shared)
        )

    def _seconds(self, stamp: str) -> float:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(stamp)
            with suppress(KeyError, ValueError, OSError):
                moment = (
                    moment.replace(tzinfo=ZoneInfo(self._zone.lstrip(":")))
                    if self._zone
                    else moment
                )
            return moment.timestamp()
        return 0.0

    def refresh(self, prompted: bool) -> None:
        """`prompted`: it has shown its prompt, and so has written its header."""
        if self._over:
            return
        if self._others and not any(other.alive() for other in self._others):
            self._others = []
            self._extend()
            self._close()
        self._extend()
        # A clock was set, or the file replaced.
        if self.begin is None and prompted and self.end > self._first_size:
            self._find(next((offset for offset, _ in self.journal.headers(0, self.end)), 0), [])
        self._own_header = self._own_header or (prompted and self.begin is not None)

    def finish(self) -> None:
        """What is written from now on belongs to the next run."""
        self.refresh(False)
        self._over = True

    def _extend(self) -> None:
        size, since = self.journal.size(), self.end
        if self.journal.read(since - SEAL_BYTES, since) != self._seal:
            self.begin, self.shared, self.unwatched, self._first_size, since = (
                None,
                [],
                range(0),
                0,
                0,
            )
        self.end, self._seal = size, self.journal.read(size - SEAL_BYTES, size)
        headers: list[tuple[int, str]] = []
        for offset, stamp in self.journal.headers(since, size):
            if self.begin is None and self._seconds(stamp) < self.started - CLOCK_SECONDS:
                break
            headers.insert(0, (offset, stamp))
        if self.begin is None and headers:
            self._find(headers[0][0], headers[1:])
        elif headers:
            self._share(headers[0])

    def _find(self, begin: int, later: list[tuple[int, str]]) -> None:
        self.begin = begin
        last_line = self.journal.read(begin - SEAL_BYTES, begin).rstrip().rpartition(b"\n")[2]
        if begin and not last_line.startswith(FAREWELLS):
            self.unwatched = range(begin, self._first_size)
        self._others = self._running()
        if any(other.start <= self._process.start for other in self._others):
            self.shared = [range(begin, OPEN)]
        elif later:
            self._share(later[0])

    def _share(self, header: tuple[int, str]) -> None:
        offset, stamp = header
        if not self._own_header and self._seconds(stamp) < self.started + START_SECONDS:
            offset = self.begin or 0  # either header may be its own
        if not (self.shared and self.shared[-1].stop == OPEN):
            self.shared.append(range(offset, OPEN))
        self._others = self._running()
        if not self._others:
            self._close()

    def _close(self) -> None:
        if not self._others and self.shared and self.shared[-1].stop == OPEN:
            self.shared[-1] = range(self.shared[-1].start, self.journal.size())

    def _running(self) -> list[Process]:
        return [other for other in writers(self.journal.path) if other != self._process]
