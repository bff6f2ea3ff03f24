"""Where the records go that are no part of a reply: local commands, notices, background news."""

from __future__ import annotations

from collections.abc import Iterator

from lazy_llm.agents.claude.messages import Note, Tag
from lazy_llm.api import Entry, Outcome, Role


def within(notes: list[Note]) -> Iterator[Entry[Note]]:
    """As steps of the turn that they fell in."""
    return ((Role.ASIDE, note, None) for note in notes)


def between(notes: list[Note]) -> Iterator[Entry[Note]]:
    """Between turns, a command that has printed something stands alone, and is still no Turn.

    So does news that the model has yet to answer. The notes are newest first.
    """
    shown: list[Note] = []
    for note in notes:
        if note.tag is not Tag.COMMAND:
            shown.append(note)
        if shown and note.tag in (Tag.COMMAND, Tag.NEWS):
            yield from ((Role.ASIDE, one, Outcome.DONE) for one in shown)
            yield Role.CUE, note, Outcome.DONE
            shown = []
    yield from within(shown)
