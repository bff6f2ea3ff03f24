"""Looking at what turns changed, and taking it back."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from lazy_llm.changes import diffing, merging, snapshot, underway, undoing, worktree
from lazy_llm.changes.project import Off, Project, root_of
from lazy_llm.changes.recording import conclude_abandoned
from lazy_llm.changes.records import Record, Version
from lazy_llm.changes.store import Store
from lazy_llm.conversation import selectors
from lazy_llm.delivery.events import AT_WORK
from lazy_llm.errors import LlmError
from lazy_llm.questions import spelling
from lazy_llm.service import accounts, sources
from lazy_llm.service.caller import Notice, Notify, shortened
from lazy_llm.service.recorder import store_for
from lazy_llm.session.discovery import Found
from lazy_llm.system import log
from lazy_llm.system.folders import repository

NOTE_FILES = 50  # named in the note for the agent
VERBS = {"undone": ("undone", "put back"), "redone": ("put back", "undone")}
SNIFF_BYTES = 8000  # as git, to tell a binary file


class NoChanges(LlmError):
    pass


class Overtaken(LlmError):
    pass


class AgentAtWork(LlmError):
    pass


def lies_near(folder: Path, root: Path) -> bool:
    """Whether an agent in that folder works on this project. One in $HOME counts for none."""
    theirs = root_of(folder)
    return underway.overlap(theirs, root) and theirs != Path.home().resolve()


def at_work(agents: Iterable[Found], root: Path) -> Iterator[str]:
    """Of agents that no session of ours follows."""
    for one in agents:
        if lies_near(one.cwd, root) and sources.glance(one)[1].state in AT_WORK:
            yield one.spec.name


class Review:
    """A project's recorded turns. 1 is the newest."""

    def __init__(self, store: Store) -> None:
        self._store, self.root = store, store.root

    @staticmethod
    @contextmanager
    def of(folder: Path) -> Iterator[Review]:
        root = root_of(folder)
        # Outside a repository, a project is a folder with its subfolders.
        stores = map(store_for, [root] if repository(root) == root else [root, *root.parents])
        for store in (store for store in stores if store.folder.exists()):
            with store.locked():
                conclude_abandoned(store)
                if any(store.records()):
                    yield Review(store)
                    return
        try:
            Project(root).check()
            Project(root).check_size()
        except Off as error:
            raise Off(f"changes are not recorded in {shortened(root)}: {error}") from None
        raise NoChanges(f"no turn's changes are on record for {shortened(root)}")

    def listing(self, selector: str | None) -> dict[str, Any]:
        return self._listing(self._select(selector))

    def patch(self, selector: str | None, binary: bool) -> bytes:
        changes = diffing.combined(self._store, list(self._select(selector).values()))
        return diffing.patch(self._store, changes, binary)

    def base(self, turns: Sequence[str], path: str) -> dict[str, object]:
        """The file as it would be with these turns taken back."""
        records = self._named(turns)
        for record in records:
            record.changes = [one for one in record.changes if one.path == path]
        if not (changes := diffing.combined(self._store, records)):
            raise NoChanges(f"that turn did not change {spelling.name(path)}")
        [change] = changes
        try:
            now = worktree.read(self._store, path)
            base = merging.merge(self._store, change.after, now, change.before)
            exact = not change.doubt
        except merging.Conflict:
            base, exact = change.before, False
        text, after = self._content(base), self._content(change.after)
        binary = any(b"\0" in data[:SNIFF_BYTES] for data in (text, after) if data)
        return {"text": text, "after": after, "exact": exact, "binary": binary}

    def plan(
        self, number: str | None, unsaved: Collection[str], working: Iterable[str]
    ) -> dict[str, Any]:
        self._check_idle(working)
        if number and not number.strip().isdecimal():
            raise LlmError(f"{number[:40]!r} is not a turn number: one turn is undone at a time")
        numbered = self._select(number) if number else self._next_to_undo()
        [(at, record)] = numbered.items()
        planned = undoing.plan(self._store, record, unsaved)
        if not (planned.touched or planned.left or record.unfinished):
            earlier = any(islice(self._store.records(), at, at + 1))
            advice = f"; turn {at + 1} is the one before it" * earlier
            raise NoChanges(f"turn {at} is taken back already{advice}")
        listing, touched = self._listing(numbered), set(planned.touched)
        return listing | {
            "number": at,
            "files": [one for one in listing["files"] if one["path"] in touched],
            "left": _left(planned),
        }

    def undo(
        self,
        turns: Sequence[str],
        unsaved: Collection[str],
        working: Iterable[str],
        notify: Notify,
        paths: Collection[str] | None = None,
    ) -> dict[str, Any]:
        self._check_idle(working)
        records, whole = self._named(turns), undoing.Plan()
        for record in records:
            # An older turn's change cannot go from under a newer one that stays.
            only = {one.path for one in record.changes if paths is None or one.path in paths}
            planned = undoing.plan(self._store, record, unsaved, only - whole.left.keys())
            undoing.undo(self._store, record, planned)
            whole.moves |= {path: planned.moves[path] for path in planned.touched}
            whole.left |= planned.left
        return self._report("undone", records[0], whole, notify)

    def redo(
        self, unsaved: Collection[str], working: Iterable[str], notify: Notify, force: bool = False
    ) -> dict[str, Any]:
        self._check_idle(working)
        if (record := undoing.last_undone(self._store)) is None:
            raise NoChanges("there is no undo to reverse")
        if not force and undoing.overtaken(self._store, record):
            number = [one.id for one in self._store.records()].index(record.id) + 1
            turn = accounts.title({number: record})
            raise Overtaken(
                f"later turns have changed files since the last undo, of {turn}; "
                "`:Llm redo!` or `llm-state redo --force` reverses it all the same"
            )
        planned = undoing.redo(self._store, record, unsaved)
        return self._report("redone", record, planned, notify)

    def _report(
        self, outcome: str, record: Record, planned: undoing.Plan, notify: Notify
    ) -> dict[str, Any]:
        paths, message = planned.touched, ""
        cancels = ""  # the note of the step that this one reverses
        with log.swallowing("a snapshot after an undo", OSError, LlmError):
            snapshot.take(self._store)
        if paths:
            count = accounts.counted(len(paths), "file")
            notify(
                Notice(
                    f"changes.{outcome}", f"{outcome} in {count}: {accounts.named(paths)}", "info"
                )
            )
            turn = f" from the turn {accounts.quoted(record)}" if record.prompt else ""
            what = f"your changes{turn} in: {accounts.named(paths, NOTE_FILES)}."
            message, cancels = (f"I have {verb} {what}" for verb in VERBS[outcome])
        by_reason: dict[str, list[str]] = {}
        for one in _left(planned):
            by_reason.setdefault(one["why"], []).append(one["path"])
        for why, left in by_reason.items():
            notify(Notice("changes.left", f"left alone: {accounts.named(left, NOTE_FILES)}: {why}"))
        return {
            "root": str(self.root),
            "paths": paths,
            "message": message,
            "cancels": cancels,
            "left": _left(planned),
        }

    def _check_idle(self, working: Iterable[str]) -> None:
        if names := sorted({*working, *(one.agent for one in underway.near(self.root))}):
            raise AgentAtWork(
                f"{', '.join(names)}: at work in {shortened(self.root)}; "
                "wait for the turn to end, or interrupt it"
            )

    def _content(self, version: Version | None) -> bytes | None:
        return self._store.get(version.blob) if version else None

    def _listing(self, numbered: dict[int, Record]) -> dict[str, Any]:
        records = list(numbered.values())
        return {
            "root": str(self.root),
            "title": accounts.title(numbered),
            "turns": [record.id for record in records],
            "files": accounts.files(self._store, records),
            "notes": accounts.notes(records),
        }

    def _select(self, selector: str | None) -> dict[int, Record]:
        wanted = selectors.parse(selector or "", "turn")
        records = list(islice(self._store.records(), wanted[-1]))
        if len(records) < wanted[-1]:
            count = accounts.counted(len(records), "turn")
            raise NoChanges(f"no turn {wanted[-1]}: changes are on record for {count}")
        return {number: records[number - 1] for number in wanted}

    def _next_to_undo(self) -> dict[int, Record]:
        numbered = dict(enumerate(self._store.records(), 1))
        unfinished = (number for number, record in numbered.items() if record.unfinished)
        pending = (number for number, record in numbered.items() if not record.undone)
        if (number := next(unfinished, None) or next(pending, None)) is None:
            raise NoChanges("every turn on record is undone already")
        return {number: numbered[number]}

    def _named(self, turns: Sequence[str]) -> list[Record]:
        records = [self._store.record(name) for name in turns if re.fullmatch(r"\d+", name)]
        if not (records and all(records)):
            raise NoChanges("that turn's record has been removed")
        return list(filter(None, records))


def _left(planned: undoing.Plan) -> list[dict[str, str]]:
    return [{"path": path, "why": accounts.reason(why)} for path, why in planned.left.items()]
