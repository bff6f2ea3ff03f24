"""Which rows of a screen are new: a menu's, or what a command printed."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from lazy_llm.terminals import escapes

BOX_ROWS = 12  # the most that an input box and its footer take
ALIKE = 0.6  # a footer's figures and hints change


def _plain(rows: list[str]) -> list[str]:
    return [escapes.strip(row).strip() for row in rows]


def used(rows: list[str]) -> list[int]:
    return [at for at, row in enumerate(_plain(rows)) if row]


def fresh(rows: list[str], before: list[str]) -> list[int]:
    old = {"", *_plain(before)}
    return [at for at, row in enumerate(_plain(rows)) if row not in old]


def _echo(rows: list[str], command: str) -> int | None:
    """The last row that has only the command, after a prompt sign such as `>` or `ask>`."""
    line = re.escape(command.strip().partition("\n")[0])
    pattern = re.compile(rf"(?:[\w -]*>|\W*)\s*{line}\W*")
    return max((at for at, row in enumerate(rows) if pattern.fullmatch(row)), default=None)


def echoed(styled: list[str], command: str) -> bool:
    return _echo(_plain(styled), command) is not None


def _parting(rows: list[str], before: list[str]) -> int:
    """Where the rows stop being the old screen, which may have scrolled up."""
    matcher = SequenceMatcher(None, rows, before, autojunk=False)
    start, _, size = matcher.find_longest_match()
    return start + size if any(rows[start : start + size]) else len(rows)


def _box(above: list[str], before: list[str]) -> list[str]:
    """The rows of the old screen that lay under its conversation, which ends as `above` does."""
    rows = [row for row in before if row]
    context = [row for row in above if row][-2:]
    ends = [at for at in range(1, len(rows)) if context and rows[:at][-2:] == context]
    return rows[max(ends, default=0) :][-BOX_ROWS:]


def printed(styled: list[str], before: list[str], command: str) -> list[str]:
    """`styled` ends with the screen as it is now."""
    rows, before = _plain(styled), _plain(before)
    echo = _echo(rows, command)
    start = _parting(rows, before) if echo is None else echo + 1
    box, end = _box(rows[: start if echo is None else echo], before), len(rows)
    for at in reversed(range(start, len(rows))):
        if rows[at]:
            alike = [
                n
                for n, old in enumerate(box)
                if SequenceMatcher(None, old, rows[at]).ratio() > ALIKE
            ]
            if not alike:
                break
            box = box[: alike[-1]]
        end = at
    kept = [at for at in range(start, end) if any(map(str.isalnum, rows[at]))]
    first = next((at for at in range(start, end) if rows[at]), end)
    return styled[first:end] if kept else []
