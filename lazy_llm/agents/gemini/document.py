"""A session file of the releases before JSON Lines: one object, written whole at each change."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from lazy_llm.agents.gemini import records
from lazy_llm.agents.gemini.records import Note
from lazy_llm.api import NotUnderstood, Record, Span, jsonl


class Document:
    """Reads like a `jsonl.Log` of one record."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: tuple[int, int] | None = None
        self._note: Note | None = None
        # The last two, as a reader may be part way through one.
        self._versions: dict[Span, Record] = {}

    def newest_first(self) -> Iterator[Note]:
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return
        if (stamp := (status.st_mtime_ns, status.st_size)) != self._stamp:
            self._read(Span(*stamp))
            self._stamp = stamp
        if self._note:
            yield self._note

    def _read(self, version: Span) -> None:
        """A file that is half written leaves the version before it in place."""
        record = jsonl.decode(self._path.read_bytes())
        if record and isinstance(messages := record.get("messages"), list):
            self._versions = dict([*self._versions.items(), (version, {"messages": messages})][-2:])
            self._note = records.snapshot(
                [] if record.get("kind") == "subagent" else messages, version
            )

    def unread(self) -> int:
        return self._stamp[1] if self._stamp and not self._note else 0

    def load(self, span: Span) -> Record:
        if record := self._versions.get(span):
            return record
        raise NotUnderstood(f"{self._path} was rewritten while it was being read; try again")
