"""Which files each turn of a conversation changed."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lazy_llm.changes.baseline import headline
from lazy_llm.changes.project import root_of
from lazy_llm.changes.records import Record
from lazy_llm.service import accounts
from lazy_llm.service.recorder import store_for
from lazy_llm.service.review import NoChanges

RECENT_RECORDS = 200  # how many of other conversations may lie among a conversation's own

Turn = tuple[str, str]  # its id and its prompt: an id alone may be one of another conversation


class Changed(NamedTuple):
    files: list[accounts.File]
    notes: list[str]


class Changes:
    def __init__(self, folder: Path) -> None:
        self.folder, self._store = folder, store_for(root_of(folder))
        self.root, self.watched = self._store.root, self._store.folder / "turns"
        self._known: dict[str, tuple[Record, Changed]] = {}

    def of(self, turns: list[Turn]) -> dict[str, Changed]:
        """By the turns' ids. Each record is counted once, and again after an undo."""
        wanted = {(id, headline(prompt)) for id, prompt in turns}
        found: dict[str, Changed] = {}
        for record in islice(self._store.records(), RECENT_RECORDS + len(turns)):
            if (record.turn, record.prompt) in wanted and record.turn not in found:
                if record.id not in self._known or self._known[record.id][0] != record:
                    with self._store.locked():
                        files = accounts.files(self._store, [record])
                    self._known[record.id] = record, Changed(files, accounts.notes([record]))
                found[record.turn] = self._known[record.id][1]
        return found

    def number(self, turn: Turn) -> int:
        """As `:Llm changes` and `:Llm undo` count."""
        wanted = turn[0], headline(turn[1])
        for number, record in enumerate(self._store.records(), 1):
            if (record.turn, record.prompt) == wanted:
                return number
        raise NoChanges("no change of that turn is on record")
