"""Continuing one past conversation.

Aider restores a whole file, so the conversation is copied to a file of its own beside the history.
Aider carries on in that copy, which from then on stands for it in the archive.
"""

from __future__ import annotations

import glob
import hashlib
import heapq
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lazy_llm.agents.aider import past, replies
from lazy_llm.agents.aider.entered import Entered
from lazy_llm.agents.aider.journal import Journal
from lazy_llm.agents.aider.settings import Settings, numbered, writers
from lazy_llm.agents.aider.told import Exchanges, Told
from lazy_llm.api import Conversation, LlmError, describe, storage

MARK = ".resumed-"
BANNER = re.compile(replies.STARTED + rb"(?:>.*  \n)*")


def is_copy(path: Path) -> bool:
    return MARK in path.name


class Past(Exchanges):
    """Runs, newest first, that are one conversation."""

    def __init__(self, runs: Sequence[past.Recorded], history: Path, encoding: str) -> None:
        self._runs, self._history, self._encoding = runs, history, encoding
        self.id, self.journal = runs[-1].id, runs[0].journal
        self.span = range(runs[-1].span.start, runs[0].span.stop)
        self.started = runs[0].started or 0.0

    def told(self) -> Iterator[Told]:
        return past.joined(self._runs)

    def title(self) -> str:
        return past.first_prompt(self.journal, self.span, self._encoding)

    @property
    def copy(self) -> Path:
        """One that has grown since it was copied is another conversation."""
        key = os.fsencode(f"{self.id} {len(self.span)} {self.started}")
        name = hashlib.sha256(key).hexdigest()[:8]
        return self._history.with_name(f"{self._history.stem}{MARK}{name}{self._history.suffix}")

    def file(self) -> Path:
        """One that holds this conversation and no other."""
        journal = self.journal
        if is_copy(journal.path) and not any(journal.clears(0, journal.size())):
            return journal.path
        if not self.copy.exists():
            banner = BANNER.match(journal.read(self._runs[-1].header, self.span.start))
            with storage.replacing(self.copy) as file:
                file.buffer.write(banner[0] if banner else b"")  # where it began at a /clear
                file.buffer.write(journal.read(self.span.start, self.span.stop))
        return self.copy


def _conversations(path: Path, settings: Settings) -> Iterator[Past]:
    journal = Journal(path, Entered(settings.inputs))
    group: list[past.Recorded] = []
    for run in past.runs(journal, journal.size(), settings.encoding):
        group.append(run)
        if run.span.start != run.header or not is_copy(path):
            yield Past(group, settings.history, settings.encoding)
            group = []
    if group:
        yield Past(group, settings.history, settings.encoding)


def archive(settings: Settings) -> Iterator[Conversation]:
    history = settings.history
    pattern = f"{glob.escape(history.stem)}{MARK}*{glob.escape(history.suffix)}"
    copies = sorted(history.parent.glob(pattern))
    paths = filter(os.path.isfile, [*copies, *(numbered(history, n) for n in range(1, 100))])
    found = heapq.merge(
        *(_conversations(path, settings) for path in paths), key=lambda one: -one.started
    )
    return (one for one in found if one.copy not in copies)


def arguments(conversation: Conversation) -> list[str]:
    if not isinstance(conversation, Past):
        raise LlmError("this conversation is not in Aider's history")
    try:
        path = conversation.file()
    except OSError as error:
        raise LlmError(f"the conversation cannot be copied for Aider: {describe(error)}") from None
    if writers(path):
        raise LlmError("a running Aider has this conversation open")
    return ["--chat-history-file", str(path), "--restore-chat-history"]
