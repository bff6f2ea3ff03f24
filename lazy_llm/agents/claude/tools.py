"""Claude Code's tool calls as requests, and replies as the decisions of its hook."""

from __future__ import annotations

import json
from typing import Any

from lazy_llm.questions.request import Answers, Choice, Item, Permission, Questions, Reply, Request, Verdict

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


def _item(question: Input) -> Item:
    options = (Choice(str(one["label"]), str(one.get("description") or "")) for one in question.get("options") or ())
    header, multi = str(question.get("header") or ""), bool(question.get("multiSelect"))
    return Item(str(question["question"]), header, tuple(options), multi)


def _detail(given: Input, bare: tuple[str, ...]) -> str:
    lines = [SIGNS.get(name, "") + line for name in bare if name in given for line in str(given[name]).split("\n")]
    rest = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
        if name not in bare
    ]
    return "\n\n".join("\n".join(part) for part in (lines, rest) if part)


def request(id: str, tool: str, given: Input, takes_reason: bool) -> Request | None:
    """None for questions in a form that is not known."""
    if tool != QUESTION_TOOL:
        title, bare = KNOWN.get(tool, (f"Use {tool}", ()))
        return Permission(id, title, _detail(given, bare) or tool, takes_reason)
    try:
        return Questions(id, tuple(map(_item, given["questions"])))
    except (KeyError, TypeError, AttributeError):
        return None


def subject(tool: str, given: Input) -> str:
    """What Claude Code's own dialog shows of the call, where that is known."""
    if tool == "Read":
        return f"Read({given.get('file_path')})"
    return str(given.get("command") or "") if tool == "Bash" else ""


def decision(tool: str, given: Input, asked: Request, reply: Reply) -> dict[str, object]:
    if isinstance(reply, Answers) and isinstance(asked, Questions):
        pairs = zip(asked.items, reply.picks, strict=True)
        answers = {item.question: ", ".join(pick.labels(item)) for item, pick in pairs}
        return {"behavior": "allow", "updatedInput": given | {"answers": answers}}
    if not isinstance(reply, Verdict):
        return {"behavior": "deny", "message": "The user declined to answer the questions."}
    if reply.allow:  # a tool that needs the user takes a hook's word only along with its input
        return {"behavior": "allow"} | ({"updatedInput": given} if tool == PLAN_TOOL else {})
    return {"behavior": "deny", "message": f"The user denied this{': ' + reply.reason if reply.reason else '.'}"}
