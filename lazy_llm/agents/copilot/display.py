"""Copilot CLI's screen. The conversation is indented, so it cannot pass for a box or a dialog."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from lazy_llm.api import Observation, Screen, State, Why, screens

# The box is between rules, or on a rail where the terminal tells its colours.
EDGE = re.compile(r"─{8,}|╻▄{8,}|╹▀{8,}")
MARGIN = re.compile(r"^(❯|┃|Start of Prompt Indicator)")
WORKING = re.compile(r"esc (esc|again to) (interrupt|edit prompt|cancel)|Cancelling|[●◉◎○] \w")
IDLE = re.compile(r"Interactive|Plan|Autopilot|-- [A-Z]+ --|use sidebar|again to (rew|exit|clear)")
LOADING = re.compile(r"Loading\b(?!.* esc )|Resuming session|Applying managed")
HINTS = re.compile(r"\besc\s+(to\s+)?(cancel|close|back|go back|exit)|enter to select", re.I)
FORM = " Copilot needs information."
TOOL = re.compile(r" ● (Edit|Create|Delete|Read|Search|List|Todo|Asked user|Skill)\b|   [│└] ")


class Box(NamedTuple):
    above: list[str]
    rows: list[str]
    footer: str  # any row after it is the user's status line


def _has_sidebar(screen: Screen) -> bool:
    return bool(screen.lines) and all(re.match(r" [^│]{9,}│", row) for row in screen.lines[:4])


def rows(screen: Screen) -> list[str]:
    """Without the sidebar and the scrollbar."""
    lines = (
        [row.partition("│")[2] for row in screen.lines] if _has_sidebar(screen) else screen.lines
    )
    return [re.sub(r" ┃$", "", row.rstrip()).rstrip() for row in lines]


def box(screen: Screen) -> Box | None:
    lines = rows(screen)
    edges = [at for at, row in enumerate(lines) if EDGE.fullmatch(row)]
    if len(edges) < 2:
        return None
    top, bottom = edges[-2:]
    inside = lines[top + 1 : bottom]
    if not (inside and inside[0][:1].strip()) or edges[-3:-2] == [top - 1]:
        return None  # a form, or the field under one
    return Box(lines[:top], inside, "".join(lines[bottom + 1 : bottom + 2]))


def footer(screen: Screen) -> str:
    return found.footer if (found := box(screen)) else ""


def form(screen: Screen) -> list[str]:
    """The rows of the form that is up, if one is. A tall one has lost its top."""
    lines = rows(screen)
    top = max((at for at, row in enumerate(lines) if row == FORM), default=0)
    return lines[top:] if re.search(r"ctrl\+d\s+decline", "\n".join(lines[top:])) else []


def read(screen: Screen) -> Observation:
    hints = "".join(row.partition("│")[0] for row in screen.lines[-3:]) + footer(screen)
    if _has_sidebar(screen) and re.search("x close|focus timeline", hints):
        return Observation(State.WAITING, Why.VIEW("its sidebar has the keyboard"))
    if not (found := box(screen)):
        return _without_box(screen)
    if found.rows[0].startswith("!") or "Shell ·" in found.footer:
        return Observation(State.WAITING, Why.MODE())
    draft = "\n".join(MARGIN.sub("", row).strip() for row in found.rows)
    seen = Observation(State.READY, draft=draft.strip() or draft)
    if re.search("esc (esc|again to) stop agents", found.footer):
        return replace(seen, background=True)
    if LOADING.search(found.footer):
        return Observation(State.OPENING)
    if WORKING.search(found.footer):
        return replace(seen, state=State.BUSY)
    if "close help" in found.footer:
        return Observation(State.WAITING, Why.DIALOG())
    return seen if IDLE.search(found.footer) else Observation(None)


def _without_box(screen: Screen) -> Observation:
    lines = rows(screen)
    dialog = " ".join(row for row in lines if not row.startswith("   "))
    if screen.text.endswith("Use `fg` to resume."):
        return Observation(None, Why.SUSPENDED())
    if form(screen):
        return Observation(State.WAITING, Why.QUESTION())
    if re.search(r" Current .*\[\w", "".join(lines[:1])):
        return Observation(State.WAITING, Why.VIEW())
    if not HINTS.search(dialog):
        return Observation(State.OPENING if LOADING.search(dialog) else None)
    if re.search("Confirm folder trust|Do you trust the files", dialog):
        return Observation(State.WAITING, Why.TRUST())
    asks = re.search("Do you want to|Plan Ready for Review|Suggest changes", dialog)
    return Observation(State.WAITING, Why.PERMISSION() if asks else Why.DIALOG())


def writing(screen: Screen) -> str:
    above = found.above[1:-1] if (found := box(screen)) else []  # less the tabs and the folder
    block = screens.last_block([row for row in above if not re.match(r" [/~\[]", row)], 2)
    if not block or block[0][:2].strip() not in ("", "●") or any(map(TOOL.match, block)):
        return ""
    return "\n".join(row[3:] for row in block).strip("\n")
