"""Three-way merges of a file's versions."""

from __future__ import annotations

from typing import TypeVar

from lazy_llm.changes.records import Change, Doubt, Version
from lazy_llm.changes.store import Store

T = TypeVar("T")


class Conflict(Exception):
    pass


def _pick(base: T, ours: T, theirs: T) -> T:
    if base not in (ours, theirs) and ours != theirs:
        raise Conflict
    return theirs if ours == base else ours


def merge(
    store: Store, base: Version | None, ours: Version | None, theirs: Version | None
) -> Version | None:
    """`ours`, with what turned `base` into `theirs`."""
    if not (base and ours and theirs) or base.is_link or ours.is_link or theirs.is_link:
        return _pick(base, ours, theirs)
    mode = _pick(base.mode, ours.mode, theirs.mode)
    if len({base.blob, ours.blob, theirs.blob}) < 3:
        return Version(blob=_pick(base.blob, ours.blob, theirs.blob), mode=mode)
    with store.scratch() as scratch:
        for version in (base, ours, theirs):
            (scratch / version.blob).write_bytes(store.get(version.blob))
        files = (scratch / version.blob for version in (ours, base, theirs))
        merged = store.git("merge-file", "--stdout", "--quiet", *files).attempt()
    if merged is None:  # as for any binary file
        raise Conflict
    return Version(blob=store.put(merged), mode=mode)


def set_aside(store: Store, change: Change, old: Version | None, new: Version | None) -> None:
    """Take an edit that is not the agent's out of a change, by making it to `before` too."""
    try:
        change.before = merge(store, old, change.before, new)
    except Conflict:
        change.doubt = Doubt.MIXED
