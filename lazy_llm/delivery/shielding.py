"""Keeping a prompt from running as a command, in agents that trim a space before it."""

from __future__ import annotations

import re

SHIELD = "\u200b"
COMMAND = re.compile(r"\s*(!|/[^\s/]*(\s|\Z))")  # a path such as /usr/bin is none
CAVEAT = "the agent would run this text as a command, so a zero-width space goes before it"


def shield(text: str, command: re.Pattern[str] = COMMAND) -> tuple[str, str | None]:
    """The text to paste, and a caveat where it differs."""
    return (SHIELD + text.lstrip(), CAVEAT) if command.match(text) else (text, None)


def unshield(recorded: str, command: re.Pattern[str] = COMMAND) -> str:
    """A prompt as the user wrote it."""
    text = recorded.removeprefix(SHIELD)
    return text if text.startswith(("!", "/")) or command.match(text) else recorded
