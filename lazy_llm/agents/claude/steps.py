"""The steps in a record of Claude Code's transcript."""

from __future__ import annotations

from collections.abc import Iterator

from lazy_llm.agents.claude.messages import texts
from lazy_llm.api import Notice, NoticeKind, Record, Step, Text, Thinking, ToolResult, tools


def read(record: Record, turn: str) -> Iterator[Step]:
    if record.get("subtype") == "compact_boundary":
        yield Notice(turn, NoticeKind.COMPACTION)
    content = record.get("message", {}).get("content", [])
    blocks: list[Record] = (
        [{"type": "text", "text": content}] if isinstance(content, str) else content
    )
    for block in blocks:
        if record.get("isApiErrorMessage"):
            yield Notice(turn, NoticeKind.ERROR, str(block["text"]))
        elif block["type"] == "text" and record["type"] == "assistant":
            yield Text(turn, block["text"])
        elif block["type"] == "thinking":
            yield Thinking(turn, block["thinking"])
        elif block["type"] == "tool_use":
            yield from tools.called(turn, block["id"], block["name"], block["input"])
        elif block["type"] == "tool_result":
            call, ok = str(block["tool_use_id"]), not block.get("is_error")
            yield ToolResult(turn, call, ok, "\n".join(texts(block.get("content", ""))))
            if ok and isinstance(report := record.get("toolUseResult"), dict):
                yield from tools.edited(turn, call, report)
