"""pi's screen. Its box has no prompt character, and menus take its place between the same rules."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice, takewhile
from textwrap import dedent
from typing import NamedTuple

from lazy_llm.api import (
    Focus,
    Observation,
    Screen,
    State,
    Step,
    Text,
    ToolCall,
    Why,
    drawn_for,
    essence,
    fills,
    screens,
)

RULE = re.compile(r"─.*─{2,}|─{2,}.*─|─── [↑↓] \d+ more.*")
SPINNER = "[\u2801-\u28ff]"
STATUS = re.compile(rf" ?{SPINNER} (Working|.*to cancel\))")
BORDER_STATUS = re.compile(rf"── (?![↑↓] \d)(.*{SPINNER}|Working|Retrying|.*to cancel\))")
PENDING = re.compile(r" ?(Steering: |Follow-up: |↳ .* to edit all)")
MENU_ROW = re.compile(r">|.* to cancel|.*Type to search.*")
SEARCH = re.compile(r"│.*(Find in transcript|No matches|\d+/\d+) *.*│$")
GAUGE = re.compile(r"([\d.]+)%/[\d.]+[kM]?(?:.*  (?:\(\S+\) )?(\S+)(?: •.*)?$)?")
DIALOG = re.compile(
    r"\n(?P<title>.+?)\n\n"
    r"(?:>(?P<typed>[^\n]*)\n\n \S+ submit"
    r"|(?P<list>(?: [→ ] [^\n]*\n(?: \S[^\n]*\n)*)+)\n ↑↓ navigate"
    r"\s+\S+\s+select)\s+\S+\s+cancel\n",
    re.DOTALL,
)
COUNTDOWN = re.compile(r"\s\(\d+s\)$", re.MULTILINE)
NEW_RUN = re.compile(r" ?▀▀█ +v\d|To resume this session:$")  # above it is an earlier one's output
RECENT_STEPS = 8
STATUS_ROWS = 6  # above the box, where widgets may stand too


class Dialog(NamedTuple):
    """What `select`, `confirm` or `input` of an extension draws. An input has no options.

    A list that scrolls is none, as it cannot be read whole.
    """

    title: str
    options: tuple[str, ...]
    focus: Focus | None
    typed: str


def box(screen: Screen) -> screens.Box | None:
    """Its rules span the screen, unlike one in a draft. A status may have a few wide characters."""
    rows = map(str.rstrip, reversed(screen.lines))
    width = len(next(filter(RULE.fullmatch, rows), ""))
    return screens.box(screen, re.compile(rf"(?=.{{{max(width - 4, 0)}}})({RULE.pattern})"))


def dialog(screen: Screen) -> Dialog | None:
    found = (shown := box(screen)) and DIALOG.fullmatch("\n".join(shown.rows))
    if not found:
        return None
    entries = re.findall(r"^ ([→ ]) (.*(?:\n [^→ ].*)*)", found["list"] or "", re.MULTILINE)
    options = tuple(" ".join(label.split()) for _, label in entries)
    marked = (Focus(options[at], at) for at, (mark, _) in enumerate(entries) if mark == "→")
    title = dedent(COUNTDOWN.sub("", found["title"]))
    return Dialog(title, options, next(marked, None), (found["typed"] or "").strip())


def _is_menu(rows: list[str]) -> bool:
    return len(rows) > 2 and (not rows[0] or any(map(MENU_ROW.fullmatch, rows)))


def read(screen: Screen, ours: str = "") -> Observation:
    """`ours` is the prompt that is being sent, which may look like a menu."""
    if (shown := box(screen)) is None or not shown.rows:
        return Observation(None)
    draft = dedent("\n".join(shown.rows)).strip()
    if asked := dialog(screen):
        trust = asked.title.startswith("Trust project folder?")
        return Observation(State.WAITING, Why.TRUST() if trust else Why.DIALOG())
    if draft and _is_menu(shown.rows) and not fills(draft, ours):
        return Observation(State.WAITING, Why.DIALOG())
    if any(map(SEARCH.search, shown.above[:STATUS_ROWS])):
        return Observation(State.WAITING, Why.VIEW("its transcript is being searched"))
    # An extension's own editor has the spinner above it, as does a `!` line.
    last = [row for row in shown.above if row][-STATUS_ROWS:]
    busy = BORDER_STATUS.match(shown.top) or any(map(STATUS.match, last))
    return Observation(State.BUSY if busy else State.READY, draft=draft)


def has_status(screen: Screen) -> bool:
    """Words in its upper rule: an extension's own spinner, or its decoration."""
    return bool((shown := box(screen)) and shown.top.startswith("── "))


def conversation(screen: Screen) -> list[str]:
    """The rows above the box, without the scroll bar, the spinner and the prompts that wait."""
    shown = box(screen)
    rows = [row.rstrip("│┃ ") for row in (shown.above if shown else ())]
    rows = rows[max((at for at, row in enumerate(rows) if NEW_RUN.match(row)), default=0) :]
    return list(takewhile(lambda row: not (PENDING.match(row) or STATUS.match(row)), rows))


def writing(screen: Screen, steps: Iterable[Step]) -> str:
    """Nothing marks a reply, so it is the last block unless the newest steps account for that."""
    block = _last_block(screen)
    first, last = block.partition("\n")[0], block.rpartition("\n")[2]
    for step in islice(steps, RECENT_STEPS):
        known = essence(drawn_for(step))
        if isinstance(step, ToolCall) and first.startswith(("$ ", f"{step.tool} ")):
            return ""
        # A new reply may begin as the one before did, which a frame that lags still shows.
        if essence(first) in known and (essence(last) in known or not isinstance(step, Text)):
            return ""
    return "" if scrolled(screen) else block


def scrolled(screen: Screen) -> bool:
    return "↓ Jump to latest message" in screen.text


def _last_block(screen: Screen) -> str:
    """A prompt and a tool call are padded, so two blank rows set them off from a reply."""
    text = "\n".join(conversation(screen)).rstrip()
    return dedent(text.rpartition("\n\n\n")[2]).strip("\n")


def footer(screen: Screen) -> str:
    return "\n".join(shown.below) if (shown := box(screen)) else ""
