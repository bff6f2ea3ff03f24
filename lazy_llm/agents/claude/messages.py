"""What a record in Claude Code's transcript is. Much that it records as the user's is its own."""

from __future__ import annotations

import re
from enum import IntEnum, auto
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

from lazy_llm.api import Outcome, Record, Span, dig, join_blocks

PASTE = re.compile(
    r'(?:\A\n\n)?<pasted_content id="(\w+)">\n(.*?)\n</pasted_content id="\1">\n?', re.DOTALL
)
COMMAND = re.compile(
    r"<command-name>(.*?)</command-name>(?:.*?<command-args>(.*)</command-args>)?", re.DOTALL
)
# Added before or after the user's words.
CONTEXT_TAG = (
    r"ide_\w+|system-reminder|[a-z-]+-hook"
    r"|terminal(?= name=)|browser(?= tabGroupId=)|browser_instruction"
)
CONTEXT = re.compile(rf"<({CONTEXT_TAG})(?: [^<>\n]*)?>")
IMAGE_NOTE = re.compile(r"\[(?:Image:? source|Image: original|Document source)\b[^\n]*\]")
# Older releases record no origin, so these go by how the text begins.
EVENT = re.compile(
    r"<(?:(?:task|bash|agent)-notification|(?:teammate|agent|cross-session)-message"
    r"|background-task-output|scheduled-task|ci-monitor-event|mcp-(?:resource|polling)-update"
    r"|tick|channel(?= source=))[ >]"
    r"|(?:Another Claude|A peer) session sent a message"
)
ASIDE = re.compile(
    r"<(?:bash-(?:input|stdout|stderr|exit-code)|local-command-caveat|command-(?:message|contents)"
    r"|user-memory-input|background-task-input|fork-boilerplate|mcp-resource)[ >]"
    r"|Caveat: The messages below were generated|\w+ hook feedback:|Operation stopped by hook"
    r"|Unknown (?:slash command|skill): \S+\Z"
)
OUTPUT = ("<local-command-stdout>", "<local-command-stderr>")
SUMMARY = "This session is being continued from a previous conversation"
INTERRUPT = re.compile(r"\[Request interrupted[^\]\n]*\]\s*")
NOTICES = ("informational", "away_summary", "model_fallback")
GOES_ON = ("tool_use", "max_tokens", "pause_turn")
SHELL_LINE = re.compile(r"<bash-input>(.*)</bash-input>", re.DOTALL)
SAYS_NOTHING = re.compile(r"<(local-command-std\w+)>\s*(\(no content\))?</\1>\s*")


class Kind(IntEnum):  # which hashes much faster than an Enum
    PROMPT = auto()
    COMMAND = auto()  # a prompt only if the model went on to answer it
    LOCAL = auto()  # a command that the program ran by itself
    OUTPUT = auto()  # of such a command
    EVENT = auto()  # from a background task, another agent or a timer, between turns
    ASIDE = auto()  # anything else that the model is told, which may come in mid-turn
    TEXT = auto()
    STEP = auto()  # tool traffic and thinking
    END = auto()  # the mark after a turn
    # Progress, hooks' reports and compaction, whose parent may be any record or none.
    TRACE = auto()
    OTHER = auto()
    ALIEN = auto()  # a message in a form that we do not know


class Stop(IntEnum):
    NO = auto()
    PERHAPS = auto()  # text with no reason to go on: older releases record no more than that
    YES = auto()
    INTERRUPTED = auto()
    FAILED = auto()


class Tag(IntEnum):
    """What a record adds to the steps, apart from its part in a turn."""

    COMMAND = auto()  # or a shell line
    OUTPUT = auto()  # of one
    NOTICE = auto()
    NEWS = auto()  # of background work
    COMPACTION = auto()
    TASKS = auto()  # the task list, or a change to it
    STEERED = auto()  # a prompt that was sent in mid-turn


# Nearly every record meets these, and an enum's members are slow to look up.
PROMPT, TEXT, STEP, END = Kind.PROMPT, Kind.TEXT, Kind.STEP, Kind.END
NO, YES = Stop.NO, Stop.YES
UNTAGGED = (Kind.TEXT, Kind.END, Kind.ALIEN)
OUTCOMES = {
    Stop.YES: Outcome.DONE,
    Stop.INTERRUPTED: Outcome.INTERRUPTED,
    Stop.FAILED: Outcome.FAILED,
}


