"""In a wide terminal, a side chat and other tabs open in a column beside the conversation."""

from __future__ import annotations

from dataclasses import replace

from lazy_llm.api import Screen, cells

DIVIDER = "│"
MIN_ROWS = 6
MIN_COLUMN = 20


def _dividers(line: str) -> dict[int, int]:
    """From the column of each to its index."""
    found, column = {}, 0
    for at, character in enumerate(line):
        if character == DIVIDER:
            found[column] = at
        column += cells(character)
    return found


def without(screen: Screen) -> Screen:
    """The same object where there is no sidebar."""
    count = len("\n".join(screen.lines).rstrip().split("\n"))
    lines = screen.lines[:count]
    if count < MIN_ROWS or not all(DIVIDER in line for line in lines):
        return screen
    rows = [_dividers(line) for line in lines]
    columns = [column for row in rows for column in row if column >= MIN_COLUMN]
    if not columns:
        return screen
    edge = max(sorted(set(columns)), key=columns.count)
    # The nearest, as terminals differ on the width of an emoji.
    cuts = [row[min(row, key=lambda column: abs(column - edge))] for row in rows]

    def left(lines: list[str]) -> list[str]:
        return [line[:cut] for line, cut in zip(lines, cuts, strict=False)]

    return replace(screen, lines=left(lines), typed=left(screen.typed))
