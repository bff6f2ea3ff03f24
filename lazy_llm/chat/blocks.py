"""Runs of lines, and the fewest changes that turn one list of them into another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["prompt", "text", "call", "output", "diff", "file", "older", "other"]


class Mark(NamedTuple):
    row: int  # in its block, from 0
    start: int  # in bytes
    end: int
    group: str  # what follows "LazyLlmChat" in the name of a highlight


@dataclass(frozen=True)
class Block:
    """lua/lazy_llm/chat/page.lua has the same type."""

    key: str  # stays the same while its lines change
    lines: Sequence[str]
    kind: Kind = "other"
    turn: str | None = None
    marks: Sequence[Mark] = ()
    fold: str | None = None  # all its lines are one fold, which shows this while it is closed
    path: str | None = None  # the file that it is about
    line: int | None = None
    step: str | None = None  # the key of the step that has its whole text
    offset: int = 0  # how many lines of that text come before it


def line(*parts: tuple[str, str]) -> tuple[list[str], list[Mark]]:
    """One line, from texts and their highlights."""
    text, marks = "", []
    for words, group in parts:
        start, text = len(text.encode()), text + words
        if group and words:
            marks.append(Mark(0, start, len(text.encode()), group))
    return [text], marks


def marked(lines: Sequence[str], group: str, first: int = 0) -> list[Mark]:
    return [
        Mark(row, 0, len(text.encode()), group) for row, text in enumerate(lines, first) if text
    ]


def gap(before: Block) -> Block:
    return Block(f"{before.key}^", [""], turn=before.turn)


class Change(NamedTuple):
    at: int
    removes: bool  # the block that is there
    block: Block | None


def changes(old: Sequence[Block], new: Sequence[Block]) -> Iterator[Change]:
    """Top first. Their places hold if they are made from the bottom up."""
    had, wanted = {block.key for block in old}, {block.key for block in new}
    at = 0
    for block in new:
        while at < len(old) and old[at].key != block.key:
            if old[at].key in wanted and block.key not in had:
                break
            had.discard(old[at].key)
            yield Change(at, True, None)
            at += 1
        if at < len(old) and old[at].key == block.key:
            if old[at] is not block and old[at] != block:
                yield Change(at, True, block)
            at += 1
        else:
            yield Change(at, False, block)
    yield from (Change(rest, True, None) for rest in range(at, len(old)))
