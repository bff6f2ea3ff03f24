"""Gemini CLI's screen: an input box at the bottom, or a framed dialog in its place."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lazy_llm.agents.base import Sight
from lazy_llm.delivery.events import State
from lazy_llm.terminals.base import Screen

SIGN = re.compile(r" ?([>*!]|\(r:\))( |$)")  # "*" in YOLO mode; the others are shell mode and history search
EDGE = re.compile(r"\s*([▀▄─])\1{7,}\s*")
EMPTY = re.compile(r"  (Type your (message|shell)|Press '(Esc|i)' for)")
NORMAL_MODE = "  Press 'i' for"
WORKING = re.compile(r"^ ?[\u2800-\u28ff] |^ ?\S.*\(esc to cancel, \d|^ {0,2}Queued \(press", re.MULTILINE)
DIALOG = re.compile(r"●|\besc\b", re.IGNORECASE)
BROWSER = re.compile(r"^ ?(Chat Sessions \(|No auto-saved conversations)", re.MULTILINE)
BANNER = re.compile(r"^(?: ?▝▜▄ +)?Gemini CLI v\d.*", re.MULTILINE)
STATUS_ROWS = 8  # the most that stand between the conversation and the box
MENU_CHARS = 12
PERMISSION = "it asks for permission"
QUESTION = "it asks a question"


def dialog(screen: Screen) -> list[str]:
    """The rows inside the frame at the bottom of the screen, if there is one. Its top may have scrolled off."""
    lines = screen.text.split("\n")
    end = next((at for at in reversed(range(len(lines))) if re.match(r" ?╰─", lines[at])), None)
    if end is None or any(SIGN.match(line) for line in lines[end:]):
        return []
    start = next((at + 1 for at in reversed(range(end)) if not re.match(r" ?│", lines[at])), 0)
    return [re.sub(r"^ ?│ ?| *│$", "", line) for line in lines[start:end]]


def _why(rows: Sequence[str]) -> str:
    words = " ".join(" ".join(rows).split())
    if re.search(r"\d\. Allow once", words):
        return PERMISSION
    if "Answer Questions" in words or re.search(r"to switch questions|to edit answers", words):
        return QUESTION
    return "it asks whether to trust this folder" if "Trust folder" in words else "it shows a dialog"


def _box(lines: Sequence[str]) -> range | None:
    """An earlier prompt is drawn just as the box is: only the placeholder, or what stands around it, tells."""
    start = next((at for at in reversed(range(len(lines))) if SIGN.match(lines[at])), None)
    if start is None:
        return None
    if EMPTY.match(SIGN.sub("", lines[start], count=1)):
        return range(start, start + 1)
    rows = range(start + 1, len(lines))
    end = next((at for at in rows if lines[at].strip() and not lines[at].startswith("   ")), len(lines))
    above = [
        line for line in lines[max(0, start - STATUS_ROWS) : start] if line.startswith("────────") or SIGN.match(line)
    ]
    ruled = bool(above) and not SIGN.match(above[-1])
    last = all(EDGE.fullmatch(line) or not line.strip() for line in lines[end:])
    return range(start, end) if (ruled or last) and not any(line.startswith("✦") for line in lines[end:]) else None


def box_rows(screen: Screen) -> list[str]:
    """Blank ones too, which a draft leaves out."""
    return [screen.lines[at].rstrip() for at in _box(screen.lines) or ()]


def offers(screen: Screen, command: str) -> bool:
    """Whether the completion menu lists this command. A narrow one cuts long names."""
    return any(line.startswith(f" {command[1:MENU_CHARS]}") for line in screen.lines)


def conversation(lines: Sequence[str]) -> str:
    """From a scrollback. What an earlier run or session left is above the last banner."""
    box = _box(lines)
    return BANNER.split("\n".join(lines[: box.start if box else None]))[-1]


def read(screen: Screen) -> Sight:
    """The title says Ready at most dialogs, and the user can turn it off, so it is only ever a reason to wait."""
    lines = screen.text.split("\n")
    asks, works = screen.title.startswith("✋"), screen.title.startswith(("✦", "⏲"))
    rows, box = dialog(screen), _box(lines)
    if rows and (asks or DIALOG.search(" ".join(rows))):
        return Sight(State.WAITING, _why(rows))
    if box is None or rows:
        if asks or BROWSER.search(screen.text):
            return Sight(State.WAITING, "it shows a dialog")
        return Sight(State.BUSY if works else None)
    if asks:
        return Sight(State.WAITING, "it needs you")
    first = SIGN.sub("", lines[box.start], count=1)
    if lines[box.start].lstrip()[0] in "!(":
        return Sight(State.WAITING, "its input box is in shell or search mode")
    if first.startswith(NORMAL_MODE):
        return Sight(State.WAITING, "its input box is in Vim's Normal mode")
    draft = "" if EMPTY.match(first) else "\n".join([first, *(line[3:] for line in lines[box.start + 1 : box.stop])])
    above = lines[max(0, box.start - STATUS_ROWS) : box.start]
    status = "\n".join(line for line in above if not (line.startswith(("✦", "   ")) or SIGN.match(line)))
    # A draft of spaces alone hides the placeholder, and is trimmed from what we send.
    return Sight(State.BUSY if works or WORKING.search(status) else State.READY, draft=draft.strip())
