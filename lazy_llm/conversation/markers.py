"""Prompt markers: writing them, and finding them again in a terminal's text."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from lazy_llm.lazy import regex
from lazy_llm.values import frozen

STAMP_FORMAT = "%Y-%m-%d %H:%M:%S"
# An echo may indent a marker, put a prompt or border before it, pad it to a border, or render ###
# away.
_PREFIX, _BORDER = r"(?P<prefix>.{0,120}?)(?:#{1,3} )?", r"[\s│┃|]*"
START = regex(_PREFIX + r"\bPROMPT <?(?P<stamp>\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)>?" + _BORDER)
END = regex(_PREFIX + r"\bEND PROMPT" + _BORDER)
FENCE = regex(r"[\s>│┃|.]*(`{3,}|~{3,})(.*)")
MAX_MARKER_LINE = 2000


@frozen
class Exchange:
    """Line indexes: the start marker, the end marker, and one past the response."""

    stamp: str
    start: int
    end: int
    stop: int
    prefix: str  # what the echo put before the start marker: usually the agent's input prompt


def wrap(text: str, stamp: str) -> str:
    return f"### PROMPT {stamp}\n\n{text}\n\n### END PROMPT"


def _match(pattern: re.Pattern[str], line: str) -> re.Match[str] | None:
    return pattern.fullmatch(line) if "PROMPT" in line and len(line) < MAX_MARKER_LINE else None


def start_stamp(line: str) -> str | None:
    match = _match(START, line)
    return match["stamp"] if match else None


def is_end(line: str) -> bool:
    return _match(END, line) is not None


def fence_after(line: str, fence: str) -> str:
    """The fence that is open after this line, or ""."""
    match = FENCE.fullmatch(line) if "```" in line or "~~~" in line else None
    if not match:
        return fence
    marks, rest = match[1], match[2].strip(" │┃|")
    if fence:
        return "" if marks.startswith(fence) and not rest else fence
    return "" if marks[0] == "`" and "`" in rest else marks


def _recorded(lines: Sequence[str], sent: Mapping[str, str]) -> dict[int, int | None]:
    """Start line to end line for each recorded send. Only the first echo of a send counts."""
    pairs: dict[int, int | None] = {}
    unseen, opened, quoted = dict(sent), -1, 0
    for at, line in enumerate(lines):
        stamp = start_stamp(line)
        if stamp in unseen:
            opened, quoted = at, sum(map(is_end, unseen.pop(stamp).split("\n")))
            pairs[opened] = None
        elif opened >= 0 and is_end(line):
            if quoted == 0:
                pairs[opened], opened = at, -1
            quoted -= 1
    return pairs


def parse(lines: Sequence[str], sent: Mapping[str, str]) -> list[Exchange]:
    """The exchanges, oldest first. `sent` maps the stamp of each recorded send to its text."""
    recorded = _recorded(lines, sent)
    pairs: list[tuple[int, int | None]] = []
    opened: list[int] = []  # unrecorded start markers that have no end yet
    fence, resume = "", 0
    for at, line in enumerate(lines):
        if at in recorded:
            pairs.append((at, recorded[at]))
            opened, fence, resume = [], "", (recorded[at] or at) + 1
        elif at < resume:
            continue
        elif fence or "PROMPT" not in line:
            fence = fence_after(line, fence)
        elif stamp := start_stamp(line):
            opened.append(-1 if stamp in sent else at)
        elif opened and is_end(line) and (start := opened.pop()) >= 0:
            while pairs and pairs[-1][0] > start:  # a pair inside this prompt is a quotation
                pairs.pop()
            pairs.append((start, at))
    stops = [start for start, _ in pairs[1:]] + [len(lines)]
    return [
        Exchange(match["stamp"], start, end, stop, match["prefix"])
        for (start, end), stop in zip(pairs, stops, strict=False)
        if end is not None and (match := START.fullmatch(lines[start]))
    ]


def prompt_text(lines: Sequence[str], exchange: Exchange) -> str:
    """An unrecorded prompt as it was echoed, less the prefix that the echo gave its last line."""
    match = END.fullmatch(lines[exchange.end])
    prefix = match["prefix"] if match else ""
    body = lines[exchange.start + 1 : exchange.end]
    return "\n".join(
        "" if line.rstrip() == prefix.rstrip() else line.removeprefix(prefix) for line in body
    ).strip("\n")
