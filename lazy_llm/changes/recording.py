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
from lazy_llm.changes.records import Doubt, Record
from lazy_llm.changes.snapshot import Earlier, Snapshot
from lazy_llm.changes.store import Store
from lazy_llm.system import storage

SAME_TURN_SECONDS = 2.0  # by which two editors may differ on its start
PROMPT_CHARS = 200


class Baseline(storage.StoredPaths):
    turn: str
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


class Recording:
    """It is made at the first sign of a turn. `key` tells the agent from all others."""

    def __init__(self, store: Store, key: str, agent: str, around: float) -> None:
        self._store, self._key, self._agent = store, key, agent
        self._path = store.folder / "baselines" / f"{key}.json"
        self._index = self._path.with_suffix(".index")
        self.started: float | None = None
        with store.locked():
            shared = storage.read(self._path, Baseline)
            if shared and (_began_at(shared, around) or underway.is_followed(shared.turn)):
                self._turn = shared.turn
                underway.join(self._turn, "", store.root)
                return
            underway.close(shared.turn if shared else None)
            self._turn = str(time.time_ns())
            underway.join(self._turn, "", store.root)
            try:
                self._save(self._take(around - SAME_TURN_SECONDS))
            except BaseException:
                self._close()
                raise

    def start(self, started: float | None) -> None:
        """It is a turn. None is a start before we came."""
        self.started = started or time.time()
        with self._store.locked():
            if (baseline := self._baseline()) is None:
                return
            running = any(one.turn == self._turn for one in underway.near(self._store.root))
            underway.join(self._turn, self._agent, self._store.root)
            if running or _began_at(baseline, self.started):
                return
            if (watched := baseline.taken) < self.started:  # what changed till then is the user's
                baseline = self._take(self.started)
                baseline.watched = watched
            baseline.started, baseline.unseen_start = self.started, started is None
            self._save(baseline)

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

    def _baseline(self) -> Baseline | None:
        baseline = storage.read(self._path, Baseline)
        return baseline if baseline and baseline.turn == self._turn else None

    def _close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._index.unlink(missing_ok=True)
        underway.close(self._turn)

    def _save(self, baseline: Baseline) -> None:
        storage.write(self._path, baseline, durable=False)

    def _take(self, since: float) -> Baseline:
        store, now = self._store, time.time()
        taken, earlier = snapshot.take(store, since)
        storage.private_dir(self._path.parent)
        self._index.unlink(missing_ok=True)
        if (store.folder / "index").exists():  # an empty project has none
            shutil.copy2(store.folder / "index", self._index)
        head = store.project.head()
        return Baseline(turn=self._turn, taken=now, head=head, snapshot=taken, earlier=earlier)

    def _record(self, baseline: Baseline, account: Account) -> Record:
        store, ended = self._store, time.time()
        started = min(baseline.taken, baseline.started or baseline.taken)
        earlier = {
            path: one.version for path, one in baseline.earlier.items() if one.time >= started
        }
        found = comparing.compare(store, self._index, baseline.snapshot, started, earlier)
        saved = saves.since(store.root, baseline.watched or started)
        for path, change in found.changes.items():
            if path in earlier and not baseline.watched:
                change.doubt = Doubt.LATE
            since = 0 if path in earlier else started
            saves.set_aside(
                store, change, [one for one in saved.get(path, []) if one[0].time >= since]
            )
        unsure = () if baseline.watched else earlier.keys() - saved.keys()
        missed = baseline.snapshot.newest >= started and not earlier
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
            key=self._key,
            prompt=" ".join(account.prompt[: PROMPT_CHARS * 2].split())[:PROMPT_CHARS],
            started=started,
            ended=ended,
            changes=changes,
            folders=found.folders,
            uncovered=sorted(uncovered - own | set(map(str, outside))),
            overlapped=self._others(started),
            late=baseline.unseen_start or missed or bool(unsure),
            committed=store.project.head() != baseline.head,
            cut_short=account.cut_short,
        )

    def _others(self, started: float) -> list[str]:
        running = [one.agent for one in underway.near(self._store.root) if one.turn != self._turn]
        recent = takewhile(
            lambda record: record.ended > started - underway.ORPHAN_SECONDS, self._store.records()
        )
        ended = [one.agent for one in recent if one.ended > started and one.key != self._key]
        return sorted({*running, *ended})


def _began_at(baseline: Baseline, time: float) -> bool:
    """An editor that has quit may have left the baseline of a turn that still runs."""
    return abs((baseline.started or 0) - time) < SAME_TURN_SECONDS


def _within(root: Path, paths: Iterable[Path]) -> set[str]:
    return {
        os.path.relpath(path, root) for path in map(Path.resolve, paths) if root in path.parents
    }
