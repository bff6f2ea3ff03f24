"""Text that an agent has drawn and not yet recorded."""

from __future__ import annotations

from lazy_llm.chat import markdown
from lazy_llm.chat.blocks import Block, marked
from lazy_llm.delivery.text import essence

MOST_LINES = 100
ALIKE = 0.7  # a screen does not draw all as it was written: links, tables, the numbers of a list


def unrecorded(drawn: str, said: str) -> Block | None:
    """`said` is the essence of the turn's recorded text."""
    rows = drawn.strip("\n").split("\n")[-MOST_LINES:]
    words = [essence(row) for row in rows]
    known = [row in said for row in words]
    total = sum(map(len, words))
    recorded = sum(len(row) for row, found in zip(words, known, strict=True) if found)
    last = next(filter(None, reversed(words)), "")
    if all(known) or (recorded >= ALIKE * total and last in said):
        return None
    lines = markdown.prose("\n".join(rows[known.index(False) :]))
    return Block("writing", lines, marks=marked(lines, "Writing"))
