"""Aider's yes/no confirms as permission requests."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lazy_llm.api import squeeze

HAS_SUBJECT = re.compile(
    r"Run shell|Run pip|Add (file|URL) to|Create new file|Allow edits"
    r"|Open .*(URL|url)|Would you like to see"
)
EDITS = re.compile(r"Create new file|Allow edits|Edit the files")
MAX_LINES = 2000


def subject(history: str, above: Sequence[str]) -> str | None:
    """A confirm's exact subject: the history's note that shows, wrapped, above the question."""
    shown = {squeeze("".join(above[at:])) for at in range(len(above)) if not above[at].strip()} - {
        ""
    }
    longest, lines = max(map(len, shown), default=0), history.split("\n")[-MAX_LINES:]
    found = []
    for start in (at for at, line in enumerate(lines) if line.startswith("> ")):
        text = ""
        for end in range(start, len(lines)):
            text += squeeze(lines[end][2 if end == start else 0 :])
            if len(text) > longest:
                break
            if lines[end].endswith("  ") and text in shown:
                found.append(
                    (
                        len(text),
                        start,
                        "\n".join(line.rstrip() for line in lines[start : end + 1])[2:],
                    )
                )
    return max(found)[2] if found else None
