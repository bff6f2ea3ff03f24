"""A conversation's log, in which each record names its parent."""

from __future__ import annotations

import re
from collections.abc import Iterator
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
    ToolResult,
    dig,
    parse_time,
    tools,
    with_older,
)

REMINDERS = re.compile(r"\A(<system-reminder>.*?</system-reminder>\s*)+", re.DOTALL)
STEERING = "mid_turn_user_message"


def _event(record: Record) -> str | None:
    """The name of a request's outcome. Those of subagents are logged here too."""
    event = dig(record, "systemPayload", "uiEvent")
    return event["event.name"] if "########" in str(dig(event, "prompt_id")) else None


def _reply(record: Record) -> Part:
    parts, usage = record["message"]["parts"], record.get("usageMetadata")
    spoke = any(part.get("text") and not part.get("thought") for part in parts)
    called = any("functionCall" in part for part in parts)
    outcome = None if called else Outcome.DONE if usage else Outcome.INTERRUPTED
    facts = {"model": record.get("model")}
    if usage:
        facts |= {
            "tokens": usage.get("promptTokenCount"),
            "window": record.get("contextWindowSize"),
        }
    return Part(Role.TEXT if spoke else Role.WORK, outcome, facts=facts)


def _system(record: Record) -> Part:
    if (subtype := record.get("subtype")) == "chat_compression":
        return Part(Role.ASIDE, facts={"tokens": 0})
    if subtype == "custom_title":
        return Part(facts={"title": record["systemPayload"]["customTitle"]})
    if _event(record) == "qwen-code.api_error":
        return Part(Role.ASIDE, Outcome.FAILED)
    return Part(facts={"whole": True} if _event(record) == "qwen-code.api_response" else None)


def _result(record: Record, turn: str) -> Iterator[Step]:
    summary = record.get("toolCallResult") or {}
    shown: Any = summary.get("resultDisplay")
    for answer in filter(None, (one.get("functionResponse") for one in record["message"]["parts"])):
        call, response = str(answer["id"]), answer["response"]
        ok = "error" not in response and not dig(shown, "exitCode")
        output = dig(shown, "output") or response.get("output") or response.get("error") or ""
        yield ToolResult(turn, call, ok, str(output))
        if ok and (patch := dig(shown, "fileDiff")):
            yield Edit(
                turn, call, str(shown.get("filePath") or shown["fileName"]), patch="" + patch
            )


class Transcript(Logged):
    def part(self, record: Record) -> Part | None:
        if (kind := record["type"]) == "user":
            subtype = record.get("subtype")
            role = Role.PROMPT if subtype in (None, STEERING) else Role.CUE
            part = Part(role, joins=subtype == STEERING)
        elif kind == "assistant":
            part = _reply(record)
        elif kind == "tool_result":
            refused = dig(record, "toolCallResult", "status") == "cancelled"
            part = Part(Role.WORK, Outcome.INTERRUPTED if refused else None)
        else:
            part = _system(record)
        parent = record.get("parentUuid")
        return part._replace(id=str(record["uuid"]), parent=parent and str(parent))

    def in_context(self, notes: Iterator[Note]) -> Iterator[Note]:
        """A reply that was cut off counts no tokens, but nor do some providers' whole ones."""
        for note, older in with_older(notes):
            whole = "whole" in (older.facts or {})
            if whole and note.part.facts and note.part.outcome is Outcome.INTERRUPTED:
                yield note._replace(part=note.part._replace(outcome=Outcome.DONE))
            else:
                yield note

    def prompt(self, record: Record) -> tuple[str, float | None]:
        """Later parts are the files that it attached, and what hooks added."""
        parts = record["message"]["parts"] if record.get("subtype") in (None, STEERING) else []
        texts = (REMINDERS.sub("", part.get("text", "")) for part in parts)
        return next(filter(None, texts), ""), parse_time(record.get("timestamp"))

    def read(self, record: Record, turn: str) -> Iterator[Step]:
        if record["type"] == "tool_result":
            yield from _result(record, turn)
        elif record["type"] == "assistant":
            for part in record["message"]["parts"]:
                if call := part.get("functionCall"):
                    yield from tools.called(turn, call["id"], call["name"], call.get("args") or {})
                elif text := part.get("text"):
                    yield (Thinking if part.get("thought") else Text)(turn, text)
        elif record.get("subtype") == "chat_compression":
            yield Notice(turn, NoticeKind.COMPACTION)
        elif error := dig(record, "systemPayload", "uiEvent", "error_message"):
            yield Notice(turn, NoticeKind.ERROR, str(error))

    def delegate(self, call: str) -> Iterator[Transcript]:
        """The log of the subagent that this call began."""
        folder = self.log.path.parents[1] / "subagents" / self.id
        return (Transcript(path) for path in folder.glob("*.jsonl") if path.stem.endswith(call))
