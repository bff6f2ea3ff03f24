"""Codex's transcript, which it calls a rollout: tasks, each with its prompts, messages and tool calls."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lazy_llm.agents.codex import records
from lazy_llm.agents.codex.records import Kind
from lazy_llm.conversation import jsonl
from lazy_llm.conversation.jsonl import Log, Record, Span
from lazy_llm.conversation.sieve import Outline, Siftable
from lazy_llm.conversation.turns import NotUnderstood, Turn, join_blocks, parse_time

MAX_HEADER_BYTES = 1024 * 1024
ID_LENGTH = 36
OPENING_RECORDS = 8
BARE_CWD = re.compile(r"<environment_context>.*?(?:<cwd>|Current working directory: )([^<\n]+)", re.DOTALL)


class Note(NamedTuple):
    kind: Kind
    path: Path
    span: Span
    time: float | None

    @property
    def id(self) -> str:
        return f"{self.path.stem[-ID_LENGTH:]}-{self.span.offset}"


@dataclass
class Stretch:
    """What has been read of one turn, from its end backwards."""

    texts: list[Note] = field(default_factory=list)
    echoes: list[Note] = field(default_factory=list)
    notice: Note | None = None  # one that the texts answer, unless the model was in mid-work
    is_review: bool = False
    compacted: bool = False

    def add(self, note: Note) -> None:
        if note.kind is Kind.TEXT:
            self.texts.append(note)
            self.notice = None
        elif note.kind is Kind.CALL:
            self.notice = None
        elif note.kind is Kind.NOTICE and self.texts:
            self.notice = note
        elif note.kind is Kind.ECHO and not self.compacted:
            self.echoes.append(note)
        elif note.kind is Kind.SUMMARY:
            self.echoes, self.compacted = [], True
        elif note.kind is Kind.REVIEWED:
            self.is_review = True


def thread_of(path: Path) -> str:
    return path.name.partition(".")[0].partition("_")[0][-ID_LENGTH:]


def _bare_cwd(lines: Iterable[bytes]) -> str | None:
    """The first releases name the folder only in what they tell the model."""
    for line in lines:
        with suppress(KeyError, TypeError, AttributeError):
            if match := BARE_CWD.match(records.text_of(jsonl.decode(line) or {})):
                return match[1]
    return None


class Rollout(Siftable):
    """A fork or a rewind begins a new file that builds on part of another, which `find` finds by its id."""

    source: Path

    def __init__(self, path: Path, find: Callable[[str], Path | None]) -> None:
        self.source, self._find = path, find
        self.id = thread_of(path)
        self._log = Log(path, self._digest)
        self._header: Record = {}

    def _digest(self, record: Record, span: Span) -> Note | None:
        kind = records.classify(record)
        return kind and Note(kind, self.source, span, parse_time(record.get("timestamp")))

    def header(self) -> Record:
        """Empty until the first line is whole."""
        if not self._header:
            try:
                with open(self.source, "rb") as file:
                    record = jsonl.decode(file.readline(MAX_HEADER_BYTES)) or {}
                    if records.is_bare_header(record):
                        self._header = {"id": record["id"], "cwd": _bare_cwd(islice(file, OPENING_RECORDS))}
            except OSError:
                return {}
            if record.get("type") == "session_meta" and isinstance(record.get("payload"), dict):
                self._header = {key: value for key, value in record["payload"].items() if key != "base_instructions"}
        return self._header

    @cached_property
    def _base(self) -> tuple[Rollout, int]:
        base = self.header()["history_base"]
        name, end = (base.get("thread_id"), base.get("end_byte_offset")) if isinstance(base, dict) else (None, None)
        path = self._find(name) if isinstance(name, str) else None
        if path is None or path == self.source or not isinstance(end, int):
            raise NotUnderstood(f"the earlier part of its transcript {self.source} is missing or compressed")
        return Rollout(path, self._find), end

    def files(self) -> list[Path]:
        return [self.source, *(self._base[0].files() if self.header().get("history_base") else [])]

    def notes(self) -> Iterator[Note]:
        """Newest first."""
        yield from self._log.newest_first()
        if self.header().get("history_base"):
            base, end = self._base
            yield from (note for note in base.notes() if note.path != base.source or note.span.offset < end)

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

    def outlines(self) -> Iterator[Outline]:
        stretch, done = Stretch(), False
        seen: set[Kind] = set()
        for note in self._standing():
            seen.add(note.kind)
            done = done or note.kind is Kind.END
            if stretch.notice and note.kind is Kind.TEXT and self.body(note).get("phase") != "commentary":
                yield self._outline(stretch.notice, stretch.texts, done)  # the model had finished by then
                stretch, done = Stretch(), True
            if note.kind not in (Kind.PROMPT, Kind.START, Kind.REVIEW):
                stretch.add(note)
                continue
            if stretch.is_review:  # its prompt is Codex's own
                note = note._replace(kind=Kind.REVIEW)
                stretch.texts = stretch.texts or stretch.echoes
            if stretch.echoes and done and not stretch.texts:  # until the end, the text may be yet to come
                break
            if note.kind is Kind.PROMPT or stretch.texts:
                yield self._outline(note, stretch.texts, done or (bool(stretch.texts) and not self._marks_tasks()))
            stretch, done = Stretch(), True
        if (stretch.echoes and not stretch.texts) or (Kind.ALIEN in seen and seen <= {Kind.ALIEN, Kind.OTHER}):
            raise NotUnderstood(f"its transcript {self.source} holds records in a form that is not known")
        if stretch.texts:  # the beginning is lost
            yield self._outline(stretch.texts[-1], stretch.texts, done)

    def _marks_tasks(self) -> bool:
        """Earlier releases recorded neither the start of a task nor its end."""
        return any(note.kind is Kind.START for note in self.notes())

    def _outline(self, first: Note, texts: list[Note], done: bool) -> Outline:
        last = texts[0] if texts else first
        path, load = first.path if first.path is last.path else None, partial(self._turn, first, texts, done)
        return Outline(path, first.span.offset, last.span.offset + last.span.size, bool(texts), load)

    def _turn(self, first: Note, texts: list[Note], done: bool) -> Turn:
        prompt = records.prompt_of(self.body(first)) if first.kind is Kind.PROMPT else ""
        blocks = {}
        for note in reversed(texts):
            body = self.body(note)
            text = records.text_of(body)
            blocks[str(body.get("id") or note.id), text] = text  # one that is written again counts once
        return Turn(first.id, join_blocks([prompt]), join_blocks(blocks.values()), first.time, done)
