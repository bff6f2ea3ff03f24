"""Removing old records, and the contents that only they needed."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path

from lazy_llm.changes import baseline, underway
from lazy_llm.changes.project import Project
from lazy_llm.changes.records import Record
from lazy_llm.changes.store import Place, Store, home
from lazy_llm.system import storage


def clean(seconds: float) -> int:
    """Remove and count the records of this age. One whose undo is unfinished stays."""
    underway.close()
    removed = 0
    for path in home().glob("projects/*/place.json"):
        with suppress(storage.NewerFormat):
            if place := storage.read(path, Place):
                store = Store(Project(Path(place.root)))
                with store.locked():
                    removed += _clean(store, time.time() - seconds)
    return removed


def _is_old(record: Record, limit: float) -> bool:
    used = max([record.ended, *(move.batch for move in record.moves.values())])
    return used <= limit and not record.unfinished


def _clean(store: Store, limit: float) -> int:
    records = list(store.records())
    kept = [record for record in records if not _is_old(record, limit)]
    for name in {record.id for record in records} - {record.id for record in kept}:
        store.record_path(name).unlink()
    for one in list(baseline.every(store)):
        if one.taken <= limit and not underway.is_followed(one.turn):
            baseline.remove(store, one.key, one.turn)
    if not any(baseline.every(store)):  # a turn needs its blobs
        used = store.folder / "snapshot.json"
        if not kept and not (used.exists() and used.stat().st_mtime > limit):
            (store.folder / "place.json").unlink()  # first, so that a part is never taken as whole
            shutil.rmtree(store.folder)
        elif len(kept) < len(records):
            _drop_blobs(store, kept)
    return len(records) - len(kept)


def _drop_blobs(store: Store, kept: list[Record]) -> None:
    needed = {blob for _, blob in store.entries(store.folder / "index").values()}
    for record in kept:
        pairs = [(one.before, one.after) for one in record.changes]
        pairs += [(one.before, one.after) for one in record.moves.values()]
        needed.update(version.blob for pair in pairs for version in pair if version)
    for path in store.folder.glob("objects/??/*"):
        if path.parent.name + path.name not in needed:
            path.unlink()
