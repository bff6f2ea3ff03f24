"""What a tool call came to, without the envelopes and advice that are meant for the model."""

from __future__ import annotations

import re

from lazy_llm.api import Record, ToolResult, dig

SHELL_NOTE = re.compile(r"\n\n<shell_metadata>\n(.*?)(?:\. If .*)?\n</shell_metadata>\Z", re.DOTALL)
TASK = re.compile(
    r'<task id="[^"]*" state="(?P<state>\w+)">\n(?:<summary>(?P<summary>.*?)</summary>\n)?'
    r"<task_(?:result|error)>\n(?P<text>.*)\n</task_(?:result|error)>\n</task>",
    re.DOTALL,
)


def _shell(output: str) -> str:
    note = SHELL_NOTE.search(output)
    printed = output[: note.start()] if note else output
    printed = "" if printed == "(no output)" else printed
    return f"{printed.rstrip()}\n{note[1]}".lstrip("\n") if note else printed


def _answers(questions: list[Record], answers: list[list[str]]) -> str:
    pairs = zip(questions, answers, strict=False)
    return "\n".join(
        f"{one['question']} → {', '.join(picked) or '(no answer)'}" for one, picked in pairs
    )


def _output(tool: str, state: Record) -> str:
    output = str(state["output"])
    match tool, state.get("metadata"):
        case "bash", _:
            return _shell(output)
        case "read", {"display": {"text": str(text)}}:
            return text
        case "read", {"display": {"entries": list(entries)}}:
            return "\n".join(entries)
        case "question", {"answers": list(answers)}:
            return _answers(state["input"]["questions"], answers)
        case "task", _ if task := TASK.fullmatch(output):
            return (task["summary"] or "") if task["state"] == "running" else task["text"]
        case "skill" | "plan_exit", _:
            return str(state.get("title", ""))
        case "todowrite", _:  # the list is a step of its own
            return ""
        case "invalid", _:
            return str(state["input"].get("error", output))
    return output


def read(turn: str, call: str, tool: str, state: Record) -> ToolResult:
    if state["status"] == "error":
        printed = str(dig(state, "metadata", "output") or "").rstrip()
        return ToolResult(turn, call, False, f"{printed}\n{state['error']}".lstrip("\n"))
    task = TASK.match(state["output"]) if tool == "task" else None
    metadata = state.get("metadata") or {}
    if tool == "bash" and "exit" not in metadata:  # a `!` line
        return ToolResult(turn, call, None, _output(tool, state))
    status = metadata.get("exit", 0)  # null for a command that was killed
    failed = status != 0 or tool == "invalid" or (task is not None and task["state"] == "error")
    return ToolResult(turn, call, not failed, _output(tool, state))


def reports(parts: list[Record]) -> list[str]:
    """Of background subagents, which OpenCode gives to the model in the user's name."""
    tasks = (TASK.fullmatch(part.get("text", "")) for part in parts if part.get("synthetic"))
    return ["\n\n".join(filter(None, task.group("summary", "text"))) for task in tasks if task]
