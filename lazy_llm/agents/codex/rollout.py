"""Codex's transcript, or rollout: tasks, each with its prompts, messages and tool calls."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import cast

from lazy_llm.agents.codex import records, steps
from lazy_llm.agents.codex.records import ID_LENGTH, Kind, Note
from lazy_llm.api import (
    Entry,
    Folded,
    LazyTurn,
    Log,
    NotUnderstood,
    Opening,
    Outcome,
    Outline,
    Record,
    Role,
    Siftable,
    Source,
    Span,
    Step,
    join_blocks,
    jsonl,
    parse_time,
)

MAX_HEADER_BYTES = 1024 * 1024
REPLAYED_TURNS = 8
OPENING_RECORDS = 8
OPENERS = (Kind.PROMPT, Kind.START, Kind.REVIEW)
TEXTS = (Kind.TEXT, Kind.ECHO)
DETAILS = (Kind.THINKING, Kind.CALL, Kind.RESULT, Kind.ACTIVITY, Kind.SUMMARY, Kind.END)
WORK = {*OPENERS, *DETAILS, Kind.TEXT}
SILENT = {Kind.ALIEN, Kind.OTHER, Kind.SETTINGS, Kind.USAGE}
BARE_CWD = re.compile(
    r"<environment_context>.*?(?:<cwd>|Current working directory: )([^<\n]+)", re.DOTALL
)


def thread_of(path: Path) -> str:
    return path.name.partition(".")[0].partition("_")[0][-ID_LENGTH:]


def _bare_cwd(lines: Iterable[bytes]) -> str | None:
    """The first releases name the folder only in what they tell the model."""
    for line in lines:
        with suppress(KeyError, TypeError, AttributeError):
            if match := BARE_CWD.match(records.text_of(jsonl.decode(line) or {})):
                return match[1]
    return None


class Rollout(Folded[Note], Siftable):
    """A fork or rewind begins a new file built on part of another, which `find` finds by its id."""

    source: Path

    def __init__(
        self,
        path: Path,
        find: Callable[[str], Path | None],
        name: Callable[[str], str] = lambda _: "",
    ) -> None:
        self.source, self._find, self._name = path, find, name
        self.id = thread_of(path)
        self._log = Log(path, self._digest)
        self._header: Record = {}
        self._replay = lru_cache(REPLAYED_TURNS)(partial(steps.Replay, self.body, self._report))

    def title(self) -> str:
        return self._name(self.id)

    def _digest(self, record: Record, span: Span) -> Note | None:
        if (kind := records.classify(record)) is None:
            return None
        key, outcome = hash((self.source, span)), None
        if kind is Kind.END:
            outcome = records.outcome_of(records.body_of(record))
        elif kind in TEXTS and (body := records.body_of(record)).get("id"):
            key = hash((str(body["id"]), records.text_of(body)))
        return Note(kind, self.source, span, parse_time(record.get("timestamp")), key, outcome)

    def header(self) -> Record:
        """Empty until the first line is whole."""
        if not self._header:
            try:
                with open(self.source, "rb") as file:
                    record = jsonl.decode(file.readline(MAX_HEADER_BYTES)) or {}
                    if records.is_bare_header(record):
                        self._header = {
                            "id": record["id"],
                            "cwd": _bare_cwd(islice(file, OPENING_RECORDS)),
                        }
            except OSError:
                return {}
            if record.get("type") == "session_meta" and isinstance(record.get("payload"), dict):
                self._header = {
                    key: value
                    for key, value in record["payload"].items()
                    if key != "base_instructions"
                }
        return self._header

    @cached_property
    def _base(self) -> tuple[Rollout, int]:
        base = self.header()["history_base"]
        name, end = (
            (base.get("thread_id"), base.get("end_byte_offset"))
            if isinstance(base, dict)
            else (None, None)
        )
        path = self._find(name) if isinstance(name, str) else None
        if path is None or path == self.source or not isinstance(end, int):
            raise NotUnderstood(
                f"the earlier part of its transcript {self.source} is missing or compressed"
            )
        return Rollout(path, self._find), end

    def files(self) -> list[Path]:
        return [self.source, *(self._base[0].files() if self.header().get("history_base") else [])]

    def notes(self) -> Iterator[Note]:
        """Newest first."""
        yield from self._log.newest_first()
        if self.header().get("history_base"):
            base, end = self._base
            yield from (
                note for note in base.notes() if note.path != base.source or note.span.offset < end
            )

    def body(self, note: Note) -> Record:
        if note.path != self.source:
            return self._base[0].body(note)
        return records.body_of(self._log.load(note.span))

    def task(self) -> list[Note]:
        """The notes of the newest task, newest first."""
        notes = []
        for note in self._log.newest_first():
            notes.append(note)
            if note.kind is Kind.START:
                break
        return notes

    def underway(self) -> Note | None:
        """The newest note of a task whose end is not on record."""
        telling = (Kind.START, Kind.END, Kind.PROMPT, Kind.TEXT, Kind.CALL)
        newest = next((note for note in self._log.newest_first() if note.kind in telling), None)
        return newest if newest and newest.kind is not Kind.END else None

    def _standing(self) -> Iterator[Note]:
        """The notes that no rewind has undone."""
        undone = 0
        for note in self.notes():
            if note.kind is Kind.REWIND:
                count = self.body(note).get("num_turns")
                undone += count if isinstance(count, int) and count > 0 else 0
            elif not undone:
                yield note
            elif note.kind is Kind.PROMPT:
                undone -= 1

    def _entries(self) -> Iterator[Entry[Note]]:
        text: Note | None = None  # the earliest in this turn
        notice: Note | None = None  # one that the text answers, unless the model was in mid-work
        prompt: Note | None = None  # that follows, with no start of a task between
        echoes: list[Note] = []
        done = is_review = compacted = False
        seen: set[Kind] = set()
        for note in self._standing():
            kind = note.kind
            seen.add(kind)
            done = done or kind is Kind.END
            if prompt and kind in WORK:
                if kind not in (Kind.START, Kind.END, Kind.REVIEW):
                    yield (
                        Role.ASIDE,
                        prompt._replace(kind=Kind.STEERED, key=~prompt.key),
                        Outcome.DONE,
                    )
                prompt = None
            if notice and kind is Kind.TEXT and self.body(note).get("phase") != "commentary":
                yield Role.CUE, notice, Outcome.DONE if done else None  # the model had finished
                echoes, done, is_review, compacted = [], True, False, False
            if kind is Kind.TEXT:
                text, notice = note, None
                yield Role.TEXT, note, None
            elif kind in DETAILS:
                notice = None if kind is Kind.CALL else notice
                if kind is Kind.SUMMARY:
                    echoes, compacted = [], True
                yield Role.ASIDE, note, note.outcome
            elif kind is Kind.NOTICE and text:
                notice = note
            elif kind is Kind.ECHO and not compacted:
                echoes.append(note)
            elif kind is Kind.REVIEWED:
                is_review = True
            elif kind in OPENERS:
                if echoes and not text and is_review:
                    text = echoes[-1]
                    for echo in echoes:
                        yield Role.TEXT, echo._replace(kind=Kind.TEXT), None
                elif echoes and not text and done:  # until the end, the text may be yet to come
                    raise self._unknown()
                if is_review:  # its prompt is Codex's own
                    note = note._replace(kind=Kind.REVIEW)
                role = Role.PROMPT if note.kind is Kind.PROMPT else Role.CUE
                yield (
                    role,
                    note,
                    Outcome.DONE if done or (text and not self._marks_tasks()) else None,
                )
                text, notice, echoes = None, None, []
                prompt = note if role is Role.PROMPT else None
                done, is_review, compacted = True, False, False
        if (echoes and not text) or (Kind.ALIEN in seen and seen <= SILENT):
            raise self._unknown()
        if text:  # the beginning is lost
            yield Role.CUE, text, Outcome.DONE if done else None

    def _marks_tasks(self) -> bool:
        """Earlier releases recorded neither the start of a task nor its end."""
        return any(note.kind is Kind.START for note in self.notes())

    def _opening(self, note: Note) -> Opening:
        prompt = records.prompt_of(self.body(note)) if note.kind is Kind.PROMPT else ""
        return note.id, join_blocks([prompt]), note.time

    def _texts(self, note: Note) -> list[str]:
        return [records.text_of(self.body(note))]

    def _steps(self, note: Note, turn: str) -> Iterator[Step]:
        return steps.read(note.kind, self.body(note), turn)

    def _lazy_turns(self) -> Iterator[LazyTurn]:
        for turn in super()._lazy_turns():
            sources: list[Source] = []
            joined: list[Note] = []
            for source in turn.sources:
                if (note := cast(Note, source.version)).kind in steps.JOINED:
                    load = partial(self._joined, turn.prompt.turn, joined, len(joined))
                    source = Source(source.key, note, load)
                    joined.append(note)
                sources.append(source)
            yield turn._replace(sources=sources)

    def _joined(self, turn: str, notes: list[Note], at: int) -> list[Step]:
        return self._replay(turn).steps(notes, at)

    def _report(self, ended: Note, thread: str) -> str:
        """A subagent's. This rollout gets it only when the model next runs."""
        if path := self._find(thread):
            theirs = Rollout(path, self._find)
            with suppress(NotUnderstood, OSError):
                for note in theirs.notes():
                    if note.kind is Kind.TEXT and (note.time or 0) <= (ended.time or 0):
                        return records.text_of(theirs.body(note))
        return ""

    def outlines(self) -> Iterator[Outline]:
        for draft in self._drafts():
            first, last = draft.start, draft.texts[0] if draft.texts else draft.start
            path = first.path if first.path is last.path else None
            start, end = first.span.offset, last.span.offset + last.span.size
            yield Outline(path, start, end, bool(draft.texts), partial(self._turn, draft))
