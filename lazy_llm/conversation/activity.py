"""What a turn is at, in a few words."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice, takewhile

from lazy_llm.conversation.steps import End, Prompt, Step, ToolCall, ToolResult
from lazy_llm.conversation.turns import Conversation

SUBJECT_CHARS = 80
RECENT_STEPS = 50


def one_line(text: str, chars: int) -> str:
    words = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text[: chars * 4]).strip()
    return words if len(words) <= chars else words[: chars - 1] + "…"


class Activity:
    """The oldest tool call that has no result, as an agent works through them in order."""

    def __init__(self) -> None:
        self._open: dict[str, str] = {}

    @staticmethod
    def of(conversation: Conversation) -> Activity:
        activity, recent = Activity(), islice(conversation.steps(), RECENT_STEPS)
        activity.hear(reversed(list(takewhile(lambda s: not isinstance(s, Prompt | End), recent))))
        return activity

    @property
    def words(self) -> str | None:
        return next(iter(self._open.values()), None)

    def hear(self, steps: Iterable[Step]) -> None:
        for step in steps:
            match step:
                case ToolCall(call=call, tool=tool, subject=subject):
                    words = f"{tool}: {subject}" if subject else tool
                    self._open[call] = one_line(words, SUBJECT_CHARS)
                case ToolResult(call=call):
                    self._open.pop(call, None)
                case Prompt() | End():
                    self._open.clear()
