"""The reply that Gemini CLI is drawing. It records one only when the stream has ended."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from lazy_llm.agents.gemini import display, layout
from lazy_llm.api import Screen

MARGIN = "  "
TOOL = re.compile(r" ?[╭│╰]|  [✓xo?⊶⊷-]  \S")
STATUS = re.compile(r"  (Queued \(press|Executing Hook|.*\(esc to cancel, \d)")
PROSE = re.compile(r"  \S")  # a tool's diff is indented further


def _without_hints(rows: Sequence[str]) -> Iterator[str]:
    """A steering hint is drawn where the reply had got to."""
    in_hint = False
    for row in rows:
        edge = bool(layout.EDGE.fullmatch(row)) and not row.startswith(layout.RULE)
        in_hint = bool(layout.HINT.match(row)) or (in_hint and row.startswith("   "))
        if not (in_hint or edge):
            yield row


def _is_text(row: str) -> bool:
    return not row or (row.startswith(MARGIN) and not (TOOL.match(row) or STATUS.match(row)))


def _over_status(lines: Sequence[str], start: int) -> Sequence[str]:
    """With no spinner, the row that says what it is doing is indented like a reply."""
    if activity := layout.activity(lines, start):
        start = next(at for at in reversed(range(start)) if lines[at] == activity)
    return lines[:start]


def read(screen: Screen) -> str:
    lines = layout.rows(screen.lines)
    box = layout.box(lines)
    rows = list(_without_hints(_over_status(lines, box.start))) if box else []
    start = next((at for at in reversed(range(len(rows))) if layout.is_said(rows[at])), None)
    if start is not None:
        if not rows[start].startswith("✦"):
            return ""
        rows = [MARGIN + rows[start][len(MARGIN) :], *rows[start + 1 :]]
    text = list(takewhile(_is_text, rows))
    if any(map(TOOL.match, rows[len(text) :][:1])):
        return ""
    if start is None and not any(map(PROSE.match, text)):
        return ""
    own = (row for row in text if not display.ASIDE.fullmatch(row))
    return "\n".join(row[len(MARGIN) :] for row in own).strip("\n")
