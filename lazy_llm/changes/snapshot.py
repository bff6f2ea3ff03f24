"""Keeping the store's index in step with the project, at about the cost of a `git status`."""

from __future__ import annotations

import os
import shutil
import stat
import time
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from pydantic import BaseModel

from lazy_llm.changes.records import Version
from lazy_llm.changes.scanning import Scanner, examine
from lazy_llm.changes.store import Store
from lazy_llm.system import storage

MANY_FILES = 200  # from here it pays to ask which contents the project's repository has
FRESH_SECONDS = 2.0  # git may compare times to the second, and miss a chmod that follows so soon


class Snapshot(storage.StoredPaths):
    """What an index does not hold."""

    usual: int = 0o644
    modes: dict[str, int] = {}  # where they are not the usual
    skipped: dict[str, int] = {}  # see scanning.examine
    bare: list[str] = []  # folders with no file that is covered
    fresh: list[str] = []
    newest: float = 0  # the latest change to any file
    excludes: str = ""
    index_stamp: list[int] | None = None
    packs_stamp: list[int] = []

    def mode(self, path: str, git_mode: str) -> int:
        return self.modes.get(path) or self._usual_mode(int(git_mode, 8))

    def version_of(self, path: str, entry: tuple[str, str] | None) -> Version | None:
        return Version(blob=entry[1], mode=self.mode(path, entry[0])) if entry else None

    def note(self, path: str, mode: int) -> None:
        if not stat.S_ISLNK(mode) and mode != self._usual_mode(mode):
            self.modes[path] = mode

    def _usual_mode(self, mode: int) -> int:
        if stat.S_ISLNK(mode):
            return stat.S_IFLNK
        runnable = (self.usual & 0o444) >> 2 if mode & stat.S_IXUSR else 0
        return stat.S_IFREG | self.usual | runnable


class Earlier(BaseModel):
    """What the snapshot before had for a file, and when that changed."""

    version: Version | None
    time: float


def take(store: Store, since: float | None = None) -> tuple[Snapshot, dict[str, Earlier]]:
    """It also tells of each file that has changed `since` a time."""
    project, index, path = store.project, store.folder / "index", store.folder / "snapshot.json"
    last = storage.read(path, Snapshot) if index.exists() else None
    if last is None:
        index.unlink(missing_ok=True)
        project.check_size()
    old, began = last or Snapshot(), time.time()
    now = Snapshot(
        usual=old.usual,
        excludes=project.excludes(),
        index_stamp=project.index_stamp(),
        packs_stamp=project.packs_stamp(),
    )
    scanner = Scanner(store, now.excludes)
    scan = scanner.scan(index)
    touched = {*scan.stale, *scan.new}
    new_rules = now.excludes != old.excludes or any(map(is_rule, touched))
    ignored = _ignored(store, scanner, index) if new_rules and last else set()
    if new_rules or now.index_stamp != old.index_stamp:
        tracked = set(project.tracked_but_ignored())
        touched, ignored = touched | tracked, ignored - tracked
    covered, now.skipped = examine(store.root, (touched | {*old.fresh}) - ignored)
    if last is None and covered:
        modes = Counter(info.st_mode & 0o666 for info in covered.values())
        now.usual = modes.most_common(1)[0][0]
    now.modes = {
        name: mode
        for name, mode in old.modes.items()
        if name not in touched and name not in covered
    }
    for name, info in covered.items():
        now.note(name, info.st_mode)
    now.fresh = [name for name, info in covered.items() if info.st_ctime > began - FRESH_SECONDS]
    now.newest = max([old.newest, *(info.st_ctime for info in covered.values())])
    gone = (scan.stale.keys() - covered.keys()) | ignored
    with store.scratch() as scratch:
        draft, changed = scratch / "index", touched & covered.keys()
        collected = now.packs_stamp != old.packs_stamp
        if gone or changed or collected:
            if last:
                shutil.copy2(index, draft)  # its time tells git which entries to distrust
            _update(store, draft, gone, changed, collected)
        renewed = draft.exists()
        now.bare = scan.folders
        if scan.folders and renewed:
            now.bare = scanner.bare_folders(draft, scan.folders)
        storage.write(path, now, durable=False)  # first: an index that is behind catches up
        if renewed:
            draft.replace(index)
    if since is None or last is None:
        return now, {}
    return now, {
        name: Earlier(version=old.version_of(name, scan.stale.get(name)), time=changed_at)
        for name in {*scan.stale, *scan.new} - ignored - old.skipped.keys()
        if (changed_at := _changed_at(store.root / name)) >= since
    }


def is_rule(path: str) -> bool:
    return os.path.basename(path) == ".gitignore"


def _changed_at(path: Path) -> float:
    """For a file that has gone, its folder's time."""
    return next(one for one in (path, *path.parents) if os.path.lexists(one)).lstat().st_ctime


def _ignored(store: Store, scanner: Scanner, index: Path) -> set[str]:
    listing = store.git("ls-files", "-ciz", *scanner.ignoring, index=index, tree=store.root)
    return set(listing.fields())


def _update(
    store: Store, index: Path, gone: Iterable[str], changed: Collection[str], collected: bool
) -> None:
    """An entry may borrow its blob from the project, until a `git gc` there has dropped that."""
    many = len(changed) > MANY_FILES or not index.exists()
    if gone:
        store.add(index, gone, "--force-remove")
    if changed:
        store.add(index, sorted(changed), *(["--info-only"] if many else []))
    if many or collected:
        entries = store.entries(index)
        missing = store.missing({blob for _, blob in entries.values()}, borrowing=True)
        if paths := [path for path, (_, blob) in entries.items() if blob in missing]:
            store.add(index, paths, "--force-remove")
            store.add(index, paths)
