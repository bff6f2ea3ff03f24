"""Turns' changes and undos in words, for the editor and the shell."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from typing import TypedDict

from lazy_llm.changes import diffing
from lazy_llm.changes.records import Change, Doubt, Record
from lazy_llm.changes.store import Store
from lazy_llm.changes.undoing import Obstacle
from lazy_llm.errors import describe
from lazy_llm.questions import spelling
from lazy_llm.service.caller import Notice

NAMED = 5  # files in one notice
TITLE_CHARS = 60
REASONS: dict[Doubt | Obstacle, str] = {
    Doubt.MIXED: "your own edits and the turn's cannot be told apart",
    Doubt.LATE: "it changed before the turn's snapshot, so what it held before is not certain",
    Doubt.MOVED: "it is older than the turn, and may be the only copy",
    Doubt.UNENDED: "no editor saw the turn end, so this may hold later work",
    Obstacle.CONFLICT: "it has changed since, in a way that conflicts",
    Obstacle.UNSAVED: "its buffer has unsaved changes",
}


class File(TypedDict):
    path: str
    status: str
    added: int
    removed: int
    binary: bool
    note: str


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def named(paths: Sequence[str], limit: int = NAMED) -> str:
    more = f" and {len(paths) - limit:,} more" if len(paths) > limit else ""
    return ", ".join(map(spelling.name, paths[:limit])) + more


def reason(why: Doubt | Obstacle | Exception) -> str:
    return describe(why) if isinstance(why, Exception) else REASONS[why]


def files(store: Store, records: Sequence[Record]) -> list[File]:
    changes = diffing.combined(store, records)
    counts = diffing.counts(store, changes) if changes else {}
    undone = {path for record in records for path, move in record.moves.items() if move.done}
    return [
        File(
            path=one.path,
            status=one.status,
            added=counts[one.path].added,
            removed=counts[one.path].removed,
            binary=counts[one.path].binary,
            note="undone" if one.path in undone else _remark(one),
        )
        for one in changes
    ]


def _remark(change: Change) -> str:
    old, new = change.before, change.after
    if change.doubt:
        return reason(change.doubt)
    if old and new and old.mode != new.mode and not (old.is_link or new.is_link):
        return f"mode {old.mode & 0o7777:o} to {new.mode & 0o7777:o}"
    return ""


def quoted(record: Record) -> str:
    cut = "…" if len(record.prompt) > TITLE_CHARS else ""
    return f'"{spelling.prose(record.prompt[:TITLE_CHARS])}{cut}"' if record.prompt else ""


def title(numbered: dict[int, Record]) -> str:
    if len(numbered) > 1:
        return f"turns {min(numbered)} to {max(numbered)}"
    [(number, record)] = numbered.items()
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(record.started))
    return ", ".join(filter(None, [f"turn {number}", record.agent, when, quoted(record)]))


def notes(records: Iterable[Record]) -> list[str]:
    found = []
    for record in records:
        others, uncovered = ", ".join(record.overlapped), named(record.uncovered)
        caveats = {
            f"it overlapped with a turn of {others}, whose changes may be among these": others,
            "it made a commit or moved HEAD, which undo does not take back": record.committed,
            "its snapshot came too late, so earlier changes may be missing": record.late,
            "it was not followed to its end, so later changes are missing": record.cut_short,
            f"not covered (ignored, over 10 MB, unreadable or outside): {uncovered}": uncovered,
            "an undo of it is half done: undo finishes it, and redo reverses it": record.unfinished,
        }
        found += [words for words, holds in caveats.items() if holds]
    return list(dict.fromkeys(found))


def turn_notice(agent: str, record: Record, changed: Sequence[File]) -> Notice:
    caveats = notes([record])
    if not changed:
        return Notice("changes.unseen", f"{agent}'s turn: {'; '.join(caveats)}")
    added, removed = sum(one["added"] for one in changed), sum(one["removed"] for one in changed)
    words = f"{agent} changed {counted(len(changed), 'file')} (+{added:,} -{removed:,})"
    return Notice("changes.made", "; ".join([words, *caveats]), "warn" if caveats else "info")
