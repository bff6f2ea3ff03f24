"""What happens in a turn, in the same form for every agent."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import field
from enum import Enum
from typing import Any

from lazy_llm.values import frozen


class Outcome(Enum):
    DONE = "done"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


class NoticeKind(Enum):
    ERROR = "error"
    COMPACTION = "compaction"
    INFO = "info"


@frozen
class Prompt:
    """Each turn's first step. Its text is empty where the model began unasked."""

    turn: str  # as in every step, the id of its Turn
    text: str
    time: float | None = None


@frozen
class Text:
    turn: str
    text: str


@frozen
class Thinking:
    turn: str
    text: str


@frozen
class ToolCall:
    turn: str
    call: str  # its id, which its result and its edits have too
    tool: str  # as the agent names it
    subject: str  # its command, file or the like, where it has one
    input: Mapping[str, Any]


@frozen
class ToolResult:
    turn: str
    call: str
    # False too for a refused call, and a command whose status is not 0. None where that is unknown.
    ok: bool | None
    output: str


@frozen
class Edit:
    """A change that was made to a file: a passage replaced, the whole text written, or a patch."""

    turn: str
    call: str  # empty where the record does not tie it to a call
    path: str  # absolute, or from the agent's folder
    old: str | None = None
    new: str | None = None  # alone it is the whole file, and `old` alone is a file deleted
    patch: str | None = None  # a unified diff, perhaps without its header


@frozen
class Todo:
    text: str
    status: str  # as a rule "pending", "in_progress" or "completed"


@frozen
class Plan:
    """A whole to-do list, which replaces the one before, or a plan in Markdown."""

    turn: str
    items: tuple[Todo, ...] = ()
    text: str = ""


@frozen
class Notice:
    turn: str
    kind: NoticeKind
    text: str = ""


@frozen
class End:
    turn: str
    outcome: Outcome = Outcome.DONE


Step = Prompt | Text | Thinking | ToolCall | ToolResult | Edit | Plan | Notice | End
Name = tuple[Hashable, str, int]  # of a step: its record's key, its sort, and which of that sort


@frozen
class Cursor:
    """How far a reader has come. Only `Conversation.follow` looks inside, and it changes none."""

    turns: tuple[str, ...] = ()  # the latest ids, newest first; the other fields are of that turn
    time: float | None = None
    versions: Mapping[Hashable, object] = field(default_factory=dict)  # of its records, by key
    given: Mapping[Name, str] = field(default_factory=dict)  # its steps, with their text
    ended: bool = False
