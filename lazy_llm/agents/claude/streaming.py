"""The reply that Claude Code is drawing. While text streams in, no spinner stands below it."""

from __future__ import annotations

import re

from lazy_llm.agents.claude import display, modes
from lazy_llm.api import Screen, cells

BULLETS = ("● ", "⏺ ")
MARGIN = 2
PANEL_EDGE = "│"
TASKS = re.compile(r"  (\d+/\d+ tasks? done|\d+ tasks? \(\d+ done)")
QUEUED = re.compile(r"  ⎿\s+Queued\b")
SPEAKER = re.compile(r"(claude|you|tool): ")
RETRY = re.compile(r"[·✢✳✶✻✽*] (.+?) · [Rr]etrying in .*?(attempt \d+/\d+)")


def _left_of_panel(rows: list[str]) -> list[str]:
    """The edge of the diff panel runs down every row."""
    if not (rows and all(PANEL_EDGE in row for row in rows)):
        return rows
    column = cells(rows[-1].partition(PANEL_EDGE)[0])

    def cut(row: str) -> str:
        edges = (edge.start() for edge in re.finditer(PANEL_EDGE, row))
        return row[: next((at for at in edges if cells(row[:at]) >= column), None)]

    return list(map(cut, rows))


def _head(rows: list[str]) -> int | None:
    """Where the last block begins. None if that has scrolled away."""
    return next((at for at in reversed(range(len(rows))) if rows[at][:1].strip()), None)


def text(screen: Screen) -> str:
    # The last row is kept for hints.
    rows = [row.rstrip() for row in _left_of_panel(display.above_box(screen))[:-1]]
    rows = rows[: next((at for at in reversed(range(len(rows))) if TASKS.match(rows[at])), None)]
    at = _head(rows)
    if any(map(QUEUED.match, rows[at:])):
        while at is not None and rows[at].startswith("❯"):
            rows = rows[:at]
            at = _head(rows)
    block = rows[at:]
    # A request that fails is recorded only after the last attempt, which can take minutes.
    if retry := RETRY.match(" ".join(map(str.strip, block))):
        return f"{retry[1]} · {retry[2]}"
    is_text = at is None or block[0].startswith(BULLETS)
    if not is_text or any(row.lstrip().startswith("⎿") for row in block):
        return ""
    return "\n".join(row[MARGIN:] for row in block).strip("\n")


def plain_text(screen: Screen) -> str:
    """In screen-reader mode, where the mode's row ends the conversation."""
    rows = display.above_plain_box(screen)
    rows = rows[: next((at for at in reversed(range(len(rows))) if modes.PLAIN.match(rows[at])), 0)]
    at = next((at for at in reversed(range(len(rows))) if SPEAKER.match(rows[at])), None)
    block = rows[at:]
    if at is not None and not block[0].startswith("claude: "):
        return ""
    spinner = any(row.endswith("…") for row in block[1:])
    return "" if spinner else "\n".join(block).removeprefix("claude: ").strip("\n")
