"""A marker agent's history: read from scrollback, and kept on disk to outlive it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path

from lazy_llm.conversation import following, markers, patterns
from lazy_llm.conversation.steps import Cursor, Step
from lazy_llm.conversation.turns import Conversation, Turn, parse_time
from lazy_llm.errors import LlmError
from lazy_llm.shapes import Shape
from lazy_llm.system import log, storage

FIRST_SCAN_LINES = 400
ANCHOR_CHARS = 200
GAP = "its beginning had left the scrollback before it could be read"

# The last N lines, and whether they are all there is.
Scrollback = Callable[[int], tuple[list[str], bool]]


class Entry(Shape):
    id: int
    timestamp: str
    # In the scan that last saw them; never used to find text.
    prompt_lines: tuple[int, int] | None = None
    response_lines: tuple[int, int] | None = None
    prompt: str
    response: str = ""
    prefix: str = ""
    recorded: bool = False  # we sent it, so `prompt` is exact
    done: bool = False
    gap: bool = False
    sealed: bool = False  # a command came next, and has no marker to end this response


class PaneFile(Shape):
    version: int = 1
    target_pane: str
    project: str = ""
    agent: str = ""
    last_scan_line: int = 0
    last_updated: float = 0.0
    conversations: list[Entry] = []


def _squash(text: str) -> str:
    return "".join(text.split())


def _after(anchor: str, lines: Sequence[str]) -> list[str] | None:
    """The lines that follow `anchor`, however they have been wrapped since."""
    position = "".join(map(_squash, lines)).find(anchor) if anchor else -1
    if position < 0:
        return None
    position += len(anchor)
    for at, line in enumerate(lines):
        position -= len(_squash(line))
        if position <= 0:
            return list(lines[at + 1 :])
    return None


class PaneCache(Conversation):
    """`key` names the pane and its process, so a reused pane id starts an empty history."""

    def __init__(
        self,
        key: str,
        pane: str,
        scrollback: Scrollback,
        ready: Sequence[str],
        project: str = "",
        agent: str = "",
    ) -> None:
        self.id = key
        self.path: Path = storage.state_dir() / "panes" / f"{key}.json"
        self._scrollback, self._ready = scrollback, ready
        self._file = PaneFile(target_pane=pane, project=project, agent=agent)
        self._signature: tuple[int, int] | None = None
        self._writable = True
        self._lock = threading.Lock()
        self.stale = True  # set by whoever sees the terminal's output
        self.settled = True  # whether the agent has stopped writing
        self.sign = ""  # its input prompt, where that is known

    def record(self, text: str) -> str:
        """Note a send and stamp it. Stamps identify sends, so two in one second differ by one."""
        with self._lock, storage.locked(f"{self.id}.cache"):
            self._load()
            entries = self._file.conversations
            previous = max(
                (parse_time(e.timestamp) or 0 for e in entries[-8:] if e.recorded), default=0
            )
            stamp = datetime.fromtimestamp(max(time.time(), previous + 1)).strftime(
                markers.STAMP_FORMAT
            )
            if entries:
                entries[-1].done = True
            entries.append(Entry(id=len(entries) + 1, timestamp=stamp, prompt=text, recorded=True))
            self._save()
            return stamp

    def seal(self) -> None:
        """End the newest response where it is now."""
        self.newest()
        with self._lock, storage.locked(f"{self.id}.cache"):
            self._load()
            if entries := self._file.conversations:
                entries[-1].done = entries[-1].sealed = True
                self._save()

    def turns(self) -> Iterator[Turn]:
        with self._lock:
            if self.stale:
                self._refresh()
        yield from self._known()

    def follow(self, cursor: Cursor | None, most: int | None = None) -> tuple[list[Step], Cursor]:
        """Text is no step until its turn ends, so a flood of it is not read again and again."""
        settled = self.settled
        turns = list(islice(self.turns() if settled or cursor is None else self._known(), most))
        if turns:
            # Typing unsettles the screen, but reopens no turn.
            ended = cursor is not None and cursor.ended and turns[0].id in cursor.turns[:1]
            # With no response, it may be another process's prompt that has yet to get its Enter.
            answered = settled and bool(turns[0].response)
            sealed = any(entry.sealed for entry in self._file.conversations[-1:])
            turns[0] = replace(turns[0], done=ended or answered or sealed)
        return following.follow(map(self._lazy_turn, turns), cursor)

    def _known(self) -> Iterator[Turn]:
        with self._lock:
            entries = list(self._file.conversations)
        for entry in reversed(entries):
            done = entry is not entries[-1] or entry.sealed or self.settled
            stamp = parse_time(entry.timestamp)
            yield Turn(
                str(entry.id), entry.prompt, entry.response, stamp, done, GAP if entry.gap else None
            )

    def _refresh(self) -> None:
        self.stale = False
        with storage.locked(f"{self.id}.cache"):
            self._load()
            try:
                lines = self._new_lines()
            except LlmError:
                return  # the terminal has gone, which leaves what was read before
            if self._merge(lines):
                self._file.last_scan_line = len(lines)
                self._save()

    def _new_lines(self) -> list[str]:
        """Enough of the scrollback to reach the newest exchange that we have seen before."""
        seen = next(
            (e.timestamp for e in reversed(self._file.conversations) if e.prompt_lines), None
        )
        count = FIRST_SCAN_LINES
        while True:
            lines, whole = self._scrollback(count)
            if whole:
                return lines
            for at, line in enumerate(lines):
                if seen and markers.start_stamp(line) == seen:
                    return lines[at:]
            count *= 16

    def _merge(self, lines: list[str]) -> bool:
        entries = self._file.conversations
        before = [entry.model_copy() for entry in entries[-2:]], len(entries)
        sent = {entry.timestamp: entry.prompt for entry in entries if entry.recorded}
        exchanges = markers.parse(lines, sent)
        known = {
            e.timestamp if e.recorded else (e.timestamp, _squash(e.prompt)): e for e in entries
        }
        if entries and not any(exchange.stamp == entries[-1].timestamp for exchange in exchanges):
            self._continue(entries[-1], lines, exchanges)
        for exchange in exchanges:
            prompt = markers.prompt_text(lines, exchange)
            entry = known.get(exchange.stamp) or known.get((exchange.stamp, _squash(prompt)))
            if entry is None:
                entry = Entry(id=len(entries) + 1, timestamp=exchange.stamp, prompt=prompt)
                entries.append(entry)
            newest = exchange is exchanges[-1] and exchange.stop == len(lines)
            body = lines[exchange.end + 1 : exchange.stop]
            text = patterns.response_text(body, self.sign or exchange.prefix, self._ready, newest)
            old, new = _squash(entry.response), _squash(text)
            # A finished response may grow, but a resize or a cleared screen must not rewrite it.
            if not entry.done or (not entry.sealed and new != old and new.startswith(old)):
                entry.response, entry.prefix = text, exchange.prefix
                entry.prompt_lines = (exchange.start + 1, exchange.end + 1)
                entry.response_lines = (exchange.end + 2, exchange.stop)
                entry.done = self.settled or not newest
        return before != (entries[-2:], len(entries))

    def _continue(self, entry: Entry, lines: list[str], exchanges: list[markers.Exchange]) -> None:
        """The newest turn's markers are not in the scrollback: rolled off, or never echoed."""
        known = {other.timestamp for other in self._file.conversations}
        if (
            entry.sealed
            or (entry.done and not entry.response)
            or any(exchange.stamp in known for exchange in exchanges)
        ):
            return
        head = lines[: exchanges[0].start] if exchanges else lines
        rest = _after(_squash(entry.response)[-ANCHOR_CHARS:], head)
        if rest is None and entry.done:
            return
        if rest is None:
            end = next((at for at, line in enumerate(head) if markers.is_end(line)), None)
            if end is None and len(head) < FIRST_SCAN_LINES:
                return  # too short to have rolled: the prompt has not been echoed
            rest, entry.gap = (head, True) if end is None else (head[end + 1 :], False)
        kept = entry.response.split("\n") if entry.response else []
        entry.response = patterns.response_text(
            kept + rest, self.sign or entry.prefix, self._ready, not exchanges
        )
        entry.done = self.settled

    def _stat(self) -> tuple[int, int] | None:
        with suppress(OSError):
            info = self.path.stat()
            return info.st_ino, info.st_mtime_ns
        return None

    def _load(self) -> None:
        """Another editor, or the command line, may have written since."""
        if (signature := self._stat()) != self._signature:
            self._signature = signature
            try:
                stored = storage.read(self.path, PaneFile)
            except storage.NewerFormat:
                self._writable = False
            else:
                self._file, self._writable = stored or self._file, True
                if stored is None and self._file.conversations:
                    self._save()

    def _save(self) -> None:
        self._file.last_updated = time.time()
        if self._writable:
            with log.swallowing("saving a pane's cache", OSError):  # the pull needs no copy
                storage.write(self.path, self._file, durable=False)
                self._signature = self._stat()
