"""One call of a tool, as a person reads it."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from lazy_llm.agents.codex import answers, outputs
from lazy_llm.agents.codex.outputs import Output
from lazy_llm.api import Edit, Record, Step, ToolCall, ToolResult, tool_input, tools

SCRIPT, COMMAND, PATCH, SPAWN = "exec", "exec_command", "apply_patch", "spawn_agent"
PATCHED = re.compile(r"^\*\*\* \w+ File: (.+)(?:\n\*\*\* Move to: (.+))?", re.MULTILINE)
PRAGMA = re.compile(r"\A\s*// @exec:.*")
SUBJECTS = ("task_name", "target", "message", "chars", "objective", "prompt", "uri")


def command_line(command: object) -> str:
    """Without the shell that runs it."""
    match command:
        case [_, "-c" | "-lc", str(line)]:
            return line
        case list(words):
            return shlex.join(map(str, words))
    return str(command or "")


@dataclass(eq=False)
class Call:
    id: str
    tool: str
    given: Record
    shown: bool = False
    left: Output | None = None  # what it had printed when the model stopped waiting for it

    @cached_property
    def command(self) -> str:
        return command_line(self.given.get("cmd") or self.given.get("command"))

    @cached_property
    def files(self) -> list[tuple[str, str]]:
        """Those that it patches, each with its new name if it moves."""
        text = str(self.given.get("input", "")) if self.tool == PATCH else self.command
        return PATCHED.findall(text) if "*** Begin Patch" in text else []

    def makes(self, item: Record) -> bool:
        """Whether this is its record. One that a script makes has an id of its own."""
        if "changes" in item:
            names = {os.path.basename(name.strip()) for name, _ in self.files}
            return names == set(map(os.path.basename, item["changes"]))
        if "command" in item:
            return self.command == command_line(item["command"])
        return self.tool == tool_of(item)

    def _subject(self) -> str:
        given = self.given
        if self.files:
            return ", ".join(" → ".join(filter(None, names)) for names in self.files)
        if self.tool == SCRIPT:
            return PRAGMA.sub("", str(given.get("input", ""))).strip()
        if self.tool in answers.TOOLS:
            with suppress(*tool_input.MALFORMED):
                return " ".join(map(answers.question, given["questions"]))
        words = (given[name] for name in SUBJECTS if isinstance(given.get(name), str))
        return self.command or ": ".join(filter(None, words))

    def show(self, turn: str) -> Iterator[Step]:
        """Once."""
        if self.shown:
            return
        self.shown = True
        with suppress(*tool_input.MALFORMED):  # a to-do list that Codex refuses too
            for step in tools.called(turn, self.id, self.tool, self.given):
                if isinstance(step, ToolCall):
                    step = replace(step, subject=self._subject() or step.subject)
                yield step

    def result(self, turn: str, output: Output) -> ToolResult:
        text = output.text
        if output.ok and self.tool in answers.TOOLS:
            with suppress(*tool_input.MALFORMED):
                text = answers.of_call(self.given["questions"], outputs.fields(text))
        return ToolResult(turn, self.id, output.ok, text)


def tool_of(item: Record) -> str:
    """As a script names it."""
    if "server" in item:
        return re.sub(r"\W", "_", f"mcp__{item['server']}__{item['tool']}")
    return PATCH if "changes" in item else COMMAND if "command" in item else "web_search"


def of_item(item: Record) -> Call:
    """For a record whose call was computed, or made in another turn, or by the user."""
    call = Call(f"{item['id']}/item", tool_of(item), {})
    if "changes" in item:
        call.files = [(path, one.get("move_path") or "") for path, one in item["changes"].items()]
    elif "command" in item:
        call.given = {"cmd": command_line(item["command"])}
    elif "server" in item:
        call.given = item["arguments"] if isinstance(item.get("arguments"), dict) else {}
    else:
        call.given = {"query": item["query"]}
    return call


def outcome(item: Record) -> Output:
    status = item.get("status", "completed")
    ok = status == "completed" and not item.get("exit_code")
    if "changes" in item:
        text = "" if ok else item.get("stderr") or item.get("stdout")  # the edits tell the rest
    elif result := item.get("result"):
        text, ok = "\n".join(outputs.texts(result["content"])), ok and not result.get("isError")
    else:
        text = item.get("aggregated_output") or (item.get("error") or {}).get("message")
    return Output(str(text or ("declined" if status == "declined" else "")), ok)


def edits(turn: str, call: str, item: Record) -> Iterator[Edit]:
    for path, change in item.get("changes", {}).items():
        if change["type"] == "add":
            yield Edit(turn, call, path, new=str(change["content"]))
        elif change["type"] == "delete":
            yield Edit(turn, call, path, old=str(change["content"]))
        else:
            path = str(change.get("move_path") or path)
            yield Edit(turn, call, path, patch=str(change["unified_diff"]))
