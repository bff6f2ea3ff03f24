"""What has changed in a project since a snapshot."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lazy_llm.changes.git import joined, split
from lazy_llm.changes.records import Change, Doubt, Version
from lazy_llm.changes.scanning import MAX_PATHSPECS, Scanner, examine
from lazy_llm.changes.snapshot import Snapshot, is_rule
from lazy_llm.changes.store import Entries, Store

LAG_SECONDS = 2.0  # by which a file system's times may be behind the clock


@dataclass(frozen=True)
class Difference:
    changes: dict[str, Change]  # some may have the same version on both sides
    folders: list[str]
    uncovered: set[str]


def compare(
    store: Store,
    index: Path,
    snapshot: Snapshot,
    started: float,
    earlier: Mapping[str, Version | None],
) -> Difference:
    """`earlier` overrules the snapshot. Every blob that is named is then in the store."""
    scan = Scanner(store, snapshot.excludes).scan(index)
    old = scan.stale | _with_new_modes(store, index, snapshot)
    covered, skipped = examine(store.root, {*old, *scan.new, *earlier})
    before = {path: snapshot.version_of(path, old.get(path)) for path in (*old, *covered)}
    before |= earlier
    uncovered = {path for path in skipped if skipped[path] != snapshot.skipped.get(path)}
    uncovered |= snapshot.skipped.keys() - examine(store.root, snapshot.skipped)[1].keys()
    lost = store.adopt({version.blob for version in before.values() if version})
    uncovered |= {path for path, version in before.items() if version and version.blob in lost}

    # A file that was ignored, and no longer is, is not the turn's to remove.
    new = {path for path in covered if before[path] is None} - uncovered
    rules = {path: before[path] for path in before.keys() - uncovered if is_rule(path)}
    unveiled = ignored(store, new, rules) if rules else set()
    uncovered |= {path for path in unveiled if covered[path].st_ctime >= started}

    paths = sorted(before.keys() - uncovered - skipped.keys() - unveiled)
    after = _stored(store, {path: covered[path] for path in paths if path in covered})
    changes = {
        path: Change(path=path, before=before[path], after=after.get(path)) for path in paths
    }
    restored = {
        one.before.blob for one in changes.values() if one.before and one.before != one.after
    }
    for path in new & after.keys():
        # Older than the turn, and not moved from where undo puts it back: it may be the only copy.
        if _predates(covered[path], started) and after[path].blob not in restored:
            changes[path].doubt = Doubt.MOVED
    made = [folder for folder in scan.folders if not lies_in(folder, snapshot.bare)]
    return Difference(changes, made, uncovered)


def lies_in(path: str, folders: Collection[str]) -> bool:
    return any(str(folder) in folders for folder in (Path(path), *Path(path).parents))


def ignored(store: Store, paths: Collection[str], rules: Mapping[str, Version | None]) -> set[str]:
    """Those that are ignored, where these .gitignore files have these versions."""
    with store.scratch() as tree:
        for folder in {folder for path in paths for folder in Path(path).parents}:
            name = str(folder / ".gitignore")
            with suppress(OSError):
                version = rules.get(name)
                text = store.get(version.blob) if version else b""
                text = text if name in rules else (store.root / name).read_bytes()
                (tree / folder).mkdir(parents=True, exist_ok=True)
                (tree / name).write_bytes(text)
        excludes = f"core.excludesFile={store.folder / 'excludes'}"
        check = store.git("-c", excludes, "check-ignore", "--no-index", "-z", "--stdin", tree=tree)
        return {path[2:] for path in split(check.attempt(joined(f"./{one}" for one in paths)))}


def mode_of(info: os.stat_result) -> int:
    return stat.S_IFLNK if stat.S_ISLNK(info.st_mode) else info.st_mode


def _predates(info: os.stat_result, started: float) -> bool:
    """A time in whole seconds has been rounded down."""
    return info.st_mtime < started - (LAG_SECONDS if info.st_mtime.is_integer() else 0.02)


def _with_new_modes(store: Store, index: Path, snapshot: Snapshot) -> Entries:
    def differs(path: str, mode: int) -> bool:
        return mode != snapshot.mode(path, f"{mode:o}")

    fresh = examine(store.root, snapshot.fresh)[0]
    paths = [path for path, info in fresh.items() if differs(path, mode_of(info))]
    return _only(store, index, paths) if paths else {}


def _only(store: Store, index: Path, paths: list[str]) -> Entries:
    entries = store.entries(index, *(["--", *paths] if len(paths) <= MAX_PATHSPECS else []))
    return {path: entries[path] for path in paths if path in entries}


def _stored(store: Store, files: Mapping[str, os.stat_result]) -> dict[str, Version]:
    if not files:
        return {}
    with store.scratch() as scratch:
        store.add(scratch / "index", files)
        entries: Iterable[tuple[str, tuple[str, str]]] = store.entries(scratch / "index").items()
    return {path: Version(blob=blob, mode=mode_of(files[path])) for path, (_, blob) in entries}
