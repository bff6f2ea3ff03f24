"""Which rows of a screen are new: a menu's, or what a command printed."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from lazy_llm.terminals import escapes

BOX_ROWS = 12  # the most that an input box and its footer take
ALIKE = 0.6  # a footer's figures and hints change
# It comes and goes, and is no frame's edge.
SCROLL_BAR = re.compile(r"\A([^│┃]{30,})[│┃]\s*\Z|(?<= )█\s*\Z")


def plain(rows: list[str]) -> list[str]:
    return [SCROLL_BAR.sub(r"\1", escapes.strip(row)).strip() for row in rows]


def used(rows: list[str]) -> list[int]:
    return [at for at, row in enumerate(plain(rows)) if row]


def fresh(rows: list[str], before: list[str]) -> list[int]:
    old = {"", *plain(before)}
    return [at for at, row in enumerate(plain(rows)) if row not in old]


def _echo(rows: list[str], command: str) -> int | None:
    """The last row that has only the command, after a prompt sign such as `>` or `ask>`."""
    line = command.strip().partition("\n")[0]
    for words in (line, line.partition(" ")[0]):  # some leave its arguments out
        pattern = re.compile(rf"(?:[\w -]*>|[^\w│]*)\s*{re.escape(words)}\W*")
        if found := [at for at, row in enumerate(rows) if pattern.fullmatch(row)]:
            return found[-1]
    return None


def echoed(styled: list[str], command: str) -> bool:
    return _echo(plain(styled), command) is not None


def _box(above: list[str], before: list[str]) -> list[str]:
    """The rows of the old screen that lay under its conversation, which ends as `above` does."""
    rows = [row for row in before if row]
    context = [row for row in above if _has_words(row)][-1:]
    ends = [at + 1 for at, row in enumerate(rows[:-1]) if [row] == context]
    return rows[max(ends, default=0) :][-BOX_ROWS:]


def _has_words(row: str) -> bool:
    return any(map(str.isalnum, row))


def _box_top(rows: list[str], start: int, box: list[str]) -> int:
    """Where the input box begins, with the blank rows above it."""
    for at in reversed(range(start, len(rows))):
        if rows[at]:
            ratios = (SequenceMatcher(None, old, rows[at]).ratio() for old in box)
            alike = [place for place, ratio in enumerate(ratios) if ratio > ALIKE]
            if not alike:
                return at + 1
            box = box[: alike[-1]]
    return start


def printed(styled: list[str], before: list[str], command: str) -> list[str]:
    """`styled` ends with the screen as it is now."""
    rows, before = plain(styled), plain(before)
    if (echo := _echo(rows, command)) is not None:
        start = echo + 1
        end = _box_top(rows, start, _box(rows[:echo], before))
    else:  # whatever is new, just above the box
        end, old = _box_top(rows, 0, _box([], before)), set(filter(_has_words, before))
        start = max((at + 1 for at in range(end) if rows[at] in old), default=0)
    while start < end and len(set(rows[start])) <= 1:  # a blank, or the edge of the echo's frame
        start += 1
    return styled[start:end] if any(map(_has_words, rows[start:end])) else []
