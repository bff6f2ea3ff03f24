"""Taking a turn back, and reversing that. The caller holds the store's lock."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from lazy_llm.changes import worktree
from lazy_llm.changes.merging import Conflict, merge
from lazy_llm.changes.records import Change, Doubt, Move, Record
from lazy_llm.changes.store import Store
from lazy_llm.errors import LlmError


class Obstacle(Enum):
    CONFLICT = "conflict"
    UNSAVED = "unsaved"


@dataclass
class Plan:
    moves: dict[str, Move] = field(default_factory=dict)  # a file may be as wanted already
    left: dict[str, Doubt | Obstacle | Exception] = field(default_factory=dict)

    @property
    def touched(self) -> list[str]:
        return [path for path, move in self.moves.items() if move.before != move.after]


def plan(
    store: Store, record: Record, unsaved: Iterable[str], only: Collection[str] | None = None
) -> Plan:
    """`unsaved` has the names of modified buffers."""
    unfinished = {path: move for path, move in record.moves.items() if not move.done}
    wanted = [
        change
        for change in record.changes
        if (only is None or change.path in only or change.path in unfinished)
        and (change.path in unfinished or change.path not in record.moves)
    ]
    batch = next((move.batch for move in unfinished.values()), time.time())
    return _plan(store, wanted, unsaved, batch, unfinished)


def undo(store: Store, record: Record, planned: Plan) -> None:
    """A file that fails moves to `planned.left`. After a kill, either undo or redo can follow."""
    earlier = dict(record.moves)
    record.moves |= planned.moves
    store.save(record)
    worktree.sweep(store.root, record.moves)
    _apply(store, planned, record.folders)
    record.moves = earlier | planned.moves
    store.save(record)


def last_undone(store: Store) -> Record | None:
    undone = [record for record in store.records() if record.moves]
    return max(undone, key=_latest_batch, default=None)


def overtaken(store: Store, record: Record) -> bool:
    """Whether a turn has changed files since its last undo."""
    return not record.unfinished and next(store.records()).ended > _latest_batch(record)


def redo(store: Store, record: Record, unsaved: Iterable[str]) -> Plan:
    batch = _latest_batch(record)
    moves = {path: move for path, move in record.moves.items() if move.batch == batch}
    changes = [Change(path=path, before=one.before, after=one.after) for path, one in moves.items()]
    planned = _plan(store, changes, unsaved, batch, {})
    record.moves |= {path: moves[path].model_copy(update={"done": False}) for path in planned.moves}
    store.save(record)
    worktree.sweep(store.root, moves)
    removed = [path for path, move in moves.items() if move.before is None]
    _apply(store, planned, {str(one) for path in removed for one in Path(path).parents} - {"."})
    record.moves = {
        path: move for path, move in (record.moves | moves).items() if path not in planned.moves
    }
    store.save(record)
    return planned


def _latest_batch(record: Record) -> float:
    return max(move.batch for move in record.moves.values())


def _plan(
    store: Store,
    changes: Iterable[Change],
    unsaved: Iterable[str],
    batch: float,
    unfinished: Mapping[str, Move],
) -> Plan:
    planned, modified = Plan(), set(map(os.path.realpath, unsaved))
    for change in changes:
        path, begun = change.path, unfinished.get(change.path)
        if change.doubt or str(store.root / path) in modified:
            planned.left[path] = change.doubt or Obstacle.UNSAVED
            continue
        try:
            now = worktree.read(store, path)
            if begun and now == begun.after:
                planned.moves[path] = begun.model_copy(update={"done": True})
            else:
                wanted = merge(store, change.after, now, change.before)
                planned.moves[path] = Move(
                    before=now, after=wanted, batch=batch, done=now == wanted
                )
        except Conflict:
            planned.left[path] = Obstacle.CONFLICT
    return planned


def _apply(store: Store, planned: Plan, folders: Collection[str]) -> None:
    """Removals come first, as a file may have to take the place of a folder."""
    for path, move in sorted(planned.moves.items(), key=lambda item: item[1].after is not None):
        try:
            if not move.done:
                worktree.replace(store, path, move.before, move.after)
            if move.after is None:
                worktree.prune(store.root, path, folders)
            move.done = True
        except (Conflict, OSError, LlmError) as error:
            planned.left[path] = Obstacle.CONFLICT if isinstance(error, Conflict) else error
            del planned.moves[path]