class Note(NamedTuple):
    """One is kept for every record, so it is flat and holds hashes of the ids."""

    kind: Kind
    key: int
    parent: int | None
    offset: int
    size: int
    stop: Stop = Stop.NO  # whether the turn ends with it
    message: int | None = None  # shared by the blocks of one reply
    tag: Tag | None = None

    @property
    def span(self) -> Span:
        return Span(self.offset, self.size)


_type = itemgetter("type")
_note = partial(tuple.__new__, Note)  # at half the cost of its constructor


def texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in content if block["type"] == "text"]


def _holds(content: Any, kind: str) -> bool:
    return not isinstance(content, str) and kind in list(map(_type, content))


def _without_context(text: str) -> str:
    """Only whole elements at either end go: one among the user's words is theirs."""
    if "</" not in text:
        return "" if IMAGE_NOTE.fullmatch(text) else text
    while (opening := CONTEXT.match(text.lstrip())) and f"</{opening[1]}" in text:
        text = text.partition(f"</{opening[1]}")[2].partition(">")[2].lstrip()
    while closing := re.search(r"</([\w-]+)[^<>]*>\s*\Z", text[-200:]):
        start = text.rfind(f"\n<{closing[1]}")
        if start < 0 or not CONTEXT.match(text, start + 1):
            break
        text = text[:start].rstrip()
    return text


def _words(fields: Record, content: Any) -> list[str]:
    if isinstance(content, str) and fields.get("promptSource") in ("typed", "queued"):
        return [content]
    return [text for text in map(_without_context, texts(content)) if text.strip()]


def _input(fields: Record, content: Any) -> Kind:
    """`fields` are those of a user record, or of a message that was queued into a turn."""
    origin = (fields.get("origin") or {}).get("kind")
    if origin not in (None, "human", "unclassified") or fields.get("planContent"):
        return Kind.EVENT
    if fields.get("isCompactSummary"):
        return Kind.TRACE
    if fields.get("isMeta") or fields.get("promptSource") == "system":
        return Kind.ASIDE
    if origin == "human" and fields.get("promptSource") == "typed":
        return PROMPT  # whatever it looks like
    text = "".join(_words(fields, content)).lstrip()
    if text.startswith("<command-") and (command := COMMAND.search(text)):
        if not command[1].startswith("/") and "skill is " in text:
            return Kind.ASIDE  # the model has called for it
        return Kind.LOCAL if fields.get("rowSource") == "local" else Kind.COMMAND
    if origin == "human":
        return PROMPT
    if text.startswith(OUTPUT):
        return Kind.OUTPUT
    if text.startswith(SUMMARY):
        return Kind.TRACE
    if INTERRUPT.fullmatch(text):
        return END
    if EVENT.match(text):
        return Kind.EVENT
    only_context = not text and any(texts(content)) and not _holds(content, "image")
    if only_context or ASIDE.match(text) or fields.get("rowSource") in ("local", "harness"):
        return Kind.ASIDE
    return PROMPT


def _assistant(record: Record) -> tuple[Kind, Stop]:
    message = record["message"]
    if record.get("isApiErrorMessage"):
        return STEP, Stop.FAILED
    if message.get("model") == "<synthetic>":
        return END, YES
    content, reason = message["content"], message.get("stop_reason")
    kind = TEXT if any(map(str.strip, texts(content))) else STEP
    if record.get("isAbortedMidStream"):
        return kind, Stop.INTERRUPTED
    if kind is TEXT and reason == "end_turn":
        return kind, YES
    goes_on = kind is STEP or reason in GOES_ON or _holds(content, "tool_use")
    return kind, NO if goes_on else Stop.PERHAPS


