"""Shapes that many agents draw."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from lazy_llm.terminals.base import Screen

RULE = re.compile(r"─{8,}")
NAMED_RULE = re.compile(r"─.*─{2,}|─{2,}.*─")  # with a name or a spinner in it


class Box(NamedTuple):
    """The rows around and between the last two rules, each without its trailing spaces."""

    above: list[str]
    top: str  # the upper rule
    rows: list[str]
    below: list[str]


def box(screen: Screen, rule: re.Pattern[str] = NAMED_RULE) -> Box | None:
    """A draft may hold a rule too, but not one as wide as the box."""
    lines = [line.rstrip() for line in screen.lines]
    rules = [at for at, line in enumerate(lines) if rule.fullmatch(line)]
    widest = max((len(lines[at]) for at in rules[-1:]), default=0)
    rules = [at for at in rules if not RULE.fullmatch(lines[at]) or len(lines[at]) == widest]
    if len(rules) < 2:
        return None
    top, bottom = rules[-2:]
    below = "\n".join(lines[bottom + 1 :]).rstrip().splitlines()
    return Box(lines[:top], lines[top], lines[top + 1 : bottom], below)


def last_block(rows: Sequence[str], margin: int) -> list[str]:
    """From the last row with a bullet in its margin; all of them if that has scrolled away."""
    heads = (at for at in reversed(range(len(rows))) if rows[at][:margin].strip())
    return list(rows[next(heads, 0) :])
