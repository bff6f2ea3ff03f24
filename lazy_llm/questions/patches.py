"""Applying an agent's patch to text: a unified diff, or Codex's form with bare `@@` hunks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from lazy_llm.errors import LlmError

NUMBERED = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+\d+(?:,\d+)? @@")
HEADER = re.compile(
    r"\A(?:(?:diff |index |Index: |===|\*\*\* |\w+ (?:file )?mode |similarity |rename ).*\n"
    r"|--- .*\n\+\+\+ .*\n)*"
)


class Unworkable(LlmError):
    """The result of an edit cannot be told. Its text says why."""


@dataclass
class Hunk:
    line: int | None = None  # where its header says that it starts, from 1
    anchor: str = ""  # a line that comes before it
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    at_end: bool = False
    final_newline: bool | None = None  # where it says


def _hunks(patch: str) -> list[Hunk]:
    hunks: list[Hunk] = []
    sign = ""
    for line in HEADER.sub("", patch).rstrip("\n").split("\n"):
        if line.startswith("@@"):
            numbered = NUMBERED.match(line)
            anchor = "" if line.endswith("@@") else line[2:].strip()  # Aider has `@@ ... @@`
            hunks.append(Hunk(int(numbered[1])) if numbered else Hunk(anchor=anchor))
            continue
        hunks = hunks or [Hunk()]
        hunk = hunks[-1]
        if line.startswith("\\"):  # No newline at end of file
            hunk.final_newline = sign == "-"
        elif line == "*** End of File":
            hunk.at_end = True
        elif line != "*** End Patch":
            sign = line[:1] or " "
            if sign not in " +-":
                raise Unworkable("the patch is not understood")
            if sign != "+":
                hunk.old.append(line[1:])
            if sign != "-":
                hunk.new.append(line[1:])
    return hunks


def _place(hunk: Hunk, lines: list[str], start: int) -> int:
    """Only an exact match counts: agents differ in what they make of a near one."""
    size = len(hunk.old)
    stated = None if hunk.line is None else hunk.line - bool(size)
    if not size:
        places = [len(lines) if stated is None else stated]
    elif hunk.at_end:
        places = [len(lines) - size]
    elif stated is not None and lines[stated : stated + size] == hunk.old:
        places = [stated]
    else:
        places = [at for at in range(start, len(lines)) if lines[at] == hunk.old[0]]
        places.sort(key=lambda at: abs(at - (stated or 0)))
    for at in places:
        if start <= at <= len(lines) and lines[at : at + size] == hunk.old:
            return at
    raise Unworkable("the patch does not match the file")


def split(text: str) -> list[str]:
    """Only a newline ends a line, as in an editor."""
    return text.removesuffix("\n").split("\n") if text else []


def apply(patch: str, text: str) -> str:
    lines, final_newline = split(text), not text or text.endswith("\n")
    result: list[str] = []
    done = start = 0
    for hunk in _hunks(patch):
        if hunk.anchor:
            anchors = (at for at in range(start, len(lines)) if lines[at].strip() == hunk.anchor)
            if not (start := next(anchors, -1) + 1):
                raise Unworkable("the patch does not match the file")
        if hunk.old or hunk.new:
            at = _place(hunk, lines, start)
            result += lines[done:at] + hunk.new
            done = start = at + len(hunk.old)
        if hunk.final_newline is not None:
            final_newline = hunk.final_newline
        elif hunk.line is None:  # Codex ends every file with one
            final_newline = True
    result += lines[done:]
    return "\n".join(result) + "\n" * bool(result and final_newline)
