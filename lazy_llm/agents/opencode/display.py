"""OpenCode's screen: the conversation, and under it a panel that is the input box, a permission or a question."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import accumulate

from lazy_llm.terminals.base import Screen

BAR = "┃"  # the left edge of the panel, and of prompts and tool output above it
FOOT = re.compile(r" *╹▀+")
LOGO = "█▀▀█ █▀▀█ █▀▀█ █▀▀▄"
PLACEHOLDER = re.compile(r"Ask anything(…|\.\.\.)\s+\"[^\"]*\"?")
SIDEBAR = re.compile(r"(?<=  )• OpenCode \d\S*\s*$")
VERSION = re.compile(r"(?:  |OpenCode )(\d+\.\d+\.\d+\S*)\s*$")
WORKING = re.compile(r"[⬝■]{4}|\[⋯\]|\besc\b.*\binterrupt\b", re.DOTALL)
OVERLAY = re.compile(r"(?<=   )esc(/enter)?(?=  |$)")  # far to the right of a dialog's title
MENU_ENTRY = re.compile(r" (\S+).*┃")


class Kind(Enum):
    UNKNOWN = auto()
    BOX = auto()
    SHELL = auto()  # the box, in shell mode
    PERMISSION = auto()
    REASON = auto()  # what follows the denial of a subagent's permission
    QUESTION = auto()
    OVERLAY = auto()  # any other dialog; the box may show behind it


@dataclass(frozen=True)
class View:
    kind: Kind
    above: tuple[str, ...] = ()  # the rows of the conversation
    panel: tuple[str, ...] = ()  # without its edge
    draft: str = ""
    menu: tuple[str, ...] = ()  # the completions on offer; Enter takes the first
    busy: bool = False
    home: bool = False  # no session is open


def cells(char: str) -> int:
    return 0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1


def squeeze(text: str) -> str:
    """What survives wrapping."""
    return "".join(text.split())


def version(screen: Screen) -> str | None:
    return next((found[1] for row in screen.text.split("\n")[-2:] if (found := VERSION.search(row))), None)


def _without_sidebar(rows: list[str]) -> list[str]:
    found = next(filter(None, map(SIDEBAR.search, rows[-4:])), None)
    if found is None:
        return rows
    width = sum(map(cells, found.string[: found.start()])) - 2
    return [row[: sum(end <= width for end in accumulate(map(cells, row)))].rstrip() for row in rows]


def _box(view: View, under: list[str]) -> View:
    """From the top: completions, a blank row, the draft, a blank row, and the agent's and model's names."""
    # Completions are drawn over the conversation, so the edge of a prompt may join theirs.
    menu = {at: entry[1] for at, row in enumerate(view.panel) if (entry := MENU_ENTRY.fullmatch(row))}
    rows = view.panel[max(menu, default=-1) + 1 :]
    gap = max((at for at, row in enumerate(rows) if not row), default=0)
    names = " ".join(rows[gap:]).split()
    if gap < 2 or not (names[:1] == ["Shell"] or any("·" in name for name in names)):
        return View(Kind.UNKNOWN)
    draft = "\n".join(row[2:] for row in rows[:gap]).strip()
    prompted = any(row.lstrip().startswith((BAR, "▣")) and not row.endswith(BAR) for row in view.above)
    empty = not prompted and PLACEHOLDER.fullmatch(draft) is not None
    landmark = any(LOGO in row for row in view.above) or any(map(VERSION.search, under))
    return replace(
        view,
        kind=Kind.SHELL if names == ["Shell"] else Kind.BOX,
        draft="" if empty else draft,
        menu=tuple(menu.values()),
        busy=WORKING.search("\n".join(under)) is not None,
        home=empty or (not prompted and landmark),
    )


def _panel(rows: list[str]) -> View:
    end = max((at + 1 for at, row in enumerate(rows) if row.lstrip().startswith(BAR)), default=0)
    if not end:
        return View(Kind.UNKNOWN)
    column = rows[end - 1].index(BAR)
    start = max((at + 1 for at in range(end) if rows[at][column : column + 1] != BAR), default=0)
    view = View(Kind.UNKNOWN, tuple(rows[:start]), tuple(row[column + 1 :] for row in rows[start:end]))
    under = rows[end:]
    # A transparent theme draws no foot, which leaves the hints to tell the box by.
    if under and (FOOT.match(under[0]) or (not under[0] and re.search(r"\bcommands\b|shell mode", " ".join(under)))):
        return _box(view, under[1:])
    if any(under):
        return View(Kind.UNKNOWN)
    heading, keys = next(filter(None, view.panel), "").strip(), " ".join(view.panel[-4:])
    if heading == "△ Permission required":
        return replace(view, kind=Kind.PERMISSION)
    if heading == "△ Reject permission":
        return replace(view, kind=Kind.REASON)
    if heading.startswith("△"):
        return replace(view, kind=Kind.OVERLAY)
    return replace(view, kind=Kind.QUESTION) if re.search(r"enter.*esc.*dismiss", keys) else View(Kind.UNKNOWN)


def _has_overlay(rows: list[str]) -> bool:
    """A dialog is centred, a quarter of the way down. The conversation shows on both sides of it."""
    middle, top = max(map(len, rows), default=0) / 2, len(rows) // 4
    hints = (hint for row in rows[max(0, top - 1) : top + 4] for hint in OVERLAY.finditer(row))
    return any(sum(map(cells, hint.string[: hint.start()])) > middle for hint in hints)


def read(screen: Screen) -> View:
    rows = [row.rstrip() for row in screen.lines]
    while rows and not rows[-1]:
        rows.pop()
    view = _panel(_without_sidebar(rows))
    if _has_overlay(rows):
        return View(Kind.OVERLAY, view.above, home=view.home)
    return view