def _kind(record: Record) -> Kind:
    name, subtype = record["type"], record.get("subtype")
    if name == "user":
        content = record["message"]["content"]
        return STEP if _holds(content, "tool_result") else _input(record, content)
    attachment = record.get("attachment") or {}
    if attachment.get("type") == "queued_command":
        typed = attachment.get("commandMode") in (None, "prompt")
        if typed and _input(attachment, attachment.get("prompt", "")) is PROMPT:
            return PROMPT
        return Kind.ASIDE
    if subtype == "turn_duration":
        return END
    if subtype == "local_command":
        return Kind.OUTPUT
    if name == "progress" or subtype in ("stop_hook_summary", "api_error", "compact_boundary"):
        return Kind.TRACE
    return Kind.OTHER if "message" not in record or name in ("system", "attachment") else Kind.ALIEN


def raw(record: Record) -> str:
    """The text of a user's, a system or a queued message, with whatever wraps it."""
    content = (
        dig(record, "message", "content")
        or dig(record, "attachment", "prompt")
        or record.get("content")
    )
    return "\n".join(texts(content or ""))


def _about_tasks(record: Record) -> bool:
    if record["type"] == "assistant":
        return str(record["message"]["content"][-1].get("name")) == "TaskUpdate"
    match record.get("toolUseResult"):
        case {"task": {"subject": _}} | {"taskId": _, "updatedFields": _} | {"tasks": list()}:
            return True
    return False


def _tag(record: Record, kind: Kind) -> Tag | None:
    if kind is STEP:
        return Tag.TASKS if _about_tasks(record) else None
    if kind is PROMPT:
        waited = "attachment" in record or record.get("promptSource") == "queued"
        return Tag.STEERED if waited else None
    if kind is Kind.TRACE:
        return Tag.COMPACTION if record.get("subtype") == "compact_boundary" else None
    if kind is Kind.OTHER:
        if record.get("subtype") in NOTICES and record.get("content"):
            return Tag.NOTICE
        return Tag.TASKS if dig(record, "attachment", "type") == "task_reminder" else None
    text = raw(record).lstrip()
    if kind in (Kind.COMMAND, Kind.LOCAL) or text.startswith(("<command-name>", "<bash-input>")):
        return Tag.COMMAND
    if kind is Kind.OUTPUT or text.startswith("<bash-stdout>"):
        return None if SAYS_NOTHING.fullmatch(text) else Tag.OUTPUT
    return Tag.NEWS if text.startswith("<task-notification>") else None


def digest(record: Record, span: Span) -> Note | None:
    if record.get("isSidechain"):
        return None
    if "uuid" not in record:
        is_message = record.get("type") in ("user", "assistant")
        return Note(Kind.ALIEN, span.offset, None, *span) if is_message else None
    message = None
    try:
        if record["type"] == "assistant":
            kind, stop = _assistant(record)
            message = hash(str(name)) if (name := record["message"].get("id")) else None
        else:
            kind, stop = _kind(record), NO
            if kind is END:
                stop = Stop.INTERRUPTED if record["type"] == "user" else YES
    except (KeyError, TypeError, AttributeError):
        kind, stop = Kind.ALIEN, NO
    try:
        tag = None if kind in UNTAGGED else _tag(record, kind)
    except (KeyError, IndexError, TypeError, AttributeError):
        tag = None
    parent = record.get("parentUuid") or record.get("logicalParentUuid")
    key = hash(str(record["uuid"]))
    return _note((kind, key, hash(str(parent)) if parent else None, *span, stop, message, tag))


def command_line(record: Record) -> str:
    """As it was typed."""
    text = raw(record)
    if line := SHELL_LINE.match(text):
        return f"!{line[1]}"
    return f"{command[1]} {command[2] or ''}".strip() if (command := COMMAND.search(text)) else ""


def prompt(record: Record, kind: Kind) -> str:
    """What the user wrote, which is nothing where the turn began some other way."""
    if kind not in (Kind.PROMPT, Kind.COMMAND, Kind.LOCAL):
        return ""
    if record["type"] == "user":
        words = _words(record, record["message"]["content"])
    else:
        content = record["attachment"].get("prompt", "")
        words = [content] if isinstance(content, str) else _words({}, content)
    text = PASTE.sub(r"\2", join_blocks(words))
    if kind is not Kind.PROMPT and (command := COMMAND.search(text)):
        return f"{command[1]} {command[2] or ''}".strip()
    return text
