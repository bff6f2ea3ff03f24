"""A project as it was at a turn's start, and the record that comes of it at the end."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from lazy_llm.changes import comparing, saves, snapshot, underway
from lazy_llm.changes.records import Change, Doubt, Record
from lazy_llm.changes.snapshot import Earlier, Snapshot
from lazy_llm.changes.store import Store
from lazy_llm.system import storage

PROMPT_CHARS = 200


class Baseline(storage.StoredPaths):
    turn: str
    key: str  # tells its agent from all others
    agent: str
    taken: float
    head: str
    snapshot: Snapshot
    earlier: dict[str, Earlier]  # for a turn that proves to have begun before the snapshot
    watched: float | None = None  # since when the user's saves to those are known, if they are
    started: float | None = None  # None until it is known to be a turn
    unseen_start: bool = False


@dataclass(frozen=True)
class Account:
    """What the agent's own record tells of a turn."""

    prompt: str = ""
    edited: Iterable[Path] = ()  # read once, after the files have been
    history: Iterable[Path] = ()  # the agent's own files
    cut_short: bool = False
    unseen_end: bool = False
    turn: str = ""


def headline(prompt: str) -> str:
    """What a record keeps of it."""
    return " ".join(prompt[: PROMPT_CHARS * 2].split())[:PROMPT_CHARS]


def _path(store: Store, key: str, suffix: str = "json") -> Path:
    return store.folder / "baselines" / f"{key}.{suffix}"


def read(store: Store, key: str) -> Baseline | None:
    return storage.read(_path(store, key), Baseline)


def every(store: Store) -> Iterator[Baseline]:
    return filter(None, (read(store, path.stem) for path in store.folder.glob("baselines/*.json")))


def save(store: Store, baseline: Baseline) -> None:
    storage.write(_path(store, baseline.key), baseline, durable=False)


def remove(store: Store, key: str, turn: str) -> None:
    for suffix in ("json", "index"):
        _path(store, key, suffix).unlink(missing_ok=True)
    underway.close(turn)


def take(store: Store, turn: str, key: str, agent: str, since: float) -> Baseline:
    now, index = time.time(), _path(store, key, "index")
    taken, earlier = snapshot.take(store, since)
    storage.private_dir(index.parent)
    index.unlink(missing_ok=True)
    if (store.folder / "index").exists():  # an empty project has none
        shutil.copy2(store.folder / "index", index)
    head = store.project.head()
    return Baseline(
        turn=turn, key=key, agent=agent, taken=now, head=head, snapshot=taken, earlier=earlier
    )


def conclude(store: Store, baseline: Baseline, account: Account) -> Record:
    """Only a turn with changes is stored. The baseline goes in any case."""
    try:
        record = _record(store, baseline, account)
        if record.changes:
            store.save(record)
        return record
    finally:
        remove(store, baseline.key, baseline.turn)


def _record(store: Store, baseline: Baseline, account: Account) -> Record:
    started, ended = min(baseline.taken, baseline.started or baseline.taken), time.time()
    earlier = {path: one.version for path, one in baseline.earlier.items() if one.time >= started}
    index = _path(store, baseline.key, "index")
    found = comparing.compare(store, index, baseline.snapshot, started, earlier)
    saved = saves.since(store.root, baseline.watched or started)
    for path in saved.keys() - found.changes.keys() - found.uncovered:
        if not os.path.lexists(store.root / path):  # the user made it, and it has been removed
            found.changes[path] = Change(path=path)
    for path, change in found.changes.items():
        if account.unseen_end:
            change.doubt = Doubt.UNENDED
        elif path in earlier and not baseline.watched:
            change.doubt = Doubt.LATE
        since = 0 if path in earlier else started
        saves.set_aside(store, change, [one for one in saved.get(path, []) if one[0].time >= since])
    own = _within(store.root, account.history)
    changes = [
        one
        for path, one in sorted(found.changes.items())
        if one.before != one.after and path not in own
    ]
    edited = {path.resolve() for path in account.edited}
    unseen = _within(store.root, edited) - found.changes.keys()
    uncovered = found.uncovered | (comparing.ignored(store, unseen, {}) if unseen else set())
    # Alone they are no news: agents keep plans and notes outside the project.
    outside = {str(path) for path in edited if changes and store.root not in path.parents}
    unsure = not baseline.watched and bool(earlier.keys() - saved.keys())
    missed = baseline.snapshot.newest >= started and not earlier
    return Record(
        id=baseline.turn,
        agent=baseline.agent,
        key=baseline.key,
        prompt=headline(account.prompt),
        turn=account.turn,
        started=started,
        ended=started if account.unseen_end else ended,
        changes=changes,
        folders=found.folders,
        uncovered=sorted(uncovered - own | outside),
        overlapped=_others(store, baseline, started),
        late=baseline.unseen_start or missed or unsure,
        committed=store.project.head() != baseline.head,
        cut_short=account.cut_short,
    )


def _others(store: Store, baseline: Baseline, started: float) -> list[str]:
    running = [one.agent for one in underway.near(store.root) if one.turn != baseline.turn]
    recent = takewhile(lambda one: one.ended > started - underway.ORPHAN_SECONDS, store.records())
    ended = [one.agent for one in recent if one.ended > started and one.key != baseline.key]
    return sorted({*running, *ended})


def _within(root: Path, paths: Iterable[Path]) -> set[str]:
    return {
        os.path.relpath(path, root) for path in map(Path.resolve, paths) if root in path.parents
    }
