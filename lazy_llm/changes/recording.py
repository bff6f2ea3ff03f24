"""A turn, from the snapshot at its start to its record. Several editors may follow one."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from lazy_llm.changes import comparing, saves, snapshot, underway
from lazy_llm.changes.records import Doubt, Record, Version
from lazy_llm.changes.snapshot import Snapshot
from lazy_llm.changes.store import Store
from lazy_llm.system import storage

SAME_TURN_SECONDS = 2.0  # by which two editors may differ on its start
PROMPT_CHARS = 200


class Baseline(storage.StoredPaths):
    turn: str
    started: float
    head: str
    snapshot: Snapshot
    earlier: dict[str, Version | None]  # of files that had changed in the turn before the snapshot
    late: bool


@dataclass(frozen=True)
class Account:
    """What the agent's own record tells of a turn."""

    prompt: str = ""
    edited: Iterable[Path] = ()  # read once, after the files have been
    history: Iterable[Path] = ()  # the agent's own files
    cut_short: bool = False


class Recording:
    """`key` tells the agent from all others. `started` is None where that time is not known."""

    def __init__(self, store: Store, key: str, agent: str, started: float | None) -> None:
        self._store, self._agent, self.started = store, agent, started or 0
        self._path = store.folder / "baselines" / f"{key}.json"
        self._index = self._path.with_suffix(".index")
        with store.locked():
            shared = storage.read(self._path, Baseline)
            if shared and self._is_same(shared, started):
                self._turn = shared.turn
                underway.join(self._turn, agent, store.root)
                return
            underway.close(shared.turn if shared else None)
            self._turn = str(time.time_ns())
            underway.join(self._turn, agent, store.root)  # from here on, saves are logged
            try:
                self._begin(started)
            except BaseException:
                self._close()
                raise

    def abandon(self) -> None:
        with self._store.locked():
            if not underway.leave(self._turn) and self._baseline():
                self._close()

    def finish(self, account: Account) -> Record | None:
        """None where there is nothing to tell. Only a turn with changes is stored."""
        with self._store.locked():
            if (baseline := self._baseline()) is None:  # another editor has finished it
                underway.close(self._turn)
                return self._store.record(self._turn)
            if account.cut_short and underway.leave(self._turn):
                return None
            try:
                record = self._record(baseline, account)
                if record.changes:
                    self._store.save(record)
            finally:
                self._close()
        return record if record.changes or record.uncovered or record.late else None

    def _is_same(self, shared: Baseline, started: float | None) -> bool:
        followed = any(one.turn == shared.turn for one in underway.near(self._store.root))
        return followed or abs(shared.started - (started or 0)) < SAME_TURN_SECONDS

    def _baseline(self) -> Baseline | None:
        baseline = storage.read(self._path, Baseline)
        return baseline if baseline and baseline.turn == self._turn else None

    def _close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._index.unlink(missing_ok=True)
        underway.close(self._turn)

    def _begin(self, started: float | None) -> None:
        store, now = self._store, time.time()
        taken, earlier = snapshot.take(store, started)
        storage.private_dir(self._path.parent)
        self._index.unlink(missing_ok=True)
        if (store.folder / "index").exists():  # an empty project has none
            shutil.copy2(store.folder / "index", self._index)
        baseline = Baseline(
            turn=self._turn,
            started=started or now,
            head=store.project.head(),
            snapshot=taken,
            earlier=earlier,
            late=started is None or (taken.newest >= started and not earlier),
        )
        storage.write(self._path, baseline, durable=False)

    def _record(self, baseline: Baseline, account: Account) -> Record:
        store, started = self._store, baseline.started
        found = comparing.compare(store, self._index, baseline.snapshot, started, baseline.earlier)
        saved = saves.since(store.root, started)
        for path, change in found.changes.items():
            change.doubt = Doubt.LATE if path in baseline.earlier else change.doubt
            saves.set_aside(store, change, saved.get(path, []))
        own = _within(store.root, account.history)
        changes = [
            one for one in found.changes.values() if one.before != one.after and one.path not in own
        ]
        edited = {path.resolve() for path in account.edited}
        unseen = _within(store.root, edited) - found.changes.keys()
        # Alone they are no news: agents keep plans and notes outside the project.
        outside = [path for path in edited if changes and store.root not in path.parents]
        uncovered = found.uncovered | (comparing.ignored(store, unseen, {}) if unseen else set())
        return Record(
            id=self._turn,
            agent=self._agent,
            prompt=" ".join(account.prompt[: PROMPT_CHARS * 2].split())[:PROMPT_CHARS],
            started=started,
            ended=time.time(),
            changes=changes,
            folders=found.folders,
            uncovered=sorted(uncovered - own | set(map(str, outside))),
            overlapped=self._others(started),
            late=baseline.late or any(one.path in baseline.earlier for one in changes),
            committed=store.project.head() != baseline.head,
            cut_short=account.cut_short,
        )

    def _others(self, started: float) -> list[str]:
        running = [one.agent for one in underway.near(self._store.root) if one.turn != self._turn]
        recent = takewhile(
            lambda record: record.ended > started - underway.ORPHAN_SECONDS, self._store.records()
        )
        return sorted({*running, *(record.agent for record in recent if record.ended > started)})


def _within(root: Path, paths: Iterable[Path]) -> set[str]:
    return {
        os.path.relpath(path, root) for path in map(Path.resolve, paths) if root in path.parents
    }
