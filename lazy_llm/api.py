"""All that an adapter imports. agents/contract.py says what it must give."""

from typing import TYPE_CHECKING

from lazy_llm.agents import arguments, commands, cycling, screens
from lazy_llm.agents.commands import Command, built_in
from lazy_llm.agents.contract import (
    Action,
    Adapter,
    Commands,
    Console,
    Dialogs,
    Image,
    Images,
    Look,
    Mode,
    Modes,
    Resume,
    Seat,
    SendPlan,
    Setup,
    SinceEnter,
    Steering,
    expand,
    home,
    span,
)
from lazy_llm.agents.likeness import Likeness, drawn_for
from lazy_llm.agents.manifest import Manifest, ProcessRule, lazily
from lazy_llm.agents.menus import Focus, Menu
from lazy_llm.agents.observation import Context, Observation, Vitals
from lazy_llm.agents.recorded import Recorded
from lazy_llm.conversation import choosing, jsonl, markers, tools
from lazy_llm.conversation.choosing import Words
from lazy_llm.conversation.folding import Entry, Folded, Opening, Role
from lazy_llm.conversation.following import LazyTurn, Source
from lazy_llm.conversation.jsonl import Log, Record, Span
from lazy_llm.conversation.logged import Logged, Note, Part, with_older
from lazy_llm.conversation.sieve import Outline, Siftable
from lazy_llm.conversation.steps import (
    Cursor,
    Edit,
    End,
    Notice,
    NoticeKind,
    Outcome,
    Plan,
    Step,
    Text,
    Thinking,
    Todo,
    ToolCall,
    ToolResult,
)
from lazy_llm.conversation.steps import Prompt as PromptStep
from lazy_llm.conversation.turns import (
    Conversation,
    Fixed,
    NotUnderstood,
    Turn,
    Unrecorded,
    join_blocks,
    parse_time,
)
from lazy_llm.delivery.reasons import Reason, Why
from lazy_llm.delivery.shielding import shield, unshield
from lazy_llm.delivery.state import State
from lazy_llm.delivery.text import clean, drawn, essence, fills, recorded_in, squeeze
from lazy_llm.errors import LlmError, describe
from lazy_llm.lazy import exports
from lazy_llm.questions import envelope, form, tool_input
from lazy_llm.questions.request import (
    Answers,
    Choice,
    FileEdit,
    Item,
    Offer,
    Permission,
    Pick,
    Questions,
    Replacement,
    Reply,
    Request,
    ShellCommand,
    Verdict,
)
from lazy_llm.shapes import Shape
from lazy_llm.system import files, folders, formats, interpreter, shells, storage
from lazy_llm.system.files import modified, newest_first
from lazy_llm.system.formats import Table, dig
from lazy_llm.system.processes import Process
from lazy_llm.terminals import keys
from lazy_llm.terminals.base import Launch, Screen, Terminal, TerminalGone
from lazy_llm.terminals.cells import cells
from lazy_llm.values import frozen

if TYPE_CHECKING:
    from lazy_llm.delivery.outbox import Prompt
else:  # only a send needs it, and it brings in pydantic
    __getattr__ = exports(__name__, {"lazy_llm.delivery.outbox": "Prompt"})

__all__ = [
    "Action", "Adapter", "Answers", "Choice", "Command", "Commands", "Console", "Context",
    "Conversation", "Cursor", "Dialogs", "Edit", "End", "Entry", "FileEdit", "Fixed", "Focus",
    "Folded", "Image", "Images", "Item", "Launch", "LazyTurn", "Likeness", "LlmError", "Log",
    "Logged", "Look", "Manifest", "Menu", "Mode", "Modes", "NotUnderstood", "Note", "Notice",
    "NoticeKind", "Observation", "Offer", "Opening", "Outcome", "Outline", "Part", "Permission",
    "Pick", "Plan", "Process", "ProcessRule", "Prompt", "PromptStep", "Questions", "Reason",
    "Record", "Recorded", "Replacement", "Reply", "Request", "Resume", "Role", "Screen", "Seat",
    "SendPlan", "Setup", "Shape", "ShellCommand", "Siftable", "SinceEnter", "Source", "Span",
    "State", "Steering", "Step", "Table", "Terminal", "TerminalGone", "Text", "Thinking", "Todo",
    "ToolCall", "ToolResult", "Turn", "Unrecorded", "Verdict", "Vitals", "Why", "Words",
    "arguments", "built_in", "cells", "choosing", "clean", "commands", "cycling", "describe", "dig",
    "drawn", "drawn_for", "envelope", "essence", "expand", "files", "fills", "folders", "form",
    "formats", "frozen", "home", "interpreter", "join_blocks", "jsonl", "keys", "lazily", "markers",
    "modified", "newest_first", "parse_time", "recorded_in", "screens", "shells", "shield",
    "span", "squeeze", "storage", "tool_input", "tools", "unshield", "with_older",
]  # fmt: skip
