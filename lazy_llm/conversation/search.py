"""Finding a pattern in a conversation's prompts and responses."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lazy_llm.conversation.prefilter import Prefilter
from lazy_llm.conversation.sieve import Siftable
from lazy_llm.conversation.turns import Conversation, Turn
from lazy_llm.errors import LlmError
from lazy_llm.system.matcher import Matcher


class Hit(NamedTuple):
    line: int  # from 1
    column: int  # in characters, from 0
    text: str  # the whole line


@dataclass(frozen=True)
class Passage:
    """A prompt or a response, and its lines that match."""

    turn: Turn
    number: int | None  # as pulls count; a turn without a response has none
    part: Literal["prompt", "response"]
    hits: list[Hit]

    @property
    def text(self) -> str:
        return self.turn.prompt if self.part == "prompt" else self.turn.response

    @property
    def label(self) -> str:
        return f"{self.part} {self.number}" if self.number else "unanswered prompt"


def parse(pattern: str) -> re.Pattern[str]:
    """A Python regular expression. Only a capital makes case matter, as with 'smartcase'."""
    if not pattern:
        raise LlmError("the pattern is empty")
    letters = re.sub(r"\\.", "", pattern)
    try:
        return re.compile(pattern, re.IGNORECASE if letters == letters.lower() else 0)
    except (re.error, OverflowError, RecursionError) as error:
        problem = f"{pattern[:60]!r} is not a Python regular expression: {error}"
        raise LlmError(f"{problem} (a backslash makes a sign literal)") from None


def _hits(text: str, matcher: Matcher) -> list[Hit]:
    lines = text.split("\n") if text else []
    return [Hit(at + 1, column, lines[at]) for at, column in matcher.starts(lines)]


def passages(
    conversation: Conversation,
    pattern: re.Pattern[str],
    stopped: Callable[[], bool] = lambda: False,
    sieve: Prefilter | None = None,
) -> Iterator[Passage]:
    """Newest first."""
    count, sieve = 0, sieve or Prefilter(pattern, stopped)
    turns = sieve.sift(conversation) if isinstance(conversation, Siftable) else conversation.turns()
    with closing(Matcher(pattern)) as matcher:
        for turn in turns:
            if stopped():
                return
            if isinstance(turn, bool):
                count += turn
                continue
            count += bool(turn.response)
            number = count if turn.response else None
            if hits := _hits(turn.response, matcher):
                yield Passage(turn, number, "response", hits)
            if hits := _hits(turn.prompt, matcher):
                yield Passage(turn, number, "prompt", hits)
