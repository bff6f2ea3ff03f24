"""Claude Code's transcript: a tree of records, of which one branch is the conversation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lazy_llm.conversation.jsonl import Log, Record, Span
from lazy_llm.conversation.sieve import Outline, Siftable
from lazy_llm.conversation.turns import NotUnderstood, Turn, join_blocks, parse_time

PASTE = re.compile(r'(?:\A\n\n)?<pasted_content id="(\w+)">\n(.*?)\n</pasted_content id="\1">\n?', re.DOTALL)
COMMAND = re.compile(r"<command-name>(.*?)</command-name>(?:.*?<command-args>(.*)</command-args>)?", re.DOTALL)
NOT_A_PROMPT = ("<local-command-", "<bash-", "<task-notification>", "[Request interrupted")
SUSPECT_BYTES = 256 * 1024  # no transcript grows this large without a record that we know


class Kind(Enum):
    PROMPT = auto()
    COMMAND = auto()  # a prompt only if the model went on to answer it
    TEXT = auto()
    STEP = auto()  # tool traffic and thinking
    OTHER = auto()
    ALIEN = auto()  # a message in a form that we do not know


IN_TURN = (Kind.TEXT, Kind.STEP)


class Note(NamedTuple):
    """One is kept for every record, so it is flat and holds hashes of the ids."""

    kind: Kind
    key: int
    parent: int | None
    offset: int
    size: int
    ends: bool = False

    @property
    def span(self) -> Span:
        return Span(self.offset, self.size)


def _texts(content: Any) -> list[str]:
    return [content] if isinstance(content, str) else [b["text"] for b in content if b["type"] == "text"]


def _user(record: Record) -> tuple[Kind, bool]:
    content = record["message"]["content"]
    if not isinstance(content, str):
        for block in content:
            if block["type"] == "tool_result":
                return Kind.STEP, False
        content = "".join(_texts(content))
    text, origin = content, (record.get("origin") or {}).get("kind")
    if record.get("isMeta") or record.get("isCompactSummary"):
        return Kind.OTHER, False
    if text.startswith("<command-") and COMMAND.search(text):
        return Kind.OTHER if record.get("rowSource") == "local" else Kind.COMMAND, False
    if origin == "human" or (origin is None and not text.startswith(NOT_A_PROMPT)):
        return Kind.PROMPT, False
    return Kind.OTHER, text.startswith("[Request interrupted")


def _classify(record: Record) -> tuple[Kind, bool]:
    """The record's kind, and whether the turn ends with it."""
    if record["type"] == "user":
        return _user(record)
    if record["type"] == "assistant":
        message = record["message"]
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return Kind.OTHER, True
        has_text = any(map(str.strip, _texts(message["content"])))
        ends = bool(record.get("isAbortedMidStream")) or (has_text and message.get("stop_reason") == "end_turn")
        return Kind.TEXT if has_text else Kind.STEP, ends
    attachment = record.get("attachment") or {}
    if attachment.get("type") == "queued_command" and (attachment.get("origin") or {}).get("kind") == "human":
        return Kind.PROMPT, False
    known = "message" not in record or record["type"] in ("system", "attachment", "progress")
    return Kind.OTHER if known else Kind.ALIEN, record.get("subtype") == "turn_duration"


def _digest(record: Record, span: Span) -> Note | None:
    if record.get("isSidechain"):
        return None
    if "uuid" not in record:
        return Note(Kind.ALIEN, 0, None, *span) if record.get("type") in ("user", "assistant") else None
    try:
        kind, ends = _classify(record)
    except (KeyError, TypeError, AttributeError):
        kind, ends = Kind.ALIEN, False
    parent = record.get("parentUuid") or record.get("logicalParentUuid")
    return Note(kind, hash(str(record["uuid"])), hash(str(parent)) if parent else None, *span, ends)


class Transcript(Siftable):
    def __init__(self, path: Path) -> None:
        self.id, self.source = path.stem, path
        self._log = Log(path, _digest)

    def _branch(self) -> Iterator[Note]:
        """The live branch, newest first. A rewind shows only with the next prompt: until then nothing is written.

        Parallel tool calls fork the tree without killing anything, so within a turn file order rules.
        Where a parent is missing, its line was damaged, and file order is the best that is left.
        """
        wanted: int | None = None
        skipped: list[Note] = []
        for note in self._log.newest_first():
            if wanted in (None, note.key):
                yield note
                in_turn = note.kind in IN_TURN
                if note.parent is None and not in_turn:
                    return
                wanted, skipped = None if in_turn else note.parent, []
            else:
                skipped.append(note)
        yield from skipped

    def outlines(self) -> Iterator[Outline]:
        texts: list[Note] = []  # from the last to the first
        done: bool | None = None  # settled by the turn's last record that tells
        alien, empty = False, True
        for note in self._branch():
            empty, alien = False, alien or note.kind is Kind.ALIEN
            if done is None and (note.ends or note.kind in IN_TURN):
                done = note.ends
            if note.kind is Kind.TEXT:
                texts.append(note)
            elif note.kind is Kind.PROMPT or (note.kind is Kind.COMMAND and done is not None):
                if alien and not texts:
                    break
                yield self._outline(note, texts, bool(done))
                texts, done, alien = [], True, False
        if alien or (empty and self._log.unread() > SUSPECT_BYTES):
            raise NotUnderstood(f"its transcript {self.source} holds records in a form that is not known")
        if texts:  # a transcript that starts from a summary, or whose beginning is lost
            yield self._outline(None, texts, bool(done))

    def _outline(self, prompt: Note | None, texts: list[Note], done: bool) -> Outline:
        first = prompt or texts[-1]
        last, load = texts[0] if texts else first, partial(self._turn, prompt, texts, done)
        return Outline(self._log.path, first.offset, last.offset + last.size, bool(texts), load)

    def _response(self, texts: list[Note]) -> str:
        return join_blocks(t for n in reversed(texts) for t in _texts(self._log.load(n.span)["message"]["content"]))

    def _turn(self, note: Note | None, texts: list[Note], done: bool) -> Turn:
        if note is None:
            return Turn(f"{self.id}-start", "", self._response(texts), None, done)
        record = self._log.load(note.span)
        content = record["message"]["content"] if "message" in record else record["attachment"].get("prompt", "")
        prompt = PASTE.sub(r"\2", join_blocks(_texts(content)))
        if note.kind is Kind.COMMAND and (command := COMMAND.search(prompt)):
            prompt = f"{command[1]} {command[2] or ''}".strip()
        return Turn(str(record["uuid"]), prompt, self._response(texts), parse_time(record.get("timestamp")), done)
