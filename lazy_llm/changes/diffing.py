"""Changes as counts and as a patch, for one turn or for several together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lazy_llm.changes import merging
from lazy_llm.changes.git import Git, joined
from lazy_llm.changes.records import Change, Record, Version
from lazy_llm.changes.store import Store


@dataclass(frozen=True)
class Count:
    added: int = 0
    removed: int = 0
    binary: bool = False


def combined(store: Store, records: Sequence[Record]) -> list[Change]:
    """`records` are newest first. What changed between two of them is left out."""
    changes: dict[str, Change] = {}
    for record in reversed(records):
        for change in record.changes:
            if so_far := changes.get(change.path):
                merging.set_aside(store, so_far, so_far.after, change.before)
                so_far.after, so_far.doubt = change.after, so_far.doubt or change.doubt
            else:
                changes[change.path] = change.model_copy()
    return [one for _, one in sorted(changes.items()) if one.before != one.after]


def counts(store: Store, changes: Sequence[Change]) -> dict[str, Count]:
    found = {change.path: Count() for change in changes}
    for row in _diff(store, changes, "--numstat", "-z").fields():
        added, removed, path = row.split("\t", 2)
        found[path] = Count(binary=True) if added == "-" else Count(int(added), int(removed))
    return found


def patch(store: Store, changes: Sequence[Change], binary: bool) -> bytes:
    """With `binary`, `git apply` can make every change."""
    return _diff(store, changes, "--binary" if binary else "--patch").output()


def _diff(store: Store, changes: Sequence[Change], *options: str) -> Git:
    before = _tree(store, {change.path: change.before for change in changes})
    after = _tree(store, {change.path: change.after for change in changes})
    return store.git("-c", "core.quotePath=false", "diff-tree", "-r", *options, before, after)


def _tree(store: Store, files: Mapping[str, Version | None]) -> str:
    rows = joined(f"{one.git_mode} {one.blob}\t{path}" for path, one in files.items() if one)
    with store.scratch() as scratch:
        store.git("update-index", "-z", "--index-info", index=scratch / "index").output(rows)
        return store.git("write-tree", index=scratch / "index").output().decode().strip()
