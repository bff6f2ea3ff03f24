"""Keeps one chat buffer in step with its session."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence

from lazy_llm.chat import blocks
from lazy_llm.chat.blocks import Block, Change
from lazy_llm.editor.bridge import Bridge
from lazy_llm.errors import LlmError
from lazy_llm.service.changed import Changes
from lazy_llm.service.chat import Chat
from lazy_llm.session.session import Session
from lazy_llm.system import log
from lazy_llm.system.clock import Clock
from lazy_llm.system.watcher import Watcher

BATCH_SIZE, BATCH_CHANGES = 150, 16  # what the editor takes in one go; a size is lines and marks


def _batches(changes: Sequence[Change]) -> Iterator[list[object]]:
    """From the bottom up, so that what is in sight comes first. The last may be empty."""
    batch: list[object] = []
    size = 0
    for at, removes, block in reversed(changes):
        if size >= BATCH_SIZE or len(batch) >= BATCH_CHANGES:
            yield batch
            batch, size = [], 0
        batch.append({"at": at + 1, "removes": removes, "block": block and vars(block)})
        size += len(block.lines) + len(block.marks) if block else 0
    yield batch


class Feed:
    """One thread draws, and another counts changed files, which waits for git.

    Each batch is waited for. So a busy editor gets only the latest picture, and breathes between.
    """

    def __init__(self, id: int, session: Session, bridge: Bridge, clock: Clock) -> None:
        self.id, self.chat = id, Chat(session)
        self._bridge, self._clock = bridge, clock
        self._shown: list[Block] = []
        self._turns: list[tuple[str, str]] = []
        self._stale, self._uncounted = threading.Event(), threading.Event()
        self._older, self._open = threading.Event(), True
        self._changes: Changes | None = None
        self._watcher: Watcher | None = None
        self._stale.set()
        clock.start("chat", lambda: self._run(self._stale, self._draw))

    def wake(self, older: bool = False) -> None:
        if older:
            self._older.set()
        self._stale.set()

    def close(self) -> None:
        self._open = False
        self._stale.set()
        self._uncounted.set()

    def _run(self, due: threading.Event, job: Callable[[], None]) -> None:
        while self._clock.wait(due):
            due.clear()
            if not self._open:
                return
            with log.swallowing("the chat", Exception):
                job()

    def _draw(self) -> None:
        older, first = self._older.is_set(), not self._shown
        self._older.clear()
        wanted = self.chat.draw(older)
        changes = list(blocks.changes(self._shown, wanted))
        if changes or older or first:
            self._send(changes)
        self._shown = wanted
        turns = [(turn.id, turn.prompt) for turn in self.chat.reading.turns]
        if turns != self._turns:
            self._turns = turns
            self._uncounted.set()
            if self._watcher is None:
                self._watcher = Watcher(self._uncounted.set)
                self._clock.start("chat-changes", self._count_until_closed)

    def _send(self, changes: Sequence[Change]) -> None:
        try:
            for batch in _batches(changes):
                self._bridge.ask("chat.buffers", "apply", self.id, batch)
        except LlmError:  # what the buffer holds is no longer known
            self.close()
            self._bridge.tell("chat.buffers", "lost", self.id)
            raise
        self._bridge.tell("chat.buffers", "drawn", self.id)

    def _count_until_closed(self) -> None:
        self._run(self._uncounted, self._count)
        if self._watcher:
            self._watcher.stop()

    def _count(self) -> None:
        folder = self.chat.session.cwd
        if self._changes is None or self._changes.folder != folder:
            self._changes = Changes(folder)
        if self._watcher:
            self._watcher.watch([self._changes.watched])
        self.chat.changed = self._changes.root, self._changes.of(self._turns)
        self.wake()
