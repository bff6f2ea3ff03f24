"""What a tool gave the model, without the envelope that only the model needs."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from lazy_llm.api import Record

# An output has no status, only a head of lines that the model reads.
HEAD = re.compile(
    r"(?=Script |Chunk ID: |Exit code: |Wall time:? |Process )(?:.*\n){1,6}?Output:(?:\n|\Z)"
)
ABORTED = re.compile(r"(?:Wall time:.*\n)?aborted by user.*\s*")
FAILURE = re.compile(
    r"Script (failed|terminated)|Tool call blocked|apply_patch verification failed|unsupported "
    r"|failed to parse function arguments|\w+ failed\b|[\w ]{0,30}rejected\b"
)
STATUS = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
RUNNING = re.compile(r"^(?:Script|Process) running with (cell|session) ID (\S+)", re.MULTILINE)


class Output(NamedTuple):
    text: str
    ok: bool = True
    exited: bool = False  # a command has, with a status
    session: str = ""  # by which the model can poll a command that goes on
    cell: str = ""  # the same for a script


ABORT = Output("aborted by user", ok=False)


def fields(text: str) -> Record:
    """A JSON object, or else the text as the only field."""
    value: Any = text
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
    return value if isinstance(value, dict) else {"input": value}


def texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [str(part["text"]) if "text" in part else f"[{part['type']}]" for part in content]


def _part(text: str) -> Output:
    """A script prints a tool's return value as JSON."""
    report: Record = fields(text) if text.startswith("{") else {"input": text}
    if "output" not in report:
        return Output(text.removeprefix("Script error:\n") if report else "")
    status = report.get("metadata", report).get("exit_code")
    session = "" if status is not None else str(report.get("session_id") or "")
    return Output(str(report["output"]), not status, status is not None, session)


def read(output: Any) -> tuple[Output, list[Output]]:
    """As a whole, and each thing that a script printed."""
    first, *rest = texts(output) or [""]
    if ABORTED.fullmatch(first):
        return ABORT, []
    head = match[0] if (match := HEAD.match(first)) else ""
    parts = [_part(text) for text in (first.removeprefix(head), *rest) if text]
    status = STATUS.search(head)
    failed = bool(FAILURE.match(first) or (status and int(status[1])))
    running = dict(RUNNING.findall(head))
    only = parts[0] if len(parts) == 1 else Output("")
    whole = Output(
        "\n".join(part.text for part in parts if part.text),
        only.ok and not failed,
        only.exited or bool(status),
        running.get("session", only.session),
        running.get("cell", ""),
    )
    return whole, parts


def error(message: str) -> str:
    """An API's error may be the whole body of its response."""
    inner = fields(message).get("error")
    return str(inner.get("message") or message) if isinstance(inner, dict) else message
