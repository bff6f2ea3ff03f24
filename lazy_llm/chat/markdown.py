"""Putting text among Markdown so that it cannot change how the rest reads."""

from __future__ import annotations

import re

from lazy_llm.conversation import code
from lazy_llm.questions import spelling

HEAD_LINES, TAIL_LINES, LINE_CHARS = 20, 20, 400
COLOURS = re.compile(r"\x1b\[[\d;:]*m")
OPENERS = re.compile(r"```|~~~|<!--")


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def inline(text: str) -> list[tuple[str, str]]:
    """As code, after a space: the parts of a line."""
    ticks = _ticks(text, 1)
    space = " " * (len(ticks) > 1)
    return [(" ", ""), (ticks + space, "Hidden"), (text, "Code"), (space + ticks, "Hidden")]


def fenced(lines: list[str], language: str = "") -> list[str]:
    ticks = _ticks("\n".join(lines), 3)
    return [ticks + language, *lines, ticks]


def shown(output: str) -> str:
    """Colours say nothing that is worth their codes. Other controls are spelt out."""
    return spelling.code(COLOURS.sub("", output).replace("\r\n", "\n"))


def cut(output: str) -> tuple[list[str], int, bool]:
    """Its first and last lines, how many it has, and whether anything is left out."""
    output = output.strip("\r\n")
    count = output.count("\n") + 1
    if whole := count <= HEAD_LINES + TAIL_LINES + 1:
        rows = output.split("\n")
    else:
        left = f"… {count - HEAD_LINES - TAIL_LINES:,} more lines"
        head = output.split("\n", HEAD_LINES)[:HEAD_LINES]
        rows = [*head, left, *output.rsplit("\n", TAIL_LINES)[1:]]
    long = any(len(row) > LINE_CHARS for row in rows)
    rows = [row[:LINE_CHARS].removesuffix("\r") + "…" * (len(row) > LINE_CHARS) for row in rows]
    return list(map(shown, rows)), count, long or not whole


def prose(text: str) -> list[str]:
    """Its lines, with an end for any fence or comment that it leaves open."""
    lines = spelling.IN_PROSE.sub(spelling.spelt, text.replace("\r\n", "\n")).split("\n")
    ending = OPENERS.search(text) and code.missing_end("\n".join(lines))
    return [*lines, ending] if ending else lines


def quoted(text: str) -> list[str]:
    return [f"> {row}".rstrip() for row in spelling.prose(text.strip("\n")).split("\n")]
