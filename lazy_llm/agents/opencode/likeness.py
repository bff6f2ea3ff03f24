"""How well a session's recent turns explain the conversation on a screen."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from lazy_llm.agents.opencode.display import BAR, Kind, View
from lazy_llm.agents.opencode.history import Exchange
from lazy_llm.api import Words, essence

# It stands before the scrollbar.
DURATION = re.compile(r"▣ .* · (?:(\d+)ms|(\d+\.\d)s|(\d+)m (\d+)s)[ █▀▄]*$")
# Prompts and tool output, a turn's footer, and the icons of tools.
NOT_PROSE = tuple(BAR + "▣→←✱◈⚙%$#─↳✓")
TELLING_LETTERS = 8  # a shorter row is found in any text by chance
CONVINCING_SHARE = 1 / 3  # thinking and rendered links are on the screen but not in a response

_essence = lru_cache(maxsize=1024)(essence)


class Likeness(NamedTuple):
    """Greater is more alike."""

    letters: int  # in the rows that these turns hold
    # Of turns, as the footers give them; these agree by chance too, so they only break ties.
    durations: int
    same_state: bool  # whether both are at work, or both idle


def _lasted(footer: re.Match[str], milliseconds: int) -> bool:
    if footer[1]:
        return int(footer[1]) == milliseconds
    if footer[2]:
        return abs(round(float(footer[2]) * 1000) - milliseconds) <= 50
    return int(footer[3]) * 60 + int(footer[4]) == milliseconds // 1000


def ends_in_footer(view: View) -> bool:
    """Whether the last thing in the conversation is the time that a turn took."""
    last = next(filter(essence, reversed(view.above)), "")
    return DURATION.search(last) is not None


def measure(view: View, exchanges: list[Exchange]) -> Likeness:
    prompts = Words([_essence(turn.prompt) for turn, _ in exchanges], TELLING_LETTERS)
    responses = Words([_essence(turn.response) for turn, _ in exchanges], TELLING_LETTERS)
    barred = {row for row in view.above if row.lstrip().startswith(BAR)}
    letters = prompts.explain(map(essence, barred))
    letters += responses.explain(map(essence, set(view.above) - barred))
    footers = filter(None, map(DURATION.search, view.above if letters else ()))
    durations = sum(
        any(_lasted(footer, took) for _, took in exchanges if took is not None)
        for footer in footers
    )
    at_work = view.busy or view.kind in (Kind.PERMISSION, Kind.REASON, Kind.QUESTION)
    return Likeness(letters, durations, at_work == bool(exchanges and not exchanges[0].turn.done))


def convinces(view: View, likeness: Likeness) -> bool:
    """Text is stored only once it is whole, so a busy screen is ahead of the database."""
    prose = (essence(row) for row in set(view.above) if not row.lstrip().startswith(NOT_PROSE))
    expected = 0 if view.busy else sum(len(row) for row in prose if len(row) >= TELLING_LETTERS)
    return likeness.letters > expected * CONVINCING_SHARE
