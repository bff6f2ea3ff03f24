"""What any Neovim saved while a turn ran. lua/lazy_llm/changes/ writes these files."""

from __future__ import annotations

import os
import stat
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes

from lazy_llm.changes import merging
from lazy_llm.changes.records import Change, Doubt, Version
from lazy_llm.changes.store import Store, home
from lazy_llm.system import storage


class Save(storage.Stored):
    """ID.json. Beside it, ID.old has the file as it was, and ID.new as it was written."""

    path: str  # percent-encoded
    time: float
    existed: bool


Saves = list[tuple[Save, Path]]


def since(root: Path, time: float) -> dict[str, Saves]:
    """By their path in the project, oldest first."""
    found = [(storage.read(entry, Save), entry) for entry in home().glob("saves/*.json")]
    recent = [(save, entry) for save, entry in found if save and save.time >= time]
    saves: dict[str, Saves] = defaultdict(list)
    for save, entry in sorted(recent, key=lambda pair: pair[0].time):
        path = Path(os.fsdecode(unquote_to_bytes(save.path)))
        if path.is_relative_to(root):
            saves[str(path.relative_to(root))].append((save, entry))
    return dict(saves)


def set_aside(store: Store, change: Change, saves: Saves) -> None:
    """Leave in the change only what the user did not do."""
    like = change.before or change.after
    mode = like.mode if like and not like.is_link else stat.S_IFREG | 0o644

    def version(path: Path) -> Version:
        return Version(blob=store.put(path.read_bytes()), mode=mode)

    for save, entry in saves:
        try:
            old = version(entry.with_suffix(".old")) if save.existed else None
            merging.set_aside(store, change, old, version(entry.with_suffix(".new")))
        except FileNotFoundError:  # the write failed, or is under way
            change.doubt = Doubt.MIXED


def forget(before: float) -> None:
    for path in home().glob("saves/*"):
        with suppress(FileNotFoundError):
            if path.stat().st_ctime < before:
                path.unlink()
