"""`[AGENT:]N [AGENT:]N`: the two responses of a diff."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lazy_llm.errors import LlmError

USAGE = "name two responses, each as N, AGENT or AGENT:N, such as `2 1` or `claude:1 codex:1`"


def _side(word: str) -> tuple[str | None, str]:
    name, colon, number = word.rpartition(":")
    if re.fullmatch("[0-9]+", number) and not name.isdigit():
        return name or None, number
    if colon or re.match(r"-|[0-9]+-", word):
        raise LlmError(f"{word[:40]!r} is not one response: {USAGE}")
    return word, "1"


def pair(words: Sequence[str]) -> list[tuple[str | None, str]]:
    """Each side's agent, if it names one, and number. With no words, the last two responses."""
    if len(words) not in (0, 2):
        raise LlmError(USAGE)
    return [_side(word) for word in words or ("2", "1")]
