"""The steps in a part of one of OpenCode's messages."""

from __future__ import annotations

from collections.abc import Iterator

from lazy_llm.api import Notice, NoticeKind, Record, Step, Text, Thinking, ToolResult, tools


def _tool(part: Record, turn: str) -> Iterator[Step]:
    call, state = str(part["callID"]), part["state"]
    if state["status"] == "pending":  # its input is still to come
        return
    yield from tools.called(turn, call, part["tool"], state["input"])
    if state["status"] == "error":
        yield ToolResult(turn, call, False, str(state["error"]))
    elif state["status"] == "completed":
        report = state.get("metadata") or {}
        yield ToolResult(turn, call, report.get("exit", 0) == 0, str(state["output"]))
        for change in report.get("files") or [state["input"]]:  # a patch may change several
            yield from tools.edited(turn, call, change)


def read(part: Record, turn: str) -> Iterator[Step]:
    if part["type"] == "text":
        yield Text(turn, part["text"])
    elif part["type"] == "reasoning":
        yield Thinking(turn, part["text"])
    elif part["type"] == "compaction":
        yield Notice(turn, NoticeKind.COMPACTION)
    elif part["type"] == "tool":
        yield from _tool(part, turn)
