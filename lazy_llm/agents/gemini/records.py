"""What one record of a Gemini CLI session file means."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import IntEnum, auto
from typing import Any, NamedTuple

from lazy_llm.api import Record, Span, dig, parse_time

SHELL_LINE = "I ran the following shell command:\n```sh\n"
# The starts of what the program writes in the user's name. The model does not answer these.
CONTEXT = (
    "<session_context>",
    "<hook_context>",
    "<state_snapshot>",
    "### [System Note: Conversation History Truncated]",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    SHELL_LINE,
    "User has manually exited Plan Mode. Switching to",
)
# These keep a turn going.
NUDGES = (
    "System: Potential loop detected.",
    "System: Please continue.",
    "[System: You ",
    "[Function Response: ",
)
CONTINUE = "Please continue."
# It answers these as it would a prompt. A background task's end comes as a steering update too.
STEERING = re.compile(r"User steering update:\n<user_input>\n(.*)\n</user_input>\n", re.DOTALL)
TASK_ENDS = ("<output>", "[Background command", "Background execution update:\n")
# What the program writes in the model's name.
PLACEHOLDERS = (
    "[The previous response was interrupted before it completed.]",
    "[Tool execution completed.]",
)
THANKS = ("Got it. Thanks for the context!", "Got it. Thanks for the additional context!")
CANCELLED = ("Request cancelled.", "User cancelled the request.")
FILES_START = "\n--- Content from referenced files ---"
# Gemini CLI takes these out of a reply as it records it. A later patch may hold the original.
STRIPPED = re.compile("<!--|[\u200b-\u200f\ufeff]")


class Kind(IntEnum):  # which hashes much faster than an Enum
    PROMPT = auto()
    CUE = auto()  # begins a turn that the user did not ask for
    TEXT = auto()
    STEP = auto()  # tool traffic and nudges
    CONTEXT = auto()  # added by the program, and part of no turn
    THANKS = auto()  # the program's own reply to a summary
    NOTICE = auto()
    CANCEL = auto()
    END = auto()  # stands for a turn's end, and is no record
    REOPEN = auto()  # written on resuming and on compressing
    REWIND = auto()
    PATCH = auto()
    SNAPSHOT = auto()  # all the messages in one record, as older releases wrote them
    HEADER = auto()
    ALIEN = auto()  # a message in a form that we do not know


OPENERS = (Kind.PROMPT, Kind.CUE)
TURN_PARTS = (*OPENERS, Kind.TEXT, Kind.STEP)
MESSAGES = (*TURN_PARTS, Kind.CONTEXT, Kind.THANKS)


class Note(NamedTuple):
    kind: Kind
    span: Span
    id: str = ""  # for a rewind, that of the first message undone
    time: float | None = None
    ends: bool = False
    streamed: bool = False  # straight from the model, and so no copy
    joins: bool = False  # a prompt that went to the model with a tool's result
    ran: bool = False  # context that tells of a line run in shell mode
    model: str | None = None
    tokens: int | None = None  # in the context, with this message
    mark: int = 0  # the same for a prompt and its copies
    removed: frozenset[str] = frozenset()
    restored: Mapping[str, str] | None = None
    messages: tuple[Any, ...] = ()  # a snapshot's notes, oldest first
    place: int | None = None  # among the messages of a snapshot

    @property
    def key(self) -> str | Span:
        return self.span if self.kind in (Kind.REWIND, Kind.END) else self.id


def texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    if not isinstance(content, list):
        raise TypeError("content is neither text nor a list of parts")
    parts = ({"text": part} if isinstance(part, str) else part for part in content)
    return [
        part["text"]
        for part in parts
        if isinstance(part.get("text"), str) and not part.get("thought")
    ]


def prompt(record: Record) -> str:
    """As it was typed: before a command was expanded, and without the files that `@` adds."""
    text = next(iter(texts(record.get("displayContent") or record["content"])), "")
    steering = STEERING.match(text)
    return steering[1] if steering else text.partition(FILES_START)[0]


def embedded(record: Record) -> Any:
    """The messages of a snapshot."""
    return record.get("$set", record).get("messages")


def _is_hook_feedback(record: Record, parts: list[str]) -> bool:
    """A hook that rejects a reply sends its reason, under the display text of the turn's prompt."""
    typed = prompt(record).strip()
    expanded = typed.startswith("/") or len(parts) > 1 or ("@" in typed and "@" in parts[0])
    return bool(record.get("displayContent")) and not expanded and typed not in parts[0]


