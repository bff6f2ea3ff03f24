"""Reading and replacing one of the project's files."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from lazy_llm.changes.comparing import lies_in, mode_of
from lazy_llm.changes.merging import Conflict
from lazy_llm.changes.records import Version
from lazy_llm.changes.scanning import examine
from lazy_llm.changes.store import Store

TEMPORARY = ".lazy-llm-undo.tmp"


def read(store: Store, path: str) -> Version | None:
    """It is in the store afterwards. One that cannot be stored is a conflict."""
    covered, skipped = examine(store.root, [path])
    if skipped:
        raise Conflict
    if not covered:
        return None
    whole = store.root / path
    data = os.readlink(bytes(whole)) if whole.is_symlink() else whole.read_bytes()
    return Version(blob=store.put(data), mode=mode_of(covered[path]))


def replace(store: Store, path: str, old: Version | None, new: Version | None) -> None:
    """In one step, and only if the file is still `old`."""
    whole = store.root / path
    temporary = whole.with_name(TEMPORARY)
    if whole.parent.resolve() != whole.parent:  # a symlink would lead somewhere else
        raise Conflict
    try:
        if new:
            whole.parent.mkdir(parents=True, exist_ok=True)
            _write(temporary, store.get(new.blob), new)
        if read(store, path) != old:
            raise Conflict
        if new is None:
            whole.unlink()
        else:
            if old is None:  # empty folders may stand in its place
                for folder, _, _ in os.walk(whole, topdown=False):
                    os.rmdir(folder)
            temporary.replace(whole)
    finally:
        sweep(store.root, [path])


def sweep(root: Path, paths: Iterable[str]) -> None:
    """Remove what a kill has left beside these files."""
    for folder in {(root / path).parent for path in paths}:
        with suppress(OSError):
            (folder / TEMPORARY).unlink()


def prune(root: Path, path: str, folders: Collection[str]) -> None:
    """Remove the folders above a file that are empty, as far as they lie in these."""
    with suppress(OSError):
        for folder in Path(path).parents:
            if lies_in(str(folder), folders):
                (root / folder).rmdir()


def _write(path: Path, data: bytes, version: Version) -> None:
    path.unlink(missing_ok=True)
    if version.is_link:
        os.symlink(data, path)
        return
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fchmod(file.fileno(), version.mode & 0o7777)
        os.fsync(file.fileno())
