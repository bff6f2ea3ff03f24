"""A dialog, joined to its tool call: the screen cuts and wraps, the database does not."""

from __future__ import annotations

from itertools import takewhile
from pathlib import Path

from lazy_llm.agents.opencode import permission
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.session import Call
from lazy_llm.api import Item, Questions, Request, squeeze, tool_input

REVIEW = "Review"
SEVERAL = " (select all that apply)"


def find(view: View, calls: list[Call], data: Path = Path()) -> Request | None:
    """None unless one call alone fits: then the dialog stays with the user, in OpenCode."""
    try:
        if view.kind is Kind.QUESTION:
            asked = [Questions(call.id, _items(call)) for call in calls if call.tool == "question"]
            fitting = [one for one in asked if tab(view, one) is not None]
            if not fitting:
                return permission.plan(view, calls, data)
            return fitting[0] if len({one.items for one in fitting}) == 1 else None
        return permission.find(view, calls) if view.kind is Kind.PERMISSION else None
    except (*tool_input.MALFORMED, ValueError):
        return None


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