def _has_results(content: Any) -> bool:
    return isinstance(content, list) and any(
        isinstance(part, dict) and "functionResponse" in part for part in content
    )


def _results_kind(parts: list[str]) -> Kind:
    """A steering hint goes along with the next results."""
    steering = STEERING.match(parts[0]) if parts else None
    return Kind.PROMPT if steering and not steering[1].startswith(TASK_ENDS) else Kind.STEP


def _user_kind(record: Record, parts: list[str]) -> Kind:
    if (
        not parts
        or parts[0].startswith(NUDGES)
        or (parts == [CONTINUE] and "displayContent" in record)
    ):
        return Kind.STEP
    if parts[0].startswith(CONTEXT):
        return Kind.CONTEXT
    steering = STEERING.match(parts[0])
    task_ended = (
        steering[1].startswith(TASK_ENDS) if steering else parts[0].startswith(TASK_ENDS[-1])
    )
    return Kind.CUE if task_ended or _is_hook_feedback(record, parts) else Kind.PROMPT


def _model_kind(text: str, streamed: bool) -> Kind:
    if not text.strip() or text in PLACEHOLDERS:
        return Kind.STEP
    return Kind.THANKS if text in THANKS and not streamed else Kind.TEXT


def _known_message(record: Record, span: Span) -> Note:
    note = Note(Kind.ALIEN, span, str(record["id"]), parse_time(record.get("timestamp")))
    if record["type"] in ("info", "warning", "error"):
        cancelled = record.get("content") in CANCELLED
        return note._replace(
            kind=Kind.CANCEL if cancelled else Kind.NOTICE, ends=record["type"] == "error"
        )
    parts = texts(record["content"])
    if record["type"] == "gemini":
        streamed = "model" in record
        kind = _model_kind("".join(parts), streamed)
        model, tokens = record.get("model"), dig(record, "tokens", "total")
        return note._replace(
            kind=kind,
            ends=not record.get("toolCalls"),
            streamed=streamed,
            model=model if isinstance(model, str) else None,
            tokens=tokens if isinstance(tokens, int) else None,
        )
    if record["type"] == "user":
        joins = _has_results(record["content"])
        kind = _results_kind(parts) if joins else _user_kind(record, parts)
        ran = kind is Kind.CONTEXT and parts[0].startswith(SHELL_LINE)
        return note._replace(kind=kind, joins=joins, ran=ran, mark=hash(tuple(parts[:1])))
    return note


def _message(record: Any, span: Span) -> Note:
    try:
        return _known_message(record, span)
    except (KeyError, TypeError, AttributeError):
        return Note(Kind.ALIEN, span)


def _patch(patch: Record, span: Span) -> Note:
    changes = [*patch.get("updates", ()), *([patch] if "id" in patch else [])]
    updates = ((change["id"], "".join(texts(change.get("content", "")))) for change in changes)
    restored = {name: text.strip() for name, text in updates if STRIPPED.search(text)}
    return Note(Kind.PATCH, span, removed=frozenset(patch.get("removeIds", ())), restored=restored)


def snapshot(messages: list[Any], span: Span) -> Note:
    notes = (_message(message, span)._replace(place=at) for at, message in enumerate(messages))
    return Note(Kind.SNAPSHOT, span, messages=tuple(notes))


def digest(record: Record, span: Span) -> Note | None:
    if ("$set" in record or "sessionId" in record) and isinstance(
        messages := embedded(record), list
    ):
        return snapshot(messages, span)
    if "$set" in record:
        return Note(Kind.REOPEN, span) if "sessionId" in record["$set"] else None
    if "$rewindTo" in record:
        return Note(Kind.REWIND, span, str(record["$rewindTo"]))
    if "$patch" in record:
        return _patch(record["$patch"], span)
    if "sessionId" in record and "startTime" in record:
        return Note(Kind.HEADER, span)
    if not {"content", "message", "parts", "role"} & record.keys() and record.get("type") not in (
        "user",
        "gemini",
    ):
        return None
    return _message(record, span)
