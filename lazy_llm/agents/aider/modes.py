"""Aider's chat modes. Its prompt names the mode, or in code mode any unusual edit format."""

from __future__ import annotations

from lazy_llm.api import Mode

MODES = (
    Mode("code", "Edits the files in the chat", 2),
    Mode("ask", "Answers, and changes nothing", 0),
    Mode("architect", "One model proposes a change, and another makes it", 2),
    Mode("context", "Adds the files that a request needs to the chat", 1),
)
NAMED = ("ask", "architect", "context", "help")


def of(edit_format: str) -> str:
    return edit_format if edit_format in NAMED else "code"
