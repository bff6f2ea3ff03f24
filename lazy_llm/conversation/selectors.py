"""`N` and `START:END`: which responses to pull, and their text."""

from __future__ import annotations

import re
from itertools import islice

from lazy_llm.conversation.turns import Conversation, Turn
from lazy_llm.errors import LlmError

SELECTOR = re.compile(r"([0-9]{1,15})(?:(?:\s*[:-]\s*|\s+)([0-9]{1,15}))?")


def parse(selector: str, noun: str = "response") -> range:
    selector = selector.strip()
    match = SELECTOR.fullmatch(selector or "1")
    if not match:
        raise LlmError(f"{selector[:40]!r} is not a {noun} number or a START:END range")
    start, end = int(match[1]), int(match[2] or match[1])
    if 0 in (start, end):
        raise LlmError(f"{noun}s are numbered from 1, the newest")
    if start > end:
        raise LlmError(f"the range {start}:{end} runs backwards; write {end}:{start}")
    return range(start, end + 1)


def _tally(count: int) -> str:
    return {0: "there are no responses yet", 1: "there is 1 response"}.get(
        count, f"there are {count} responses"
    )


def select(conversation: Conversation, selector: str) -> dict[int, Turn]:
    """The turns by number, newest first. An error says how many responses exist."""
    try:
        wanted = parse(selector)
    except LlmError as error:
        raise LlmError(f"{error} ({_tally(sum(1 for _ in conversation.responses()))})") from None
    found, count = {}, 0
    for count, turn in enumerate(islice(conversation.responses(), wanted[-1]), 1):
        if count in wanted:
            found[count] = turn
    if count < wanted[-1]:
        raise LlmError(f"no response {wanted[-1]}: {_tally(count)}" if count else _tally(0))
    return found


def render(turns: dict[int, Turn]) -> str:
    first = next(iter(turns))
    return "".join(
        turn.response if number == first else f"\n\n--- Response {number} ---\n\n{turn.response}"
        for number, turn in turns.items()
    )
