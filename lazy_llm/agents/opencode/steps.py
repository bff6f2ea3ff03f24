"""The steps in a part of one of OpenCode's messages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lazy_llm.agents.opencode import results
from lazy_llm.api import (
    Edit,
    Notice,
    NoticeKind,
    Record,
    Step,
    Text,
    Thinking,
    ToolCall,
    dig,
    envelope,
    tools,
)


def _subject(tool: str, given: Record) -> str | None:
    """Where the usual fields give none, or the wrong one."""
    match tool, given:
        case "apply_patch", {"patchText": str(text)}:
            return ", ".join(edit.path for edit in envelope.edits(text, ""))
        case "question", {"questions": [{"question": str(first)}, *_]}:
            return first
        case ("task", {"description": str(words)}) | ("skill", {"name": str(words)}):
            return words
        case "invalid", {"tool": str(name)}:
            return name
    return None


def _hunks(patch: str) -> str:
    return patch[patch.find("\n@@ ") + 1 :]


def _patched(turn: str, call: str, change: Record) -> Edit:
    path, patch = str(change.get("movePath") or change["filePath"]), _hunks(change["patch"])
    if change.get("type") != "delete":
        return Edit(turn, call, path, patch=patch)
    lines = (line[1:] + "\n" for line in patch.split("\n") if line.startswith("-"))
    return Edit(turn, call, path, old="".join(lines))


def _edits(turn: str, call: str, tool: str, state: Record) -> Iterator[Edit]:
    if tool == "apply_patch":
        yield from (_patched(turn, call, one) for one in dig(state, "metadata", "files") or ())
    elif tool == "edit" and (patch := dig(state, "metadata", "filediff", "patch")):
        yield Edit(turn, call, str(state["input"]["filePath"]), patch=_hunks(patch))
    else:
        yield from tools.edited(turn, call, state["input"])


def _tool(part: Record, turn: str) -> Iterator[Step]:
    call, tool, state = str(part["callID"]), part["tool"], part["state"]
    if state["status"] == "pending":  # its input is still to come
        return
    subject = _subject(tool, state["input"])
    for step in tools.called(turn, call, tool, state["input"]):
        yield replace(step, subject=subject) if subject and isinstance(step, ToolCall) else step
    if state["status"] in ("completed", "error"):
        yield (result := results.read(turn, call, tool, state))
        if result.ok:
            yield from _edits(turn, call, tool, state)


def read(part: Record, turn: str) -> Iterator[Step]:
    if part["type"] == "text":
        yield Text(turn, part["text"])
    elif part["type"] == "reasoning":
        yield Thinking(turn, part["text"])
    elif part["type"] == "tool":
        yield from _tool(part, turn)


def error(message: Record, turn: str) -> Notice:
    problem = message["error"]
    return Notice(turn, NoticeKind.ERROR, str(dig(problem, "data", "message") or problem["name"]))
