"""Aider's input history, which tells a prompt from a reply's heading in its chat history."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path


class Entered:
    """The lines that were typed at its prompt. The file is read only when a doubt arises."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._known: tuple[int, frozenset[bytes]] = 0, frozenset()

    def __call__(self, prompt: bytes) -> bool:
        with suppress(OSError):
            if self._path and (size := self._path.stat().st_size) != self._known[0]:
                lines = self._path.read_bytes().splitlines()
                self._known = (
                    size,
                    frozenset(line[1:].strip() for line in lines if line[:1] == b"+"),
                )
        line = prompt.strip().partition(b"\n")[0].strip()
        return bool(line) and line in self._known[1]
