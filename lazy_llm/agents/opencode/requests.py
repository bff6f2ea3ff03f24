"""A dialog, joined to its tool call: the screen cuts and wraps, the database does not."""

from __future__ import annotations

from itertools import takewhile

from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.session import Call
from lazy_llm.api import Item, Permission, Questions, Request, squeeze, tool_input

ALLOW = "Allow once"
REVIEW = "Review"
SEVERAL = " (select all that apply)"
# The first word of a permission's heading, to the tools that ask under it and to our title.
ASKERS = {
    "Shell": (("bash", "shell"), "Run a command"),
    "Edit": (("edit", "write", "apply_patch", "multiedit"), "Change a file"),
    "Read": (("read",), "Read a file"),
    "Glob": (("glob",), "Search for files"),
    "Grep": (("grep",), "Search in files"),
    "List": (("list",), "List a folder"),
    "WebFetch": (("webfetch",), "Fetch a URL"),
}


def find(view: View, calls: list[Call]) -> Request | None:
    """None unless one call alone fits: then the dialog stays with the user, in OpenCode."""
    try:
        if view.kind is Kind.QUESTION:
            asked = [Questions(call.id, _items(call)) for call in calls if call.tool == "question"]
            fitting = [one for one in asked if tab(view, one) is not None]
            return fitting[0] if len({one.items for one in fitting}) == 1 else None
        return _permission(view, calls) if view.kind is Kind.PERMISSION else None
    except tool_input.MALFORMED:
        return None


def has_twin(request: Request, calls: list[Call]) -> bool:
    """Whether two of the calls would be shown alike."""
    try:
        details = [_detail(call) for call in calls]
    except tool_input.MALFORMED:
        return True
    return isinstance(request, Permission) and details.count(request.detail) > 1


def _items(call: Call) -> tuple[Item, ...]:
    asked = call.input["questions"]
    return tuple(
        tool_input.item(one, one.get("multiple"), one.get("custom") is not False) for one in asked
    )


def has_review(request: Questions) -> bool:
    return len(request.items) != 1 or request.items[0].multi_select


def page(view: View, request: Questions) -> list[str]:
    """The rows under the tabs."""
    rows = list(view.panel[1:])
    return rows[len(list(takewhile(bool, rows))) + 1 :] if has_review(request) else rows


def tab(view: View, request: Questions) -> int | None:
    """The index of the question on show. The review comes after the last."""
    if view.kind is not Kind.QUESTION:
        return None
    shown = squeeze("".join(page(view, request)))
    for at, one in enumerate(request.items):
        if shown.startswith(squeeze(one.question + SEVERAL * one.multi_select) + "1."):
            return at
    review = has_review(request) and shown.startswith(REVIEW + squeeze(request.items[0].header)[:1])
    return len(request.items) if review else None


def _detail(call: Call) -> str:
    given = call.input
    if call.tool in ASKERS["Shell"][0]:
        return str(given["command"]) + (
            f"\n\nin {given['workdir']}" if given.get("workdir") else ""
        )
    if call.tool == "edit":
        every = " (every match)" if given.get("replaceAll") else ""
        return tool_input.edit(given["filePath"] + every, given["oldString"], given["newString"])
    if call.tool == "write":
        return f"{given['filePath']}\n\n{given['content']}"
    if call.tool == "apply_patch":
        return str(given["patchText"])
    return "\n".join([call.tool, *tool_input.fields(given)])


def _commands(calls: list[Call], body: list[str], cut: bool) -> list[Call]:
    """A long command loses its end, and rows may be drawn over each other."""
    shown = squeeze("".join(body)).removeprefix("$")
    whole = [call for call in calls if not cut and squeeze(call.input["command"]) == shown]
    if whole or not (cut or len(body) > 1):
        return whole
    first = squeeze(body[0]).removeprefix("$")
    return [call for call in calls if squeeze(call.input["command"]).startswith(first)]


def heading(view: View) -> list[str]:
    """The rows that say what a permission is for."""
    return list(takewhile(bool, (row.strip() for row in view.panel[2:])))


def _permission(view: View, calls: list[Call]) -> Permission | None:
    rows = [row.strip() for row in view.panel[2:]]
    head = heading(view)
    buttons = max((at for at, row in enumerate(rows) if row.startswith(ALLOW)), default=0)
    words = " ".join(head).split()[1:]  # after an icon
    tools, title = ASKERS.get(words[0], ((), " ".join(words)))
    if words[-1] == "Task" and not tools:
        tools = ("task",)
    elif words[:2] == ["Call", "tool"]:
        tools = (words[2],)
    fitting = [
        call
        for call in calls
        if (call.tool in tools if tools else call.tool not in ("task", "question"))
    ]
    if words[0] == "Shell":
        fitting = _commands(fitting, list(filter(None, rows[len(head) : buttons])), view.cut)
    elif words[0] in ASKERS or len(fitting) > 1:
        subject = "".join(words[1 if words[0] in ASKERS else -1 :]).strip('"').lstrip("~./")
        fitting = [call for call in fitting if subject in squeeze(_detail(call))]
    if not buttons or len(set(map(_detail, fitting))) != 1:
        return None
    call = fitting[0]
    # One call may ask twice: for a folder outside the project, and then for what it does there.
    return Permission(f"{call.id} {words[0]}", title, _detail(call), takes_reason=call.by_subagent)
