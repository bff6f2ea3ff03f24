"""What one line of a Gemini CLI session file means."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from lazy_llm.conversation.jsonl import Record, Span
from lazy_llm.conversation.turns import parse_time

INJECTED = (
    "<session_context>",
    "<hook_context>",
    "System: Potential loop detected.",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
CONTINUE = "Please continue."
PLACEHOLDER = "[The previous response was interrupted before it completed.]"
CANCELLED = "Request cancelled."
# Gemini CLI takes these out of a reply as it records it. A later patch may hold the reply as it was.
STRIPPED = re.compile("<!--|[\u200b-\u200f\ufeff]")


class Kind(Enum):
    PROMPT = auto()
    TEXT = auto()
    STEP = auto()  # tool traffic, and context that the program adds
    NOTICE = auto()
    CANCEL = auto()
    REOPEN = auto()  # written on resuming and on compressing
    REWIND = auto()
    PATCH = auto()
    HEADER = auto()
    ALIEN = auto()  # a message in a form that we do not know


class Note(NamedTuple):
    kind: Kind
    span: Span
    id: str = ""  # for a rewind, that of the first message undone
    time: float | None = None
    ends: bool = False
    streamed: bool = False  # straight from the model, and so no copy
    mark: int = 0  # the same for a prompt and its copies
    removed: frozenset[str] = frozenset()
    restored: Mapping[str, str] | None = None


def texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    if not isinstance(content, list):
        raise TypeError("content is neither text nor a list of parts")
    return [part["text"] for part in content if isinstance(part.get("text"), str) and not part.get("thought")]


def prompt(record: Record) -> str:
    """As it was typed: before a command was expanded, and without the files that `@` adds."""
    return next(iter(texts(record.get("displayContent") or record["content"])), "")


def _message(record: Record, span: Span) -> Note:
    note = Note(Kind.STEP, span, str(record["id"]), parse_time(record.get("timestamp")))
    if record["type"] in ("info", "warning", "error"):
        cancelled = record.get("content") == CANCELLED
        return note._replace(kind=Kind.CANCEL if cancelled else Kind.NOTICE, ends=record["type"] == "error")
    parts = texts(record["content"])
    if record["type"] == "gemini":
        text = "".join(parts)
        kind = Kind.TEXT if text.strip() and text != PLACEHOLDER else Kind.STEP
        return note._replace(kind=kind, ends=not record.get("toolCalls"), streamed="model" in record)
    if record["type"] != "user":
        return note._replace(kind=Kind.ALIEN)
    results = not isinstance(record["content"], str) and any("functionResponse" in p for p in record["content"])
    if results or not parts or parts[0].startswith(INJECTED) or (parts == [CONTINUE] and "displayContent" in record):
        return note
    return note._replace(kind=Kind.PROMPT, mark=hash(parts[0]))


def _patch(patch: Record, span: Span) -> Note:
    updates = ((update["id"], "".join(texts(update.get("content", "")))) for update in patch.get("updates", ()))
    restored = {name: text.strip() for name, text in updates if STRIPPED.search(text)}
    return Note(Kind.PATCH, span, removed=frozenset(patch.get("removeIds", ())), restored=restored)


def digest(record: Record, span: Span) -> Note | None:
    if "$set" in record:
        return Note(Kind.REOPEN, span) if "sessionId" in record["$set"] else None
    if "$rewindTo" in record:
        return Note(Kind.REWIND, span, str(record["$rewindTo"]))
    if "$patch" in record:
        return _patch(record["$patch"], span)
    if "sessionId" in record and "startTime" in record:
        return Note(Kind.HEADER, span)
    if not {"content", "message", "parts", "role"} & record.keys() and record.get("type") not in ("user", "gemini"):
        return None
    try:
        return _message(record, span)
    except (KeyError, TypeError, AttributeError):
        return Note(Kind.ALIEN, span)
