"""Three-way merges of a file's versions."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from lazy_llm.changes.git import Git, GitFailed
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


def marked(
    base: Sequence[str], ours: Sequence[str], theirs: Sequence[str], labels: tuple[str, str]
) -> list[str]:
    """A merge of lines that needs no store. A conflict has both sides, between git's markers."""
    with tempfile.TemporaryDirectory() as name:
        folder, sides = Path(name), {"ours": ours, "base": base, "theirs": theirs}
        for side, lines in sides.items():
            (folder / side).write_bytes("".join(f"{line}\n" for line in lines).encode())
        env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
        named = ("-L", labels[0], "-L", "base", "-L", labels[1])
        clean = Git(["merge-file", "--quiet", *named, *sides], folder, env).attempt() is not None
        merged = (folder / "ours").read_bytes().decode().split("\n")[:-1]
    if not clean and merged == list(ours):
        raise GitFailed("git could not merge the two versions")
    return merged


def set_aside(store: Store, change: Change, old: Version | None, new: Version | None) -> None:
    """Take an edit that is not the agent's out of a change, by making it to `before` too."""
    try:
        change.before = merge(store, old, change.before, new)
    except Conflict:
        change.doubt = Doubt.MIXED
