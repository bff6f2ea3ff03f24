"""Codex's screen: the conversation, then an input box and a footer, or a dialog in their place."""

from __future__ import annotations

import re
from typing import NamedTuple

from lazy_llm.agents.base import Sight
from lazy_llm.agents.codex import title
from lazy_llm.delivery.events import State
from lazy_llm.terminals.base import Screen

RULE = re.compile(r"─{8,}\s*")
BANNER = re.compile(r"\s*>_ OpenAI Codex \(v([^)]+)\)")
PLACEHOLDER = "Ask Codex to do anything"
SIDE_PLACEHOLDER = "Ask a follow-up question"
SPARKLE = re.compile("[⠀-⣿]")  # these twinkle in and around the empty box of a new conversation
SCROLL_ARROW = re.compile(r"\s[↑↓]\s*$")
CHOICE = re.compile(r"› \d+\. ")
MAX_FOOTER_ROWS = 6
LOADING_FOOTER = "? for shortcuts"
# In these the box is on show, but keys mean something else: in the first, Enter rewinds the conversation.
MODES = {
    r"^\s*Browsing\b": "it is browsing its transcript",
    r"^\s*reverse-i-search": "it is searching its history",
    r"esc close\s*$": "it shows its shortcuts",
}
PERMISSION, QUESTION = "it asks for permission", "it asks a question"
DIALOGS = {
    r"open in another app": "its conversation is open in another app",
    r"1\. Trust and continue": "it asks whether to trust this folder",
    r"1\. Review hooks": "it asks whether to trust its hooks",
    r"1\. Yes, proceed": PERMISSION,
    r"enter (to )?submit": QUESTION,
}
HINTS = re.compile(
    r"\besc (to )?(back|go back|cancel|close|dismiss|exit|quit|skip)|enter (to )?(confirm|continue|select|submit)"
    r"|\^c(/q)? (exit|quit)|\bq (to )?(close|quit)"
)


class Box(NamedTuple):
    rows: range
    footer: str


def _plain(line: str) -> str:
    return SPARKLE.sub(" ", line).rstrip()


def _hints(rows: list[str]) -> bool:
    return bool(HINTS.search(" ".join(" ".join([row for row in rows if row.strip()][-4:]).split())))


def _box(screen: Screen) -> Box | None:
    """Its edges are rules, or blank shaded rows where the terminal tells Codex its background colour."""
    lines = "\n".join(map(_plain, screen.lines)).rstrip().split("\n")
    start = max((at for at, line in enumerate(lines) if line[:1].strip() and not RULE.fullmatch(line)), default=0)
    if start == 0 or lines[start][:1] not in ("›", "»", "!"):
        return None
    edge = lines[start - 1]
    ends = [at for at in range(start + 1, len(lines)) if (RULE.fullmatch(lines[at]) if edge else not lines[at])]
    stop = ends[-1] if ends and len(lines) - ends[-1] <= MAX_FOOTER_ROWS + 1 else len(lines)
    if edge:
        is_box = RULE.fullmatch(edge) and stop < len(lines)
    else:  # a menu's choice has the same mark, and so has an earlier prompt above a dialog
        is_box = not CHOICE.match(lines[start]) and not _hints(lines[start + 1 :])
    return Box(range(start, stop), "\n".join(lines[stop + 1 :])) if is_box else None


def has_box(screen: Screen) -> bool:
    return _box(screen) is not None


def version(screen: Screen) -> str | None:
    return next((match[1] for line in reversed(screen.lines) if (match := BANNER.match(line))), None)


def history(screen: Screen) -> list[str] | None:
    """The rows of the conversation. None where it plainly has not begun."""
    box = _box(screen)
    lines = screen.lines[: box.rows.start - 1] if box else screen.lines
    banner = max((at for at, line in enumerate(lines) if BANNER.match(line)), default=None)
    if banner is None:
        return lines
    lines = lines[banner + 2 :]  # the row under the banner is the folder
    return lines if any(re.match(r"› (?!/)|.*Worked for ", line) for line in lines) else None


def _draft(screen: Screen, rows: range) -> str:
    shown, typed = ("".join(_plain(lines[at])[2:] for at in rows) for lines in (screen.lines, screen.typed))
    if (shown and not typed) or (shown == PLACEHOLDER and screen.cursor is None):
        return ""
    return "\n".join(SCROLL_ARROW.sub("", screen.typed[at][2:]).rstrip() for at in rows).strip()


def _dialog(screen: Screen) -> Sight:
    rows = [line for line in screen.lines if line.strip()]
    if not _hints(rows):
        return Sight(None)
    choice = max((at for at, row in enumerate(rows) if re.match(r"[\s›]*1\. ", row)), default=len(rows))
    words = " ".join(" ".join(rows[min(choice, len(rows) - 6) :]).split())
    return Sight(
        State.WAITING, next((why for sign, why in DIALOGS.items() if re.search(sign, words)), "it shows a dialog")
    )


def read(screen: Screen) -> Sight:
    box = _box(screen)
    if box is None:
        return _dialog(screen)
    first, footer, draft = _plain(screen.lines[box.rows.start]), box.footer, _draft(screen, box.rows)
    if first.startswith("!"):
        return Sight(State.WAITING, "its input box is in shell mode")
    if first[2:] == SIDE_PLACEHOLDER:
        return Sight(State.WAITING, "it shows a side chat, of which it keeps no record")
    for sign, why in MODES.items():
        if re.search(sign, footer, re.MULTILINE):
            return Sight(State.WAITING, why)
    if not draft and footer.strip() in ("", LOADING_FOOTER):
        return Sight(State.OPENING)  # a trust dialog may yet follow
    busy = title.spins(screen.title) or "Action Required" in screen.title or "esc to interrupt" in footer
    return Sight(State.BUSY if busy else State.READY, draft=draft)
