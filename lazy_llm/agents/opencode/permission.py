"""A permission dialog or a plan, joined to its tool call."""

from __future__ import annotations

import os
import re
import zlib
from itertools import takewhile
from pathlib import Path

from lazy_llm.agents.opencode import edits, offers
from lazy_llm.agents.opencode.display import View
from lazy_llm.agents.opencode.session import Call
from lazy_llm.api import Choice, Permission, ShellCommand, squeeze, tool_input

ALLOW = "Allow once"
SUBAGENT = "A subagent asks this"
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
SHOWN = (
    "command",
    "workdir",
    "filePath",
    "content",
    "oldString",
    "newString",
    "replaceAll",
    "patchText",
)
PLAN = re.compile(r"Planat.*?(\d+-[\w-]+\.md)iscomplete\..*1\.Yes.*2\.No")
BUILD = Choice("Approve, and go on with the Build agent", "It edits and runs as its rules allow")


def _subject(call: Call) -> str:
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


def has_twin(request: Permission, calls: list[Call]) -> bool:
    """Whether two of the calls would be shown alike."""
    try:
        ours = [_subject(call) for call in calls if call.id == request.id.partition(" ")[0]]
        return sum(_subject(call) in ours for call in calls) != 1
    except tool_input.MALFORMED:
        return True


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


def buttons(view: View) -> int:
    """The row that has them, or 0."""
    return max(
        (at for at, row in enumerate(view.panel) if row.strip().startswith(ALLOW)), default=0
    )


def _fitting(view: View, words: list[str], body: list[str], calls: list[Call]) -> list[Call]:
    tools = ASKERS[words[0]][0] if words[0] in ASKERS else ()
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
        return _commands(fitting, body, view.cut)
    if words[0] == "Edit" and not view.cut:
        named = [call for call in fitting if edits.are_named(call, "".join(words[1:]))]
        if named:
            return edits.on_show(named, body) if len(named) > 1 else named
    if words[0] in ASKERS or len(fitting) > 1:
        subject = "".join(words[1 if words[0] in ASKERS else -1 :]).strip('"').lstrip("~./")
        subject = subject.partition(",")[0] if words[0] == "Edit" else subject
        return [call for call in fitting if subject in squeeze(_subject(call))]
    return fitting


def find(view: View, calls: list[Call]) -> Permission | None:
    head, end = heading(view), buttons(view)
    words = " ".join(head).split()[1:]  # after an icon
    body = [row.strip() for row in view.panel[2 + len(head) : end] if row.strip()]
    fitting = _fitting(view, words, body, calls)
    if not end or len(set(map(_subject, fitting))) != 1:
        return None
    call, command = fitting[0], None
    if call.tool in ASKERS["Shell"][0]:
        folder = os.path.join(call.folder, call.input.get("workdir") or "")
        command = ShellCommand(str(call.input["command"]), os.path.normpath(folder))
    changes, notes = edits.of(call), [SUBAGENT] * call.by_subagent
    if words[0] == "Access" and body[1:]:
        notes.append(
            "Outside the project: " + " ".join(body[1:]).removeprefix("- ").replace(" - ", ", ")
        )
    if command or changes:
        notes += tool_input.fields({k: v for k, v in call.input.items() if k not in SHOWN})
    return Permission(
        # One call may ask twice: for a folder outside the project, and then for what it does there.
        f"{call.id} {words[0]}",
        ASKERS[words[0]][1] if words[0] in ASKERS else " ".join(words),
        "\n".join([_subject(call), "", *notes]) if notes else _subject(call),
        takes_reason=True,
        edits=changes,
        command=command,
        notes=tuple(notes),
        offers=offers.find(words, view, body, call),
    )


def plan(view: View, calls: list[Call], data: Path) -> Permission | None:
    """The plan is a file, which is in the data folder where the project has no repository."""
    call = next((call for call in calls if call.tool == "plan_exit"), None)
    if not (call and (asked := PLAN.match(squeeze("".join(view.panel))))):
        return None
    paths = (folder / "plans" / asked[1] for folder in (Path(call.root, ".opencode"), data))
    text = next(filter(None, map(edits.text_of, paths)), None)
    detail = text or f"Its plan file, {asked[1]}, is missing or empty."
    name = f"{call.id} {zlib.crc32(detail.encode()):x}"
    return Permission(name, "Approve a plan", detail, takes_reason=True, plan=text, once=BUILD)
