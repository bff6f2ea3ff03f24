"""The steps in a record of Claude Code's transcript."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from lazy_llm.agents.claude import messages, results
from lazy_llm.api import (
    Notice,
    NoticeKind,
    Record,
    Step,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    dig,
    tools,
)

# Where the field that most tools share would not say what the call is for.
SUBJECTS = {
    "NotebookEdit": "notebook_path",
    "SendMessage": "summary",
    "Skill": "skill",
    "TaskCreate": "subject",
    "TaskStop": "task_id",
}
STYLE = re.compile(r"\x1b\[[\d;:]*m|\x1b\]8;[^\x07\x1b]*(?:\x07|\x1b\\)")
PRINTED = re.compile(r"<((?:local-command|bash)-std(?:out|err))>(.*?)</\1>", re.DOTALL)


def _subject(call: ToolCall) -> str:
    given = call.input
    if call.tool == "AskUserQuestion":
        return " ".join(str(one["question"]) for one in given["questions"])
    if call.tool == "TaskUpdate":
        return f"#{given.get('taskId')} {given.get('status', '')}".strip()
    return str(given.get(SUBJECTS.get(call.tool, "")) or call.subject)


def _called(turn: str, block: Record) -> Iterator[Step]:
    for step in tools.called(turn, block["id"], block["name"], block["input"]):
        yield replace(step, subject=_subject(step)) if isinstance(step, ToolCall) else step


def _result(turn: str, block: Record, report: object) -> Iterator[Step]:
    call, ok = str(block["tool_use_id"]), not block.get("is_error")
    yield ToolResult(
        turn, call, ok and dig(report, "interrupted") is not True, results.output(block, report)
    )
    if ok and isinstance(report, dict):
        yield from results.edits(turn, call, report)


def printed(record: Record) -> str:
    """What a local command or a shell line has shown, or the words of a notice."""
    text = messages.raw(record)
    parts = [
        _unescaped(body) if name.startswith("bash") else body
        for name, body in PRINTED.findall(text)
    ]
    return STYLE.sub("", "\n".join(filter(None, parts or [text]))).strip("\n") or "(no output)"


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _element(text: str, name: str) -> str:
    return _unescaped(text.partition(f"<{name}>")[2].rpartition(f"</{name}>")[0])


def news(record: Record, turn: str) -> Iterator[Step]:
    """Of background work. A subagent's report comes turns after its call, so it gets its own."""
    text = messages.raw(record)
    head = text.partition("<result>")[0]
    summary, report = _element(head, "summary"), _element(text, "result")
    ok = _element(head, "status") in ("completed", "")
    if report:
        yield ToolCall(turn, record["uuid"], "Agent", summary.removeprefix("Agent "), {})
        yield ToolResult(turn, record["uuid"], ok, report)
    elif summary:
        yield Notice(turn, NoticeKind.INFO if ok else NoticeKind.ERROR, summary)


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
            yield from _called(turn, block)
        elif block["type"] == "tool_result":
            yield from _result(turn, block, record.get("toolUseResult"))
