"""OpenCode's screen: the conversation, over a panel: the input box, a permission or a question."""

from __future__ import annotations

import re
from dataclasses import replace
from enum import Enum, auto
from itertools import accumulate, pairwise, product

from lazy_llm.api import Screen, cells, frozen

BAR = "┃"  # the left edge of the panel, and of prompts and tool output above it
FOOT = re.compile(r" *╹▀+")
LOGO = "█▀▀█ █▀▀█ █▀▀█ █▀▀▄"
PLACEHOLDER = re.compile(r"Ask anything(…|\.\.\.)\s+\"[^\"]*\"?")
SIDEBAR = re.compile(r"• OpenCode \d")  # its last row
SIDEBAR_CELLS, MARGIN = 42, 2
SIDE_BY_SIDE = 120  # on a screen no wider than this, the sidebar is drawn over the box
VERSION = re.compile(r"(?:  |OpenCode )(\d+\.\d+\.\d+\S*)\s*$")
# Where an idle box has its folder.
WORKING = re.compile(r" *([⬝■]{4}|\[⋯\]|esc (again to )?interrupt)")
# The error of a request that it will repeat, which squeezes the spinner.
RETRY = re.compile(r" *(?:[⬝■]+|\[⋯?\]?)? *(.*\[retrying[^\]]*\]?)")
SPINNER = re.compile(r" *[⬝■]")
SUBAGENT = re.compile(r"Par.*Pre.*Nex")  # the buttons Parent, Prev and Next, which may wrap
LEAST_CELLS = 26  # what it takes to see a folded paste in the box
DIALOG_CELLS = (60, 88, 116)
OVERLAY = re.compile(r"(?<=   )esc(/enter)?(?=  |$)")  # far to the right of a dialog's title
DIFFS = re.compile(r" Diff .*\n─{10}")
MENU_ENTRY = re.compile(r" (\S+).*┃")


class Kind(Enum):
    UNKNOWN = auto()
    BOX = auto()
    SHELL = auto()  # the box, in shell mode
    PERMISSION = auto()
    REASON = auto()  # what follows the denial of a subagent's permission
    QUESTION = auto()
    SUBAGENT = auto()  # a subagent's session, which has no box
    COVERED = auto()  # too little of the panel shows beside the sidebar
    DIFFS = auto()  # its diff viewer, which takes the whole screen
    OVERLAY = auto()  # any other dialog; the box may show behind it


@frozen
class View:
    kind: Kind
    above: tuple[str, ...] = ()  # the rows of the conversation
    panel: tuple[str, ...] = ()  # without its edge
    draft: str = ""
    menu: tuple[str, ...] = ()  # the completions on offer; Enter takes the first
    names: tuple[str, ...] = ()  # the box's rows that name the agent, the model and its provider
    hints: str = ""  # what stands under the box
    busy: bool = False
    home: bool = False  # no session is open
    cut: bool = False  # the sidebar hides the end of each row


def version(screen: Screen) -> str | None:
    return next(
        (found[1] for row in screen.text.split("\n")[-2:] if (found := VERSION.search(row))), None
    )


def _first(row: str, count: int) -> str:
    """That many cells of it."""
    return row[: sum(end <= count for end in accumulate(map(cells, row)))]


def _sidebar(rows: list[str]) -> int | None:
    """The column at which it starts."""
    for row in rows[-4:]:
        if found := SIDEBAR.search(row):
            start = cells(row[: found.start()]) - MARGIN
            if start + SIDEBAR_CELLS >= max(map(cells, rows[-4:])):
                return start
    return None


