"""Turns set aside in a nameless file: each is at hand, and a long conversation costs no memory."""

from __future__ import annotations

import json
import os
import tempfile
import weakref
from collections.abc import Iterator

from lazy_llm.conversation.turns import Turn


class Spool:
    """One thread adds; any may read."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the spool
        weakref.finalize(self, self._file.close)
        self._offsets = [0]

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def add(self, turn: Turn) -> None:
        size = self._file.write(json.dumps(vars(turn)).encode())
        self._file.flush()
        self._offsets.append(self._offsets[-1] + size)

    def __getitem__(self, index: int) -> Turn:
        start, end = self._offsets[index], self._offsets[index + 1]
        return Turn(**json.loads(os.pread(self._file.fileno(), end - start, start)))

    def __reversed__(self) -> Iterator[Turn]:
        return (self[index] for index in reversed(range(len(self))))
