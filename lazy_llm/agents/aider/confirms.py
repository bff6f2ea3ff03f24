"""Aider's yes/no confirms as permission requests."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents.aider import edits
from lazy_llm.agents.aider.settings import Settings
from lazy_llm.api import Choice, Offer, Permission, ShellCommand, squeeze

HAS_SUBJECT = re.compile(
    r"Run shell|Run pip|Add (file|URL) to|Create new file|Allow edits"
    r"|Open .*(URL|url)|Would you like to see"
)
EDITS = re.compile(r"Create new file|Allow edits|Edit the files")
EDITS_ONE = re.compile(r"Create new file|Allow edits")
FORMAT = re.compile(r"^> (?:Main model|Editor model|Model): .* with ([\w-]+) edit format", re.M)
MAX_LINES = 2000
ADDS = Choice("Allow, and add the file to the chat", "Aider edits files in the chat without asking")
# Its "Don't ask again" and "Skip all" are refusals.
ALL = Offer("all", "Allow all", "Covers the rest of the files or URLs that this one message names")
BY_LINE = "Each line runs in a shell of its own."
UNKNOWN = "The result cannot be worked out, so this is the model's own text:"


def _root(settings: Settings, history: str) -> Path | None:
    """Outside a repository it is the common folder of the chat's files at each change of mode."""
    moved = re.search(r"^#### /|^> Added .* to the chat|^> Editor model", history, re.MULTILINE)
    return settings.repository or (None if moved else settings.cwd)


def command(asked: Permission, settings: Settings, history: str) -> Permission:
    if (root := _root(settings, history)) is None:
        return asked
    notes = (BY_LINE,) if "\n" in asked.detail else ()
    return replace(asked, command=ShellCommand(asked.detail, str(root)), notes=notes)


def edit(asked: Permission, name: str, reply: str, settings: Settings, history: str) -> Permission:
    root, form = _root(settings, history), "".join(FORMAT.findall(history)[-1:])
    found = root and edits.pending(reply, form, root / name, name, settings)
    if not found:
        return replace(asked, detail=f"{name}\n\n{UNKNOWN}\n\n{reply}", once=ADDS)
    return replace(asked, edits=(found,), once=ADDS)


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
