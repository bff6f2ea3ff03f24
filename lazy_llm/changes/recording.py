"""Following a turn from its first sign to its end. Several editors may follow the same one."""

from __future__ import annotations

import time

from lazy_llm.changes import baseline as baselines
from lazy_llm.changes import underway
from lazy_llm.changes.baseline import Account, Baseline
from lazy_llm.changes.records import Record
from lazy_llm.changes.store import Store

SAME_TURN_SECONDS = 2.0  # by which two editors may differ on its start


class Recording:
    """`key` tells the agent from all others."""

    def __init__(self, store: Store, key: str, agent: str, around: float) -> None:
        self._store, self._key, self._agent = store, key, agent
        self.started: float | None = None
        with store.locked():
            shared = baselines.read(store, key)
            if shared and (_began_at(shared, around) or underway.is_followed(shared.turn)):
                self._turn = shared.turn
                underway.join(self._turn, "", store.root)
                return
            self._turn = str(time.time_ns())
            underway.join(self._turn, "", store.root)
            try:
                conclude_abandoned(store)
                baselines.save(store, self._take(around - SAME_TURN_SECONDS))
            except BaseException:
                baselines.remove(store, key, self._turn)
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
            baselines.save(self._store, baseline)

    def abandon(self) -> None:
        with self._store.locked():
            if not underway.leave(self._turn) and self._baseline():
                baselines.remove(self._store, self._key, self._turn)

    def finish(self, account: Account) -> Record | None:
        """None where there is nothing to tell."""
        with self._store.locked():
            if (baseline := self._baseline()) is None:  # another editor has finished it
                underway.close(self._turn)
                return self._store.record(self._turn)
            if account.cut_short and underway.leave(self._turn):
                return None
            record = baselines.conclude(self._store, baseline, account)
        return record if record.changes or record.uncovered or record.late else None

    def _baseline(self) -> Baseline | None:
        baseline = baselines.read(self._store, self._key)
        return baseline if baseline and baseline.turn == self._turn else None

    def _take(self, since: float) -> Baseline:
        return baselines.take(self._store, self._turn, self._key, self._agent, since)


def conclude_abandoned(store: Store) -> None:
    """Record the turns whose editors have quit. When they ended is not known."""
    for baseline in list(baselines.every(store)):
        if underway.is_followed(baseline.turn):
            continue
        if baseline.started:
            baselines.conclude(store, baseline, Account(unseen_end=True))
        else:
            baselines.remove(store, baseline.key, baseline.turn)


def _began_at(baseline: Baseline, time: float) -> bool:
    """An editor that has quit may have left the baseline of a turn that still runs."""
    return abs((baseline.started or 0) - time) < SAME_TURN_SECONDS
