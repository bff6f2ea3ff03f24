"""The permission request or plan behind a dialog."""

from __future__ import annotations

import json
import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePath

from lazy_llm.agents.gemini import display, edits, offers
from lazy_llm.agents.gemini.edits import Folders
from lazy_llm.api import Permission, Record, ShellCommand, essence, squeeze, tool_input

CUT = re.compile(r"\.\.\. .*hidden|^\s*\.\.\. \d+")
PLACE = re.compile(r"\d+ of \d+$")  # among the calls of one message
SHORTENED = re.compile(r"…|^[^:]*\.\.\.")  # a heading, or the path in it
SHELL = "run_shell_command"
FILE_TITLES = {"write_file": "Write a file", "replace": "Edit a file"}
SHOWN = (
    "command",
    "dir_path",
    "file_path",
    "content",
    "old_string",
    "new_string",
    "allow_multiple",
)
ASKING = re.compile(r"Apply this change\?|Allow execution of \[Shell\]\?|Redirection detected.*")
EXPANDS = "allow access to the following?"


def _fits(rows: Sequence[str], call: Record) -> bool:
    """Whether the dialog is about this call, not another of the message's, or a subagent's."""
    args, words = call["args"], squeeze("".join(rows))
    if call["name"] == SHELL:
        inner = [row.strip("│ ") for row in rows if row.startswith("│")]
        whole = squeeze(args["command"])
        if any(map(CUT.search, inner)):
            return all(squeeze(row) in whole for row in inner if not CUT.search(row))
        return squeeze("".join(inner)) == whole
    if call["name"] in FILE_TITLES:
        name = squeeze(PurePath(args["file_path"]).name)
        # The change to a build file is never cut, so its heading may have scrolled away.
        named = name in squeeze(rows[0]) or SHORTENED.search(rows[0]) or f"Target:{name}" in words
        return "Applythischange?" in words and bool(named)
    heading = rows[2] if rows[0].startswith("Action Required") else rows[0]
    tool = essence(call.get("displayName") or call["name"])[:12]
    return call["name"] != "ask_user" and essence(heading).startswith(tool)


def _warnings(rows: Sequence[str]) -> list[str]:
    """What stands between the command or change and the options."""
    start = max((at + 1 for at, row in enumerate(rows) if row.startswith("╰")), default=len(rows))
    text = "\n".join(takewhile(lambda row: not offers.OPTION.match(row), rows[start:]))
    parts = (ASKING.sub("", " ".join(part.split())).strip("⚠️ ") for part in text.split("\n\n"))
    return list(filter(None, parts))


def _describe(call: Record, rows: Sequence[str], folders: Folders) -> Permission:
    name, args = call["name"], call["args"]
    notes = tuple(tool_input.fields({k: v for k, v in args.items() if k not in SHOWN}))
    if name == SHELL:
        where = args.get("dir_path") or ""
        command = ShellCommand(args["command"], os.path.normpath(folders.project / where))
        title = "Run a command" + (f" in {where}" if where else "")
        return Permission("", title, command.line, command=command, notes=notes)
    if name not in FILE_TITLES:
        title = f"Use {call.get('displayName') or name}"
        return Permission("", title, json.dumps(args, indent=2, ensure_ascii=False))
    if name == "write_file":
        detail = f"{args['file_path']}\n\n{args['content']}"
    else:
        every = " (every occurrence)" if args.get("allow_multiple") else ""
        detail = tool_input.edit(args["file_path"] + every, args["old_string"], args["new_string"])
    edit = edits.of(call, folders.project, rows[0])
    return Permission("", FILE_TITLES[name], detail, edits=(edit,) if edit else (), notes=notes)


def _by_path(asked: Permission, heading: str, folders: Folders) -> bool:
    """False where the heading plainly names another file of that name."""
    if not asked.edits or SHORTENED.search(heading) or not heading.startswith("?"):
        return True
    path = os.path.relpath(os.path.realpath(asked.edits[0].path), folders.project.resolve())
    return f" {path}" in heading or path.startswith("..")


def _plan(calls: Sequence[Record], folders: Folders) -> Permission | None:
    """The plan is a file, which the model is told to follow as it then stands."""
    call, *others = [call for call in calls if call["name"] == "exit_plan_mode"] or [{}]
    name = call["args"]["plan_filename"].strip()
    paths = (
        path
        for plans in folders.plans
        for path in ((folders.project / name).resolve(), (plans / name).resolve())
        if path.is_relative_to(plans.resolve())
    )
    if others or not (text := edits.text_of(next(paths, ""))):
        return None
    return Permission(
        f"{call['id']} {zlib.crc32(text.encode()):x}",
        "Approve a plan",
        text,
        takes_reason=True,
        plan=text,
        once=offers.APPROVE,
        offers=(offers.APPROVE_ALL,),
    )


def find(rows: Sequence[str], calls: Sequence[Record], folders: Folders) -> Permission | None:
    if display.is_plan(rows):
        return _plan(calls, folders) if offers.number(rows, offers.MANUAL) else None
    fitting = [(_describe(call, rows, folders), call) for call in calls if _fits(rows, call)]
    if len(fitting) > 1:
        fitting = [
            (asked, call)
            for asked, call in fitting
            if _by_path(asked, rows[0], folders)
            and all(edits.may_be_shown(edit, rows) for edit in asked.edits)
        ]
    if len({replace(asked, notes=()) for asked, _ in fitting}) != 1:
        return None  # better to leave it to the pane than to show one command and allow another
    (asked, call), place, warnings = fitting[0], PLACE.search(rows[0]), _warnings(rows)
    delegated = bool(call.get("delegated"))
    notes = (*["A subagent asks this"] * delegated, *warnings, *asked.notes)
    expands = any(EXPANDS in warning for warning in warnings)
    return replace(
        asked,
        id=f"{call['id']} {place[0] if place else ''}",
        detail="\n".join([asked.detail, "", *notes]) if notes else asked.detail,
        takes_reason=not delegated,  # the reason is a prompt, which a subagent cannot get
        notes=notes,
        offers=offers.find(rows, call, call["name"] in FILE_TITLES, expands),
    )
