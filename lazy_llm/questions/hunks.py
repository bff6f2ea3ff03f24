"""The difference between two texts, as blocks for the dialog to draw."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import Match, SequenceMatcher
from typing import Literal

from lazy_llm.questions import spelling

CONTEXT, LONG, SECONDS = 3, 1000, 2.0
EXACT_PAIRS = 4_000_000  # beyond this, lines that are very common anchor no match
MOST_WORDS, ALIKE = 1000, 0.5
WORD = re.compile(r"\w+|\s|.")
ROW = re.compile(r"[^\n]*\n|[^\n]+")

Kind = Literal["heading", "warning", "note", "text", "context", "removed", "added", "gap"]


@dataclass
class Block:
    """Lines of one kind, ready to draw. lua/lazy_llm/questions/preview.lua has the same type."""

    kind: Kind
    lines: list[str]
    syntax: str | None = None  # where it is not that of its file
    file: int | None = None  # counting from 1, as do lines
    first: int | None = None  # the number of its first line, in the old file only if it is removed
    words: list[tuple[int, int, int]] = field(default_factory=list)  # changed: line, from, to byte


class Matcher(SequenceMatcher[str]):
    """After the deadline it finds no more matches. The diff is then true, but not the shortest."""

    def __init__(self, old: Sequence[str], new: Sequence[str], deadline: float) -> None:
        super().__init__(None, old, new, autojunk=len(old) * len(new) > EXACT_PAIRS)
        self._deadline = deadline

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        if time.monotonic() > self._deadline:
            return Match(alo, blo, 0)
        # Cut a long stretch near its middle, or evenly spread changes take quadratic time.
        if ahi is not None and ahi - alo > LONG:
            middle = (alo + ahi) // 2
            match = super().find_longest_match(middle, middle + LONG // 4, blo, bhi)
            if match.size > CONTEXT:
                return match
        return super().find_longest_match(alo, ahi, blo, bhi)


def _changes(old: list[str], new: list[str], deadline: float) -> Iterator[tuple[range, range]]:
    """Each run of lines that differ. The common start and end cost nothing."""

    def common(one: list[str], other: list[str]) -> int:
        pairs = enumerate(zip(one, other, strict=False))
        return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))

    head = common(old, new)
    tail = common(old[head:][::-1], new[head:][::-1])
    matcher = Matcher(old[head : len(old) - tail], new[head : len(new) - tail], deadline)
    for tag, *edges in matcher.get_opcodes():
        if tag != "equal":
            a, b, c, d = (head + edge for edge in edges)
            yield range(a, b), range(c, d)


def _mark(block: Block, line: int, words: list[str], kept: set[int]) -> None:
    """A tab that has changed is drawn as an arrow, as it may have become spaces."""
    text = ""
    for at, word in enumerate(words):
        if word == "\n":
            block.lines[line], line, text = text, line + 1, ""
        elif at in kept:
            text += word
        else:
            start = len(text.replace("\t", "    ").encode())
            text += (word := word.replace("\t", "→   "))
            block.words.append((line + 1, start, start + len(word.encode())))


def _ink(words: Iterable[str]) -> int:
    return sum(len(word.strip()) for word in words)


def _mark_words(removed: Block, added: Block, deadline: float) -> None:
    count = len(removed.lines)
    by_line = count == len(added.lines)
    for line in range(count if by_line else 1):
        part = slice(line, line + 1 if by_line else None)
        old, new = (WORD.findall("\n".join(one.lines[part]) + "\n") for one in (removed, added))
        if max(len(old), len(new)) > MOST_WORDS:
            continue
        matches = Matcher(old, new, deadline).get_matching_blocks()
        same = {m.a + at: m.b + at for m in matches for at in range(m.size)}
        # In lines that have little in common, marks would be noise.
        if _ink(old[at] for at in same) >= ALIKE * min(_ink(old), _ink(new)):
            _mark(removed, line, old, set(same))
            _mark(added, line, new, set(same.values()))


def blocks(before: str, after: str, file: int) -> list[Block]:
    old, new, deadline = ROW.findall(before), ROW.findall(after), time.monotonic() + SECONDS
    found: list[Block] = []

    def add(kind: Kind, rows: list[str], start: int, stop: int) -> Block:
        lines = [spelling.code(row.removesuffix("\n")) for row in rows[start:stop]]
        found.append(block := Block(kind, lines, file=file, first=start + 1))
        if lines and kind != "context" and not rows[stop - 1].endswith("\n"):
            found.append(Block("note", ["\\ No newline at end of file"]))
        return block

    shown = 0  # how much of the new text has been dealt with
    changes = list(_changes(old, new, deadline))
    rough = time.monotonic() > deadline
    for gone, come in changes:
        if found and come.start - shown > 2 * CONTEXT + 1:
            add("context", new, shown, shown + CONTEXT)
            found.append(Block("gap", [""], file=file))
            shown = come.start - CONTEXT
        add("context", new, shown if found else max(0, come.start - CONTEXT), come.start)
        removed = add("removed", old, gone.start, gone.stop)
        added = add("added", new, come.start, come.stop)
        if gone and come and time.monotonic() < deadline:
            _mark_words(removed, added, deadline)
        shown = come.stop
    if found:
        add("context", new, shown, shown + CONTEXT)
    if rough:
        found.insert(0, Block("warning", ["The change is large, so some lines may not differ"]))
    for block in found:
        block.lines = [line.replace("\t", "    ") for line in block.lines]
    return [block for block in found if block.lines]
