"""Codex's transcript, which it calls a rollout: tasks, each with its prompts, messages and tool calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from lazy_llm.conversation import jsonl
from lazy_llm.conversation.jsonl import Log, Record, Span
from lazy_llm.conversation.sieve import Outline, Siftable
from lazy_llm.conversation.turns import NotUnderstood, Turn, join_blocks, parse_time

MAX_HEADER_BYTES = 1024 * 1024
ID_LENGTH = 36


class Kind(Enum):
    START = auto()
    END = auto()
    PROMPT = auto()
    TEXT = auto()
    ECHO = auto()  # the model's text once more, as the API gave it: alone, it shows that the format has changed
    SUMMARY = auto()  # a compaction, whose text has only an echo
    ASK = auto()  # questions that the model does not wait for
    CALL = auto()
    RESULT = auto()
    OTHER = auto()
    ALIEN = auto()


RECORDS = {"session_meta": Kind.OTHER, "compacted": Kind.SUMMARY}
EVENTS = {
    "task_started": Kind.START,
    "task_complete": Kind.END,
    "turn_aborted": Kind.END,
    "user_message": Kind.PROMPT,  # these two are in conversations that earlier releases began
    "agent_message": Kind.TEXT,
}
ITEMS = {
    "UserMessage": Kind.PROMPT,
    "AgentMessage": Kind.TEXT,
    "Plan": Kind.TEXT,
    "CommandExecution": Kind.RESULT,
    "FileChange": Kind.RESULT,
}
TRAFFIC = {
    "function_call": Kind.CALL,
    "custom_tool_call": Kind.CALL,
    "function_call_output": Kind.RESULT,
    "custom_tool_call_output": Kind.RESULT,
}


class Note(NamedTuple):
    kind: Kind
    path: Path
    span: Span
    time: float | None

    @property
    def id(self) -> str:
        return f"{self.path.stem[-ID_LENGTH:]}-{self.span.offset}"


def text_of(body: Record) -> str:
    if "content" not in body:
        return str(body["text"] if "text" in body else body["message"])
    return "".join(part["text"] for part in body["content"] if part["type"].lower().endswith("text"))


def _classify(record: Record) -> Kind | None:
    payload = record["payload"]
    if record["type"] == "response_item":
        spoken = payload.get("role") == "assistant" and text_of(payload).strip()
        return Kind.ECHO if spoken else TRAFFIC.get(payload["type"])
    if record["type"] != "event_msg":
        return RECORDS.get(record["type"], Kind.ALIEN)
    body = payload.get("item", payload)
    kind = (ITEMS if payload["type"] == "item_completed" else EVENTS).get(body["type"])
    if body.get("questions") and kind is Kind.TEXT:
        return Kind.ASK
    has_text = kind in (Kind.TEXT, Kind.PROMPT) and text_of(body).strip()
    return None if kind is Kind.TEXT and not has_text else kind


class Rollout(Siftable):
    """A fork or a rewind begins a new file that builds on part of another, which `find` finds by its id."""

    source: Path

    def __init__(self, path: Path, find: Callable[[str], Path | None]) -> None:
        self.source, self._find = path, find
        self.id = path.stem.partition("_")[0][-ID_LENGTH:]
        self._log = Log(path, self._digest)
        self._header: Record = {}

    def _digest(self, record: Record, span: Span) -> Note | None:
        try:
            kind = _classify(record)
        except (KeyError, TypeError, AttributeError):
            kind = Kind.ALIEN
        return kind and Note(kind, self.source, span, parse_time(record.get("timestamp")))

    def header(self) -> Record:
        """Empty until the first line is whole."""
        if not self._header:
            try:
                with open(self.source, "rb") as file:
                    record = jsonl.decode(file.readline(MAX_HEADER_BYTES)) or {}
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
            raise NotUnderstood(f"the earlier part of its transcript {self.source} cannot be found")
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
        payload: Record = self._log.load(note.span)["payload"]
        return payload.get("item") or payload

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

    def outlines(self) -> Iterator[Outline]:
        texts: list[Note] = []
        seen: set[Kind] = set()
        done = echoed = compacted = False
        for note in self.notes():
            seen.add(note.kind)
            done, compacted = done or note.kind is Kind.END, compacted or note.kind is Kind.SUMMARY
            echoed = not compacted and (echoed or note.kind is Kind.ECHO)
            if note.kind is Kind.TEXT:
                texts.append(note)
            elif note.kind in (Kind.PROMPT, Kind.START):
                if echoed and done and not texts:  # until the end, the text itself may be yet to come
                    break
                if note.kind is Kind.PROMPT or texts:  # a review or a goal's next step has no prompt
                    yield self._outline(note, texts, done)
                texts, done, echoed, compacted = [], True, False, False
        if (echoed and not texts) or (Kind.ALIEN in seen and seen <= {Kind.ALIEN, Kind.OTHER}):
            raise NotUnderstood(f"its transcript {self.source} holds records in a form that is not known")
        if texts:  # the beginning is lost
            yield self._outline(texts[-1], texts, done)

    def _outline(self, first: Note, texts: list[Note], done: bool) -> Outline:
        last = texts[0] if texts else first
        path, load = first.path if first.path is last.path else None, partial(self._turn, first, texts, done)
        return Outline(path, first.span.offset, last.span.offset + last.span.size, bool(texts), load)

    def _turn(self, first: Note, texts: list[Note], done: bool) -> Turn:
        prompt = join_blocks([text_of(self.body(first))]) if first.kind is Kind.PROMPT else ""
        return Turn(first.id, prompt, join_blocks(text_of(self.body(n)) for n in reversed(texts)), first.time, done)
