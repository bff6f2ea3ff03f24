"""Claude Code's tool calls as requests, and replies as the decisions of its hook."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from lazy_llm.api import Answers, Permission, Questions, Reply, Request, Verdict, form, tool_input

Input = dict[str, Any]

QUESTION_TOOL = "AskUserQuestion"
PLAN_TOOL = "ExitPlanMode"
# A title, and the fields that are shown bare, first. Every other field follows with its name.
KNOWN = {
    "Bash": ("Run a command", ("command",)),
    "Read": ("Read a file", ("file_path",)),
    "Write": ("Write a file", ("file_path", "content")),
    "Edit": ("Edit a file", ("file_path", "old_string", "new_string")),
    "WebFetch": ("Fetch a page", ("url",)),
    PLAN_TOOL: ("Leave plan mode", ("plan",)),
}
SIGNS = {"content": "+ ", "old_string": "- ", "new_string": "+ "}


def _detail(given: Input, bare: tuple[str, ...]) -> str:
    lines = [
        SIGNS.get(name, "") + line
        for name in bare
        if name in given
        for line in str(given[name]).split("\n")
    ]
    rest = tool_input.fields({name: given[name] for name in given if name not in bare})
    return "\n\n".join("\n".join(part) for part in (lines, rest) if part)


def request(id: str, tool: str, given: Input, takes_reason: bool) -> Request | None:
    """None for questions in a form that is not known."""
    if tool != QUESTION_TOOL:
        title, bare = KNOWN.get(tool, (f"Use {tool}", ()))
        return Permission(id, title, _detail(given, bare) or tool, takes_reason)
    with suppress(*tool_input.MALFORMED):
        return Questions(
            id, tuple(tool_input.item(one, one.get("multiSelect")) for one in given["questions"])
        )
    return None


def subject(tool: str, given: Input) -> str:
    """What Claude Code's own dialog shows of the call, where that is known."""
    if tool == "Read":
        return f"Read({given.get('file_path')})"
    return str(given.get("command") or "") if tool == "Bash" else ""


def decision(tool: str, given: Input, asked: Request, reply: Reply) -> dict[str, object]:
    if isinstance(reply, Answers) and isinstance(asked, Questions):
        answers = form.answers(asked.items, reply.picks)
        return {"behavior": "allow", "updatedInput": given | {"answers": answers}}
    if not isinstance(reply, Verdict):
        return {"behavior": "deny", "message": "The user declined to answer the questions."}
    if reply.allow:  # a tool that needs the user takes a hook's word only along with its input
        return {"behavior": "allow"} | ({"updatedInput": given} if tool == PLAN_TOOL else {})
    return {
        "behavior": "deny",
        "message": f"The user denied this{': ' + reply.reason if reply.reason else '.'}",
    }
