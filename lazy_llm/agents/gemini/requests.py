"""The request behind a dialog.

The screen cuts long text, so its words come from the transcript's tool calls.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from lazy_llm.agents.gemini import permission
from lazy_llm.agents.gemini.edits import Folders
from lazy_llm.api import Item, Questions, Record, Request, Why, essence, tool_input

QUESTION_CHARS = 24  # as much of a question as even a small dialog shows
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


def find(
    why: Why, rows: Sequence[str], calls: Sequence[Record], folders: Folders
) -> Request | None:
    with suppress(*tool_input.MALFORMED, ValueError):  # as for a path that no file can have
        if why is Why.QUESTION:
            return _questions(rows, calls)
        if why is Why.PERMISSION:
            return permission.find(rows, calls, folders)
    return None
