"""The model's text on the screen, which the rollout gets only once it is whole."""

from __future__ import annotations

import re
from itertools import takewhile

from lazy_llm.agents.codex import display
from lazy_llm.api import Screen, State

STATUS = re.compile(r".*\((\d+[hm] )*\d+s( •|\)|…)|• Working\b.*…$")
QUEUED = re.compile(r"• (Messages to be submitted|Queued follow-up)")
AFTER = re.compile(r" +(▸ |Worked for |\d+ background terminals? running)")  # follows model text


def read(screen: Screen) -> str:
    """The row that says what it is working on gives way to text while that streams."""
    if display.read(screen).state not in (State.READY, State.BUSY) or display.has_popup(screen):
        return ""
    rows = [row.rstrip() for row in display.history(screen) or ()]
    rows = list(takewhile(lambda row: not QUEUED.match(row), rows))
    start = max((at for at, row in enumerate(rows) if row[:1].strip()), default=-1)
    if start < 0 or (start == 0 and rows[0].startswith("›")):  # the prompt sticks to the top
        rows = rows[start + 1 :]
    elif rows[start].startswith("• ") and not STATUS.match(rows[start]):
        rows = rows[start:]
    else:
        return ""
    text = takewhile(lambda row: not AFTER.match(row), rows)
    return "\n".join(row[display.MARGIN :] for row in text).strip()
