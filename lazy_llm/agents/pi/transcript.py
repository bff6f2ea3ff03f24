"""A session file: a tree of entries, of which the newest's ancestors are the conversation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any

from lazy_llm.api import (
    Edit,
    Logged,
    Note,
    Notice,
    NoticeKind,
    Outcome,
    Part,
    Record,
    Role,
    Step,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    dig,
    parse_time,
    tools,
    unshield,
    with_older,
)

OUTCOMES = {
    "stop": Outcome.DONE,
    "length": Outcome.DONE,
    "aborted": Outcome.INTERRUPTED,
    "error": Outcome.FAILED,
}
STATUS = re.compile(r"\n\nCommand exited with code \d+\Z")  # it would hide the error's last line
SKILL = re.compile(r'\A<skill name="([^"]+)" location=.*?\n</skill>\s*', re.DOTALL)


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block["type"] == "text")


def _reply(message: Record) -> Part:
    outcome = OUTCOMES.get(message["stopReason"])
    # A request that failed is made again, so its text would come twice.
    speaks = outcome is not Outcome.FAILED and _text(message["content"]).strip()
    tokens = dig(message, "usage", "totalTokens")
    calls = [block["id"] for block in message["content"] if block["type"] == "toolCall"]
    facts = {"model": message.get("model"), "calls": calls} | ({"tokens": tokens} if tokens else {})
    return Part(Role.TEXT if speaks else Role.WORK, outcome, facts=facts)


def _part(record: Record) -> Part:
    match record["type"], dig(record, "message", "role"):
        case "message", "user":
            return Part(Role.PROMPT)
        case "message", "assistant":
            return _reply(record["message"])
        case "message", "toolResult":
            return Part(Role.WORK)
        case "message", "bashExecution":
            return Part(Role.CUE, Outcome.DONE)
        case "compaction", _:
            return Part(Role.ASIDE, facts={"tokens": 0})
        case "branch_summary" | "custom_message", _:
            return Part(Role.ASIDE)
        case "model_change", _:
            return Part(facts={"model": record.get("modelId")})
        case "session_info", _:
            return Part(facts={"title": record.get("name")})
    return Part()


class Transcript(Logged):
    def __init__(self, path: Path) -> None:
        super().__init__(path, path.stem.split("_", 1)[-1])
        # /tree writes nothing, so this is the entry that it went to, and the last one at the time.
        self.moved: tuple[object, object] | None = None

    def part(self, record: Record) -> Part | None:
        if "parentId" not in record:
            return None
        return _part(record)._replace(id="" + record["id"], parent=record["parentId"])

    def written(self) -> Iterator[Note]:
        notes, newest = super().written(), next(super().written(), None)
        if (moved := self.moved) and newest and newest.part.id == moved[1]:
            return dropwhile(lambda note: note.part.id != moved[0], notes)
        return notes

    def in_context(self, notes: Iterator[Note]) -> Iterator[Note]:
        for note, older in with_older(note for note in notes if note.part.role):
            part, idle = note.part, older.outcome is not None
            if part.role is Role.PROMPT and not idle:
                part = part._replace(joins=older.role is Role.WORK)
            elif part.role is Role.CUE:
                yield note._replace(part=Part(Role.ASIDE, Outcome.DONE))  # for its steps
            elif part.role is Role.ASIDE and idle and not part.facts:
                yield note
                part = part._replace(role=Role.CUE, outcome=None)  # the model may answer it
            yield note._replace(part=part)

    def prompt(self, record: Record) -> tuple[str, float | None]:
        message, time = record.get("message", {}), parse_time(record.get("timestamp"))
        if message.get("role") == "bashExecution":
            return "!" + message["command"], time
        return SKILL.sub(r"/skill:\1 ", unshield(_text(message.get("content", "")))).strip(), time

    def read(self, record: Record, turn: str) -> Iterator[Step]:
        message = record.get("message", {})
        match message.get("role", record["type"]):
            case "assistant":
                yield from _said(message, turn)
            case "toolResult":
                call = str(message["toolCallId"])
                output = STATUS.sub("", _text(message["content"]))
                yield ToolResult(turn, call, not message.get("isError"), output)
                yield from self._edits(message, turn, call)
            case "bashExecution":
                call, command = record["id"], message["command"]
                yield ToolCall(turn, call, "bash", command, {"command": command})
                yield ToolResult(turn, call, message.get("exitCode") == 0, message["output"])
            case "compaction":
                yield Notice(turn, NoticeKind.COMPACTION, record["summary"])
            case "branch_summary":
                yield Notice(turn, NoticeKind.INFO, record["summary"])
            case "custom_message" if record.get("display"):
                yield Notice(turn, NoticeKind.INFO, _text(record["content"]))

    def _edits(self, result: Record, turn: str, call: str) -> Iterator[Edit]:
        """Only the call names the file, and has what `write` wrote."""
        if result.get("isError") or result.get("toolName") not in ("edit", "write"):
            return
        notes = self.log.newest_first()
        holders = (note for note in notes if call in (dig(note.part.facts, "calls") or ()))
        if note := next(holders, None):
            blocks = self.log.load(note.span)["message"]["content"]
            given = next(block["arguments"] for block in blocks if block.get("id") == call)
            patch = dig(result, "details", "patch")
            yield from tools.edited(turn, call, given | {"patch": patch})


def _said(message: Record, turn: str) -> Iterator[Step]:
    failed = message["stopReason"] == "error"
    for block in message["content"]:
        if block["type"] == "text" and block["text"].strip():
            text = block["text"]
            yield Notice(turn, NoticeKind.INFO, text) if failed else Text(turn, text)
        elif block["type"] == "thinking" and block["thinking"].strip():
            yield Thinking(turn, block["thinking"])
        elif block["type"] == "toolCall":
            yield from tools.called(turn, block["id"], block["name"], block["arguments"])
    if failed:
        yield Notice(turn, NoticeKind.ERROR, str(message.get("errorMessage") or ""))
