"""The steps in a message of a Gemini CLI session, other than its text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents.gemini import edits, results
from lazy_llm.api import (
    Notice,
    NoticeKind,
    Plan,
    Record,
    Step,
    Thinking,
    ToolCall,
    ToolResult,
    dig,
    jsonl,
    modified,
    parse_time,
    tool_input,
    tools,
)

ENDED = ("success", "error", "cancelled")
# The first of these that a call has says most, where the usual fields are missing.
SUBJECTS = ("title", "objective", "prompt", "name", "plan_filename", "reason", "strategic_intent")
API_ERROR = re.compile(r"\[API Error: (.*)\](.*)", re.DOTALL)
SHELL_LINE = re.compile(
    r"I ran .*?\n```sh\n(.*?)\n```\n\nThis produced .*?\n```\n(.*)\n```", re.DOTALL
)
CLOCK_SECONDS = 1.0


def thoughts(message: Record, turn: str) -> Iterator[Step]:
    for thought in message.get("thoughts", ()):
        yield Thinking(turn, f"{thought['subject']}\n\n{thought['description']}".strip())


def error(text: str, turn: str) -> Notice:
    """The server's own words, which can be inside JSON more than once."""
    if found := API_ERROR.fullmatch(text):
        words = found[1]
        while inner := dig(jsonl.decode(words.encode(errors="replace")) or {}, "error", "message"):
            words = str(inner)
        text = f"API error: {words}{found[2]}"
    return Notice(turn, NoticeKind.ERROR, text)


def shell_line(text: str, turn: str) -> Iterator[Step]:
    """What the user ran in shell mode, and what it printed."""
    if found := SHELL_LINE.fullmatch(text):
        shown = re.sub(r"\\([\\`])", r"\1", f"! {found[1]}\n{found[2]}")
        yield Notice(turn, NoticeKind.INFO, shown)


def _subject(call: ToolCall) -> str:
    given = call.input
    if call.tool == "ask_user":
        return " ".join(str(one["question"]) for one in given["questions"])
    if call.tool == "invoke_agent":
        return f"{given['agent_name']}: {given['prompt']}"
    if call.tool == "read_many_files":
        return " ".join(given["include"])
    return call.subject or next((str(given[name]) for name in SUBJECTS if given.get(name)), "")


def _plan(call: Record, turn: str, folders: Sequence[Path]) -> Iterator[Step]:
    """A plan is a file, which is of this call only until it is written again."""
    made = (parse_time(call.get("timestamp")) or 0) + CLOCK_SECONDS
    for folder in folders:
        path = folder / Path(call["args"]["plan_filename"].strip()).name
        if (text := edits.text_of(path)) and modified(path) <= made:
            yield Plan(turn, text=text)


def calls(message: Record, turn: str, plans: Callable[[], Sequence[Path]]) -> Iterator[Step]:
    for call in message.get("toolCalls", ()):
        for step in tools.called(turn, call["id"], call["name"], call["args"]):
            with suppress(*tool_input.MALFORMED):  # the tool will say what the model got wrong
                step = replace(step, subject=_subject(step)) if isinstance(step, ToolCall) else step
            yield step
        if call["name"] == "exit_plan_mode":
            with suppress(*tool_input.MALFORMED):
                yield from _plan(call, turn, plans())
        if call.get("status") in ENDED:
            result = results.of(call)
            yield ToolResult(turn, str(call["id"]), *result)
            for edit in tools.edited(turn, call["id"], call["args"]) if result.ok else ():
                yield replace(edit, patch=results.patch(call))
