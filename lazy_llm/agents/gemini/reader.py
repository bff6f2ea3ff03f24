"""The screen in Gemini CLI's screen-reader mode: plain lines, no frames, and the input box last."""

from __future__ import annotations

import re
from collections.abc import Sequence

SIGN = re.compile(r"(> |>$|YOLO mode|Plan mode|Accepting edits|Shell mode|\(r:\))( |$)")
# The row over the box. It names the approval mode, and the key that changes that.
MODE = re.compile(r"(YOLO|auto-accept edits|plan) \S+|\S+ to accept edits|shell mode enabled")
MODE_ROWS = 5  # a summary of the context may follow it
WORKING = re.compile(
    r"^(responding (.|\n)*\(esc|Executing Hook|! Shell awaiting|Queued \(press)", re.MULTILINE
)
STATUS_ROWS = 8
SPEAKERS = {"User:  ": "> ", "Model:  ": "✦ "}


def box(lines: Sequence[str]) -> range | None:
    for at in reversed(range(len(lines))):
        if lines[at].startswith(tuple(SPEAKERS)):
            break
        if SIGN.match(lines[at]) and any(map(MODE.match, lines[max(0, at - MODE_ROWS) : at])):
            return range(at, len(lines))
    return None


def works(lines: Sequence[str], start: int) -> bool:
    return bool(WORKING.search("\n".join(lines[max(0, start - STATUS_ROWS) : start])))


def as_drawn(lines: Sequence[str]) -> list[str]:
    """The conversation with the usual signs. Only the reply marks where a prompt ends."""
    drawn, indent = [], ""
    for line in lines:
        if speaker := next((name for name in SPEAKERS if line.startswith(name)), None):
            indent = "  " if SPEAKERS[speaker] == "> " else ""
            drawn.append(SPEAKERS[speaker] + line.removeprefix(speaker))
        else:
            drawn.append(indent + line)
    return drawn
