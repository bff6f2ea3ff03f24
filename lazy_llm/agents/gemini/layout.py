"""Gemini CLI's screen layout: the conversation, then status rows, the input box and a footer."""

from __future__ import annotations

import re
from collections.abc import Sequence

# "*" in YOLO mode; the others are shell mode and history search. An earlier prompt has a sign too.
SIGN = re.compile(r" ?(?:🎤 +)?([>*!]|\(r:\))( |$)")
EDGE = re.compile(r"\s*([▀▄─])\1{7,}\s*")
RULE = "────────"
EMPTY = re.compile(r"  (Type your (message|shell)|Press '(Esc|i)' for)")
SCROLLBAR = re.compile(r"(?<![▀▄█])[▀▄█]$")
BANNER = re.compile(r"^(?: ?▝▜▄ +)?Gemini CLI v\d.*", re.MULTILINE)
HINT = re.compile(r" ?💡 +Steering Hint: ")
FRAMED = re.compile(r" ?[│╭╰]")
VIM_FOOTER = (" [INSERT]", " [NORMAL]")
STATUS_ROWS = 24  # the most that stand between the conversation and the box, with a menu open
MODE_ROWS = 8  # and between its status rule and the box, with none


def rows(lines: Sequence[str]) -> list[str]:
    """Without the scrollbar that the alternate buffer has in its last column."""
    return [SCROLLBAR.sub("", line.rstrip()).rstrip() for line in lines]


def is_said(line: str) -> bool:
    """Whether a prompt or a reply begins here."""
    return line.startswith("✦") or bool(SIGN.match(line) and "Shell awaiting input" not in line)


def above(lines: Sequence[str], start: int) -> list[str]:
    """The rows from the last prompt or reply to this row, less frames like the debug console."""
    found: list[str] = []
    for line in reversed(lines[:start]):
        if is_said(line) or len(found) == STATUS_ROWS:
            break
        if not FRAMED.match(line):
            found.append(line)
    return found[::-1]


def box(lines: Sequence[str]) -> range | None:
    """An earlier prompt is drawn just like the box: only the placeholder or surroundings tell."""
    start = next((at for at in reversed(range(len(lines))) if SIGN.match(lines[at])), None)
    if start is None or not lines[start].startswith(" "):
        return None
    if EMPTY.match(SIGN.sub("", lines[start], count=1)):
        return range(start, start + 1)
    below = range(start + 1, len(lines))
    end = next(
        (at for at in below if lines[at].strip() and not lines[at].startswith("   ")), len(lines)
    )
    if (
        end < len(lines)
        and lines[end].startswith(VIM_FOOTER)
        and end - 2 > start
        and not lines[end - 2]
    ):
        # The footer's labels are indented, and with few colours only a blank row ends the box.
        end -= 1
    ruled = any(line.startswith(RULE) for line in above(lines, start))
    last = all(EDGE.fullmatch(line) or not line.strip() for line in lines[end:])
    replied = any(line.startswith("✦") for line in lines[end:])
    return range(start, end) if (ruled or last) and not replied else None


def activity(lines: Sequence[str], start: int) -> str:
    """The row over the status rule, which says what it is doing.

    The minimal layout may have no rule.
    """
    upwards = above(lines, start)[::-1]
    while upwards and (not upwards[0] or EDGE.fullmatch(upwards[0])):  # the top of the box
        del upwards[0]
    rule = next((at for at, line in enumerate(upwards[:MODE_ROWS]) if line.startswith(RULE)), None)
    return "" if rule is None else "".join(upwards[rule + 1 : rule + 2])


def frame(lines: Sequence[str], end: int, corner: str = "╰") -> list[str]:
    """The rows inside the last frame before this row, unless more has been said since.

    Its top may be gone.
    """
    for bottom in reversed(range(end)):
        if re.match(f" ?{corner}─", lines[bottom]):
            top = next(
                (at + 1 for at in reversed(range(bottom)) if not re.match(r" ?│", lines[at])), 0
            )
            return [re.sub(r"^ ?│ ?| *│$", "", line) for line in lines[top:bottom]]
        if is_said(lines[bottom]) or BANNER.match(lines[bottom]):
            break
    return []


def frame_over(lines: Sequence[str], start: int, corner: str = "╰") -> list[str]:
    """A frame that is live over the box has a blank row under it.

    One that an earlier run left has its last words.
    """
    bottom = next((at for at in reversed(range(start)) if lines[at].startswith(corner)), None)
    return frame(lines, start, corner) if bottom is not None and not lines[bottom + 1] else []
