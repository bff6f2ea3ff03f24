"""The steps in a record of a rollout."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lazy_llm.agents.codex.records import Kind, text_of
from lazy_llm.api import Edit, Notice, NoticeKind, Record, Step, Text, Thinking, ToolResult, tools

# Most models call tools from JavaScript. A script that is just one call is shown as that call.
ONE_CALL = re.compile(
    r"\s*(text\()?await tools\.(?P<tool>\w+)\((?P<input>.*)\)(?(1)\));?\s*", re.DOTALL
)
# An output has no status, only a head of lines that the model reads.
HEAD = re.compile(r"\A(?:.*\n){1,6}?Output:\n")
FAILURE = re.compile(
    r"\A(?:Script failed|aborted by user|Tool call blocked|apply_patch verification failed)"
    r"|^(?:Process exited with code|Exit code:) (?!0$)",
    re.MULTILINE,
)


def _fields(text: str) -> Record:
    """A JSON object, or else the text as the only field."""
    value: Any = text
    with suppress(ValueError):
        value = json.loads(text)
    return value if isinstance(value, dict) else {"input": value}


def _call(body: Record, turn: str) -> Iterator[Step]:
    tool, given = body["name"], _fields(body.get("arguments") or body["input"])
    script = body.get("input", "") if tool == "exec" else ""
    if script.count("await tools.") == 1 and (inner := ONE_CALL.fullmatch(script)):
        tool, given = inner["tool"], _fields(inner["input"])
    return tools.called(turn, body["call_id"], tool, given)


def _result(body: Record, turn: str) -> ToolResult:
    output = body["output"]
    text = output if isinstance(output, str) else text_of({"content": output})
    head = match[0] if (match := HEAD.match(text)) else ""
    rest = text.removeprefix(head)
    report = _fields(rest)
    status = report.get("metadata", report).get("exit_code") if "output" in report else None
    failed = status or FAILURE.search(head or text.partition("\n")[0])
    return ToolResult(turn, str(body["call_id"]), not failed, str(report.get("output", rest)))


def _edits(body: Record, turn: str) -> Iterator[Edit]:
    for path, change in body["changes"].items():
        if change["type"] == "add":
            yield Edit(turn, "", path, new=str(change["content"]))
        elif change["type"] == "delete":
            yield Edit(turn, "", path, old=str(change["content"]))
        else:
            yield Edit(turn, "", path, patch=str(change["unified_diff"]))


def read(kind: Kind, body: Record, turn: str) -> Iterator[Step]:
    if kind is Kind.TEXT:
        yield Text(turn, text_of(body))
    elif kind is Kind.THINKING:
        yield Thinking(turn, "\n\n".join(part["text"] for part in body["summary"]))
    elif kind is Kind.SUMMARY:
        yield Notice(turn, NoticeKind.COMPACTION)
    elif kind is Kind.END and body.get("error"):
        yield Notice(turn, NoticeKind.ERROR, str(body["error"]["message"]))
    elif kind is Kind.CALL:
        yield from _call(body, turn)
    elif kind is Kind.RESULT and "output" in body:
        yield _result(body, turn)
    elif kind is Kind.RESULT and "changes" in body and body["status"] == "completed":
        yield from _edits(body, turn)