def _box(view: View, under: list[str]) -> View:
    """From the top: completions, a blank row, the draft, a blank row, the agent and model names."""
    # Completions are drawn over the conversation, so the edge of a prompt may join theirs.
    menu = {
        at: entry[1] for at, row in enumerate(view.panel) if (entry := MENU_ENTRY.fullmatch(row))
    }
    rows = view.panel[max(menu, default=-1) + 1 :]
    # Long names wrap in columns, and may leave blank rows under them.
    gap = max(
        (at for at, (row, then) in enumerate(pairwise(rows)) if not row and then[2:3].strip()),
        default=0,
    )
    names = " ".join(rows[gap:]).split()
    if gap < 2 or not (names[:1] == ["Shell"] or any("·" in name for name in names)):
        return View(Kind.UNKNOWN)
    draft = "\n".join(row[2:] for row in rows[:gap]).strip()
    prompted = any(
        row.lstrip().startswith((BAR, "▣")) and not row.endswith(BAR) for row in view.above
    )
    empty = not prompted and PLACEHOLDER.fullmatch(draft) is not None
    landmark = any(LOGO in row for row in view.above) or any(map(VERSION.search, under))
    hints = " ".join(" ".join(under).split())
    return replace(
        view,
        kind=Kind.SHELL if names == ["Shell"] else Kind.BOX,
        draft="" if empty else draft,
        menu=tuple(menu.values()),
        names=tuple(filter(None, rows[gap + 1 :])),
        hints=hints,
        busy=any(map(WORKING.match, under)) or bool(SPINNER.match(hints) or RETRY.match(hints)),
        home=empty or (not prompted and landmark),
    )


def _panel(rows: list[str]) -> View:
    end = max((at + 1 for at, row in enumerate(rows) if row.lstrip().startswith(BAR)), default=0)
    if not end:
        return View(Kind.UNKNOWN)
    column = rows[end - 1].index(BAR)
    start = max((at + 1 for at in range(end) if rows[at][column : column + 1] != BAR), default=0)
    view = View(
        Kind.UNKNOWN, tuple(rows[:start]), tuple(row[column + 1 :] for row in rows[start:end])
    )
    under = rows[end:]
    # A transparent theme draws no foot. Only the box has hints under it.
    if under and (FOOT.match(under[0]) or (not under[0] and any(under[1:2]))):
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
    if re.search(r"enter.*esc.*dismiss", keys):
        return replace(view, kind=Kind.QUESTION)
    return replace(view, kind=Kind.SUBAGENT) if SUBAGENT.search(heading) else View(Kind.UNKNOWN)


def _has_overlay(rows: list[str]) -> bool:
    """A dialog is centred, a quarter of the way down. The conversation shows on both sides."""
    middle, top = max(map(len, rows), default=0) / 2, len(rows) // 4
    hints = (hint for row in rows[max(0, top - 1) : top + 4] for hint in OVERLAY.finditer(row))
    return any(cells(hint.string[: hint.start()]) > middle for hint in hints)


def _has_clear_overlay(rows: list[str]) -> bool:
    """Under a transparent theme the conversation shows through a dialog: only its corners tell."""
    if any(map(FOOT.match, rows)):
        return False
    top, widest = len(rows) // 4, max(map(cells, rows), default=0)
    for row in rows[max(0, top - 1) : top + 4]:
        ends = {cells(row[: found.end()]) for found in re.finditer("esc", row)}
        for end, size, padding in product(ends, DIALOG_CELLS, (2, 4)):
            for screen in range(widest + 1, widest + 6):
                width = min(size, screen - MARGIN)
                left = (screen - width + 1) // 2
                if (
                    end == left + width - padding
                    and row[len(_first(row, left + padding)) :][:1].isupper()
                ):
                    return True
    return False


def read(screen: Screen) -> View:
    rows = [row.rstrip() for row in screen.lines]
    while rows and not rows[-1]:
        rows.pop()
    if DIFFS.match(screen.text):
        return View(Kind.DIFFS)
    sidebar = _sidebar(rows)
    beside = rows if sidebar is None else [_first(row, sidebar).rstrip() for row in rows]
    view = _panel(beside)
    if _has_overlay(rows) or _has_clear_overlay(rows):
        return View(Kind.OVERLAY, view.above, home=view.home)
    if sidebar is None or sidebar + SIDEBAR_CELLS > SIDE_BY_SIDE:
        return view
    readable = view.kind is not Kind.UNKNOWN and sidebar >= LEAST_CELLS
    return replace(view, cut=True) if readable else View(Kind.COVERED)
