"""A growing JSON Lines file, read from its end. Each line is parsed once, into a small note."""

from __future__ import annotations

import io
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from lazy_llm.conversation.turns import NotUnderstood

CHUNK_BYTES = 32 * 1024
MAX_BATCH_CHUNKS = 8
MAX_QUICK_BYTES = 1024 * 1024  # a longer line is not worth the risk of parsing it twice
BULK_BYTES = 2 * 1024 * 1024
MAX_LINE_BYTES = 64 * 1024 * 1024
# Past this much growth, starting again from the end is cheaper.
MAX_CATCH_UP_BYTES = 4 * 1024 * 1024
FINGERPRINT_BYTES = 256

N = TypeVar("N")
Record = dict[str, Any]


_limit: ContextVar[int | None] = ContextVar("limit", default=None)


@contextmanager
def beginning(size: int) -> Iterator[None]:
    """Meanwhile this thread sees only so much of each log, and finds its oldest turn cheaply."""
    token = _limit.set(size)
    try:
        yield
    finally:
        _limit.reset(token)


class Span(NamedTuple):
    offset: int
    size: int


_span = partial(tuple.__new__, Span)  # at half the cost of its constructor


def decode(line: bytes) -> Record | None:
    """None for a line that is cut, nested too deep, or no JSON object."""
    try:
        record = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _bulk_parser() -> Callable[[bytes], object]:
    """Twice as fast as `decode`, once its import is paid for.

    It refuses lone surrogates, bad UTF-8, a BOM and deep nesting.
    """
    from pydantic_core import from_json

    return partial(from_json, cache_strings="keys")


@dataclass
class _Index(Generic[N]):
    """Notes for the bytes from `low` to `high`. Both lists only grow, so a reader needs no copy."""

    low: int
    high: int
    fingerprint: tuple[int, bytes]
    newer: list[N] = field(default_factory=list)  # oldest first
    older: list[N] = field(default_factory=list)  # newest first


class Log(Generic[N]):
    """`digest` turns a record into a note, or into None to skip it.

    A record of the wrong shape is skipped too.
    """

    def __init__(self, path: Path, digest: Callable[[Record, Span], N | None]) -> None:
        self.path = path
        self._digest = digest
        self._lock = threading.Lock()
        self._index: _Index[N] | None = None
        self._parsed = 0  # bytes

    def newest_first(self) -> Iterator[N]:
        """The notes as of the first one asked for. A missing file has none."""
        try:
            handle = os.open(self.path, os.O_RDONLY)
        except FileNotFoundError:
            return
        try:
            if limit := _limit.get():
                yield from reversed(self._notes(handle, 0, limit))
                return
            with self._lock:
                index = self._catch_up(handle)
                count = len(index.newer)
            yield from (index.newer[at] for at in reversed(range(count)))
            at = 0
            while True:
                with self._lock:
                    while at == len(index.older) and index.low > 0:
                        start = self._batch_start(handle, index.low, index.high - index.low)
                        index.older.extend(reversed(self._notes(handle, start, index.low)))
                        index.low = start
                    count = len(index.older)
                if at == count:
                    return
                yield from map(index.older.__getitem__, range(at, count))
                at = count
        finally:
            os.close(handle)

    def unread(self) -> int:
        """The size of a file in which no record gave a note; else 0."""
        index = self._index
        return 0 if index is None or index.newer or index.older else index.high

    def load(self, span: Span) -> Record:
        """The whole record behind a note."""
        handle = os.open(self.path, os.O_RDONLY)  # at half the cost of a file object
        try:
            record = decode(os.pread(handle, span.size, span.offset))
        finally:
            os.close(handle)
        if record is None:
            raise NotUnderstood(f"{self.path} was rewritten while it was being read; try again")
        return record

    def _catch_up(self, handle: int) -> _Index[N]:
        size, index = os.fstat(handle).st_size, self._index
        if index and index.fingerprint != self._fingerprint(handle, index.high):
            index = None  # truncated or replaced
        if index and index.high == size:
            return index
        # A last line without its newline is still being written.
        end = self._line_start(handle, size)
        if end < size and decode(os.pread(handle, size - end, end)) is not None:
            end = size
        if index and 0 <= end - index.high <= MAX_CATCH_UP_BYTES:
            index.newer.extend(self._notes(handle, index.high, end))
            index.high, index.fingerprint = end, self._fingerprint(handle, end)
        else:
            index = self._index = _Index(end, end, self._fingerprint(handle, end))
        return index

    @staticmethod
    def _fingerprint(handle: int, end: int) -> tuple[int, bytes]:
        size = min(end, FINGERPRINT_BYTES)
        return os.fstat(handle).st_ino, os.pread(handle, size, 0) + os.pread(
            handle, size, end - size
        )

    def _batch_start(self, handle: int, end: int, behind: int) -> int:
        """The start of the whole lines in the chunk before `end`; a longer line is its own batch.

        A reader that has come far is likely to go on, so batches grow with what is behind it.
        """
        start = max(
            0,
            end
            - CHUNK_BYTES * min(1 + behind // (CHUNK_BYTES * MAX_BATCH_CHUNKS), MAX_BATCH_CHUNKS),
        )
        newline = os.pread(handle, min(CHUNK_BYTES, end - start - 1), start).find(b"\n")
        while newline < 0 and end - start > CHUNK_BYTES:
            start += CHUNK_BYTES
            newline = os.pread(handle, min(CHUNK_BYTES, end - start - 1), start).find(b"\n")
        return start + newline + 1 if start and newline >= 0 else self._line_start(handle, start)

    def _line_start(self, handle: int, offset: int) -> int:
        """Where the line that holds `offset` begins."""
        end = offset
        while end > 0:
            start = max(0, end - CHUNK_BYTES)
            newline = os.pread(handle, end - start, start).rfind(b"\n")
            if newline >= 0:
                return start + newline + 1
            if offset - start > MAX_LINE_BYTES:
                raise NotUnderstood(f"{self.path} holds a record of over {MAX_LINE_BYTES >> 20} MB")
            end = start
        return 0

    def _notes(self, handle: int, start: int, end: int) -> list[N]:
        notes, digest = [], self._digest
        self._parsed += end - start
        parse = _bulk_parser() if self._parsed > BULK_BYTES else decode
        # Finds line ends much faster than split().
        for line in io.BytesIO(os.pread(handle, end - start, start)):
            size = len(line)
            try:
                record = parse(line) if size <= MAX_QUICK_BYTES else decode(line)
            except ValueError:
                record = decode(line)
            if isinstance(record, dict):
                try:
                    if (note := digest(record, _span((start, size)))) is not None:
                        notes.append(note)
                except (KeyError, IndexError, TypeError, AttributeError, ValueError):
                    pass
            start += size
        return notes
