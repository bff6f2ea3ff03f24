"""The questions of `ask_user`: a JSON Schema, drawn as a form with a page for each field."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from lazy_llm.agents.copilot import display
from lazy_llm.api import (
    Answers,
    Choice,
    Focus,
    Item,
    Menu,
    Pick,
    Questions,
    Record,
    Screen,
    cycling,
    drawn,
    essence,
    keys,
)

HIGHLIGHT = re.compile(r" ❯ (?:(✓|Checked) |•|Unchecked)? *(.*)")
TITLE_CHARS = 8
ERASE = b"\x05\x15"
Menus = Callable[[Callable[[Screen], Focus | None]], Menu]


def _labels(field: Record) -> list[str]:
    if field.get("type") == "boolean":
        return ["Yes", "No"]
    field = field.get("items") or field
    titled = field.get("oneOf") or field.get("anyOf") or ()
    named = field.get("enumNames") or field.get("enum")
    return list(map(str, named or [one.get("title") or one["const"] for one in titled]))


def _questions(asked: Record) -> Questions:
    lead, items = str(asked["arguments"]["message"]), []
    for name, field in asked["arguments"]["requestedSchema"]["properties"].items():
        title = str(field.get("title") or name)
        words = "\n\n".join(filter(None, (lead, field.get("description")))) or title
        options = tuple(map(Choice, _labels(field)))
        items.append(Item(words, title, options, field.get("type") == "array"))
        lead = ""
    return Questions(asked["toolCallId"], tuple(items))


def find(screen: Screen, open_: list[Record]) -> Questions | None:
    asked = [one for one in open_ if one.get("toolName") == "ask_user"]
    if len(asked) > 1:
        shown = essence("".join(display.form(screen)))
        asked = [one for one in asked if essence(one["arguments"]["message"]) in shown]
    found = _questions(asked[0]) if len(asked) == 1 else None
    return found if found and found.items else None


def _focus(item: Item, screen: Screen) -> Focus | None:
    """Entries have no numbers, and a long one wraps."""
    rows = [found for row in display.form(screen) if (found := HIGHLIGHT.match(row))]
    if not rows:
        return None
    tick, shown = rows[-1].groups()
    labels = [drawn(one.label) for one in (*item.options, Choice("Other (type your answer below)"))]
    fits = [at for at, label in enumerate(labels, 1) if label == drawn(shown)]
    fits = fits or [at for at, label in enumerate(labels, 1) if label.startswith(drawn(shown))]
    return Focus(shown, fits[0] if len(fits) == 1 else None, bool(tick))


def _page(screen: Screen) -> str:
    return drawn("".join(display.form(screen)))


def _is_at(item: Item, screen: Screen) -> bool:
    """By its heading, as only a colour may mark its tab."""
    title = drawn(item.header).rstrip(":*")
    rows = (drawn(row).rstrip(":*") for row in display.form(screen))
    return any(title.startswith(row) and row.startswith(title[:TITLE_CHARS]) for row in rows)


def _turn_page(menu: Menu, key: bytes) -> None:
    before = _page(menu.until())
    menu.press(key)
    menu.until(lambda screen: _page(screen) != before)


def _fill(menu: Menu, item: Item, pick: Pick) -> None:
    if item.multi_select:
        for at in range(len(item.options)):
            menu.tick(at + 1, at in pick.options)
    elif pick.options:
        menu.go_to(pick.options[0] + 1)
    if pick.text:
        if item.options:
            menu.go_to(len(item.options) + 1)
        menu.press(ERASE)  # a default
        menu.write(pick.text, folded="Paste #")


def answer(menus: Menus, request: Questions, reply: Answers | None) -> None:
    menu = menus(lambda screen: None)
    if reply is None:
        menu.close(keys.ESCAPE)
        return
    while "shift+tabprev" in _page(menu.until()):
        _turn_page(menu, cycling.SHIFT_TAB)
    for at, (item, pick) in enumerate(zip(request.items, reply.picks, strict=True), 1):
        menu = menus(partial(_focus, item))
        if at > 1:
            menu.until(partial(_is_at, item))
        _fill(menu, item, pick)
        if at < len(request.items):
            _turn_page(menu, keys.ENTER)
    menu.close(keys.ENTER)
