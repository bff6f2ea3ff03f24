"""A conversation in one JSON Lines file that is only appended to, as most agents keep it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from lazy_llm.conversation.folding import Entry, Folded, Opening, Role
from lazy_llm.conversation.following import MISSHAPEN, storable
from lazy_llm.conversation.jsonl import Log, Record, Span
from lazy_llm.conversation.sieve import Outline, Siftable
from lazy_llm.conversation.steps import End, Outcome, Prompt, Step, Text, ToolCall, ToolResult
from lazy_llm.conversation.turns import NotUnderstood

SUSPECT_BYTES = 256 * 1024  # no log grows this large without a record that we know
RECENT_NOTES = 200


class Part(NamedTuple):
    """What a record is to the conversation. One is kept for each, so it holds no text."""

    role: Role | None = None  # None where it is only a link of the tree, or has only `facts`
    outcome: Outcome | None = None  # set where it shows that the turn is over
    joins: bool = False  # a prompt that came in mid-turn, and so cut nothing short
    id: str | None = None  # where records form a tree, only the newest's ancestors count
    parent: str | None = None
    facts: dict[str, object] | None = None  # small values for `latest`, such as the model


class Note(NamedTuple):
    part: Part
    span: Span

    @property
    def key(self) -> int:
        return self.span.offset


def with_older(notes: Iterator[Note]) -> Iterator[tuple[Note, Part]]:
    """For `in_context`: each with the part of the one before it. Before the first, a turn ended."""
    note = next(notes, None)
    while note:
        older = next(notes, None)
        yield note, older.part if older else Part(outcome=Outcome.DONE)
        note = older


def _branch(notes: Iterator[Note]) -> Iterator[Note]:
    """Leaves out what lies between a record and its parent, unless that parent is lost."""
    passed: list[Note] = []
    wanted, seeking = None, False
    while True:
        for note in notes:
            name = note.part.id
            if name is None and not passed:
                yield note
            elif seeking and (name is None or name != wanted):
                passed.append(note)
            else:
                passed.clear()
                yield note
                wanted, seeking = note.part.parent, True
        if not passed or wanted is None:
            return
        notes, passed, seeking = iter(passed), [], False


class Logged(Folded[Note], Siftable):
    """A subclass reads single records. It may raise KeyError and the like at a damaged one."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.id, self.source = name or path.stem, path
        self.log = Log(path, self._digest)

    @abstractmethod
    def part(self, record: Record) -> Part | None:
        """None for a record that is of no interest."""

    @abstractmethod
    def prompt(self, record: Record) -> tuple[str, float | None]:
        """The text and the time of a PROMPT or a CUE."""

    @abstractmethod
    def read(self, record: Record, turn: str) -> Iterable[Step]:
        """Its steps, but no Prompt and no End. The Text of TEXT records makes the response."""

    def written(self) -> Iterator[Note]:
        """Newest first. Override it to begin further back, for a rewind that is not recorded."""
        return self.log.newest_first()

    def notes(self) -> Iterator[Note]:
        """Newest first, without what a rewind undid."""
        return _branch(self.written())

    def in_context(self, notes: Iterator[Note]) -> Iterator[Note]:
        """Override it where a record's part depends on its neighbours. Newest first."""
        return notes

    def latest(self, fact: str) -> object:
        """From the newest of the recent records whose `facts` have it; else None."""
        recent = (note.part.facts or {} for note in islice(self.notes(), RECENT_NOTES))
        return next((facts[fact] for facts in recent if fact in facts), None)

    def title(self) -> str:
        return str(self.latest("title") or "")

    def open_calls(self) -> list[ToolCall]:
        """The tool calls of the model's last message that have no result yet, oldest first."""
        calls: list[ToolCall] = []
        answered: set[str] = set()
        began = False
        for step in takewhile(lambda step: not isinstance(step, Prompt | End), self.steps()):
            if isinstance(step, ToolResult):
                if began:
                    break
                answered.add(step.call)
            elif isinstance(step, ToolCall):
                began = True
                calls.insert(0, step)
        return [call for call in calls if call.call not in answered]

    def outlines(self) -> Iterator[Outline]:
        for draft in self._drafts():
            start, last = draft.start.span, (draft.texts or [draft.start])[0].span
            end, load = last.offset + last.size, partial(self._turn, draft)
            yield Outline(self.source, start.offset, end, bool(draft.texts), load)

    def _digest(self, record: Record, span: Span) -> Note | None:
        part = self.part(record)
        return None if part is None else Note(part, span)

    def _entries(self) -> Iterator[Entry[Note]]:
        note = None
        for note in self.in_context(self.notes()):
            if role := note.part.role:
                yield role, note, note.part.outcome
            if note.part.joins:
                yield Role.ASIDE, note, Outcome.DONE
        if note is None and self.log.unread() > SUSPECT_BYTES:
            raise self._unknown()

    def _misread(self, error: Exception) -> NotUnderstood:
        """The fault may be the adapter's, so its author is told where to look."""
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{type(error).__name__} at {Path(frame.filename).name}, line {frame.lineno}"
        return NotUnderstood(f"{self._unknown()}: {place}")

    def _opening(self, note: Note) -> Opening:
        try:
            text, time = self.prompt(self.log.load(note.span))
            return str(note.part.id or f"{self.id}:{note.key}"), storable("" + text), time
        except MISSHAPEN as error:
            raise self._misread(error) from None

    def _texts(self, note: Note) -> list[str]:
        try:
            return ["" + step.text for step in self._steps(note, "") if isinstance(step, Text)]
        except MISSHAPEN as error:
            raise self._misread(error) from None

    def _steps(self, note: Note, turn: str) -> Iterable[Step]:
        return self.read(self.log.load(note.span), turn)
