"""Marker agents' stored histories: reading them with no pane, and removing those of gone panes."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lazy_llm.conversation.cache import GAP, PaneFile
from lazy_llm.conversation.turns import Conversation, Turn, parse_time
from lazy_llm.system import storage
from lazy_llm.system.processes import Process

# See Terminal.key.
NAME = re.compile(r"\w*-(?P<pid>\d{1,9})-(?P<start>\d+)\.json(?P<corrupt>\.corrupt-\d+)?")
DAY_SECONDS = 24 * 60 * 60


class StoredPane(Conversation):
    def __init__(self, path: Path) -> None:
        self.id, self.source, self._path = path.stem, path, path

    def turns(self) -> Iterator[Turn]:
        stored = storage.read(self._path, PaneFile)
        for entry in reversed(stored.conversations if stored else []):
            time = parse_time(entry.timestamp)
            yield Turn(
                str(entry.id),
                entry.prompt,
                entry.response,
                time,
                entry.done,
                GAP if entry.gap else None,
            )


def _files() -> list[tuple[Path, re.Match[str], float]]:
    """Each with its parsed name and the time of its last change, newest first."""
    found = []
    for path in (storage.state_dir() / "panes").glob("*"):
        if name := NAME.fullmatch(path.name):
            with suppress(FileNotFoundError):
                found.append((path, name, path.stat().st_mtime))
    return sorted(found, key=lambda file: -file[2])


def stored() -> Iterator[tuple[PaneFile, StoredPane]]:
    for path, name, _ in _files():
        with suppress(storage.NewerFormat):
            if not name["corrupt"] and (file := storage.read(path, PaneFile)):
                yield file, StoredPane(path)


def clean(days: float = 0) -> int:
    """Remove and count the state of panes gone this long. Only panes/ is looked at."""
    removed = 0
    for path, name, changed in _files():
        with suppress(FileNotFoundError, storage.NewerFormat):
            age = max(0.0, time.time() - changed)
            if Process(int(name["pid"]), int(name["start"])).alive():
                if age > DAY_SECONDS:
                    os.utime(path)  # its days count from when last seen, not from its last prompt
            elif age >= days * DAY_SECONDS and (name["corrupt"] or storage.read(path, PaneFile)):
                path.unlink()
                removed += 1
    return removed
