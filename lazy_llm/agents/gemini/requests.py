"""The request behind a dialog.

The screen cuts long text, so its words come from the transcript's tool calls.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath

from lazy_llm.api import Item, Permission, Questions, Record, Request, Why, essence, tool_input

QUESTION_CHARS = 24  # as much of a question as even a small dialog shows
CUT = re.compile(r"\.\.\. .*hidden|^\s*\.\.\. \d+")
PLACE = re.compile(r"\d+ of \d+$")  # among the calls of one message
SHELL = "run_shell_command"
FILE_TITLES = {"write_file": "Write a file", "replace": "Edit a file"}
FIXED_OPTIONS = {"yesno": [{"label": "Yes"}, {"label": "No"}], "text": []}  # by a question's type


def shows(rows: Sequence[str], item: Item) -> bool:
    # Markdown is rendered, which changes what follows a link's text.
    return essence(item.question.partition("](")[0])[:QUESTION_CHARS] in essence(" ".join(rows))


def _item(question: Record) -> Item:
    kind = question.get("type", "choice")
    if kind in FIXED_OPTIONS:
        question = question | {"options": FIXED_OPTIONS[kind]}
    return tool_input.item(question, kind == "choice" and question.get("multiSelect"))


def _questions(rows: Sequence[str], calls: Sequence[Record]) -> Questions | None:
    asked = [
        Questions(str(call["id"]), tuple(map(_item, call["args"]["questions"])))
        for call in calls
        if call["name"] == "ask_user"
    ]
    fitting = [one for one in asked if any(shows(rows, item) for item in one.items)]
    return fitting[0] if len(fitting) == 1 else None


def _squash(text: str) -> str:
    return "".join(text.split())


def _fits(rows: Sequence[str], call: Record) -> bool:
    """Whether the dialog is about this call, not another of the message's, or a subagent's."""
    args, words = call["args"], _squash("".join(rows))
    if call["name"] == SHELL:
        inner = [row.strip("│ ") for row in rows if row.startswith("│")]
        whole = _squash(args["command"])
        if any(map(CUT.search, inner)):
            return all(_squash(row) in whole for row in inner if not CUT.search(row))
        return _squash("".join(inner)) == whole
    if call["name"] in FILE_TITLES:
        name = _squash(PurePath(args["file_path"]).name)
        return "Applythischange?" in words and (name in _squash(rows[0]) or rows[0].count("…") > 0)
    return call["name"] != "ask_user" and essence(call.get("displayName") or call["name"])[
        :12
    ] in essence(rows[0])


def _describe(call: Record) -> tuple[str, str]:
    name, args = call["name"], call["args"]
    if name == SHELL:
        return "Run a command" + (f" in {args['dir_path']}" if args.get("dir_path") else ""), args[
            "command"
        ]
    if name == "write_file":
        return FILE_TITLES[name], f"{args['file_path']}\n\n{args['content']}"
    if name == "replace":
        every = " (every occurrence)" if args.get("allow_multiple") else ""
        return FILE_TITLES[name], tool_input.edit(
            args["file_path"] + every, args["old_string"], args["new_string"]
        )
    return f"Use {call.get('displayName') or name}", json.dumps(args, indent=2, ensure_ascii=False)


def _permission(rows: Sequence[str], calls: Sequence[Record]) -> Permission | None:
    fitting = [call for call in calls if _fits(rows, call)]
    if len({_describe(call) for call in fitting}) != 1:
        return None  # better to leave it to the pane than to show one command and allow another
    place = PLACE.search(rows[0])
    return Permission(
        f"{fitting[0]['id']} {place[0] if place else ''}", *_describe(fitting[0]), takes_reason=True
    )


def find(why: Why, rows: Sequence[str], calls: Sequence[Record]) -> Request | None:
    with suppress(LookupError, TypeError, AttributeError):  # the model wrote the arguments
        if why is Why.QUESTION:
            return _questions(rows, calls)
        if why is Why.PERMISSION:
            return _permission(rows, calls)
    return None
