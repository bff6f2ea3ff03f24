"""A history file that grows, read from its end."""

from __future__ import annotations

import codecs
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.aider import records, replies
from lazy_llm.agents.aider.entered import Entered
from lazy_llm.agents.aider.records import Kind, Record

CHUNK_BYTES = 256 * 1024
OVERLAP_BYTES = 512  # more than any mark that is searched for
AFTER_REPLY = re.compile(rb"\n\n(%s)" % replies.USAGE)
HEADER = re.compile(replies.STARTED)
CLEAR = re.compile(rb"\n#### /[^\n]{1,80}  \n> %s  \n" % replies.CLEARED)


class Journal:
    def __init__(
        self, path: Path, entered: Entered, alone: Callable[[int], bool] = lambda _: False
    ) -> None:
        self.path, self.entered, self._alone = path, entered, alone
        self._lock = threading.Lock()
        # From where each ends: its start and its records.
        self._parts: dict[int, tuple[int, list[Record]]] = {}
        self._end = 0
        self._seal = b""

    def fresh(self) -> Journal:
        """The same text with nothing parsed yet, for a reader that will be let go."""
        return Journal(self.path, self.entered)

    def size(self) -> int:
        with suppress(OSError):
            return self.path.stat().st_size
        return 0

    def read(self, start: int, end: int) -> bytes:
        with suppress(FileNotFoundError), open(self.path, "rb", buffering=0) as file:
            return os.pread(file.fileno(), max(0, end - max(0, start)), max(0, start))
        return b""

    def backwards(
        self, pattern: re.Pattern[bytes], start: int, end: int
    ) -> Iterator[tuple[int, re.Match[bytes]]]:
        """Matches that begin in this range, each with its offset."""
        while end > start:
            low = max(start, end - CHUNK_BYTES)
            matches = [
                m
                for m in pattern.finditer(self.read(low, end + OVERLAP_BYTES))
                if low + m.start() < end
            ]
            yield from ((low + match.start(), match) for match in reversed(matches))
            end = low

    def headers(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Where and when each run began, newest first.

        One that follows no whole record is a quotation.
        """
        for offset, match in self.backwards(HEADER, start, end):
            if offset == 0 or self.read(offset - 3, offset).endswith((b"  \n", b"\n\n")):
                yield offset, match[1].decode()

    def clears(self, start: int, end: int) -> Iterator[range]:
        """Each /clear or /reset with its note, newest first."""
        for offset, match in self.backwards(CLEAR, start, end):
            after = offset + len(match[0])
            if after <= end and self.read(after, after + 1) in (b"", b"\n", b">"):
                yield range(offset, after)

    def newest_first(self, span: range) -> Iterator[Record]:
        """The span starts with a record."""
        end = span.stop
        with self._lock:
            self._catch_up(end)
        while end > span.start:
            with self._lock:
                if end not in self._parts:
                    marks = self.backwards(AFTER_REPLY, span.start, end - CHUNK_BYTES)
                    self._parse(next((offset + 2 for offset, _ in marks), span.start), end)
                end, found = self._parts[end]
            yield from reversed(found)

    def _parse(self, start: int, end: int) -> None:
        self._parts[end] = (
            start,
            list(records.parse(self.read(start, end), start, self._alone, self.entered)),
        )

    def _catch_up(self, end: int) -> None:
        """What follows the last usage note is parsed again, as more text can change its meaning."""
        if self.read(self._end - OVERLAP_BYTES, self._end) != self._seal:
            self._parts.clear()  # truncated or replaced
        elif 0 < end - self._end <= CHUNK_BYTES and self._end in self._parts:
            start, found = self._parts.pop(self._end)
            last = next(
                (at for at in reversed(range(len(found))) if found[at].kind is Kind.USAGE), 0
            )
            if last:
                self._parts[found[last].offset] = start, found[:last]
                start = found[last].offset
            self._parse(start, end)
        self._end, self._seal = end, self.read(end - OVERLAP_BYTES, end)


class Resaved(Journal):
    """A history written on Windows or saved by an editor, as Aider would have written it here."""

    def __init__(self, path: Path, entered: Entered, data: bytes) -> None:
        super().__init__(path, entered)
        self._data = data

    def fresh(self) -> Journal:
        return Resaved(self.path, self.entered, self._data)

    def size(self) -> int:
        return len(self._data)

    def read(self, start: int, end: int) -> bytes:
        return self._data[max(0, start) : max(0, end)]


def stored(journal: Journal, end: int) -> tuple[Journal, int]:
    """A journal of the text up to an offset, and where that text ends in it."""
    if not journal.read(0, min(end, 8)).startswith((codecs.BOM_UTF8, b"\r\n", b"# aider")):
        return journal.fresh(), end
    data = journal.read(0, end).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    data = b"\n" + data.removeprefix(b"\n")
    return Resaved(journal.path, journal.entered, data), len(data)
