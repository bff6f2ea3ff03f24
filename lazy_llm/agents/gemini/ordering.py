"""Putting each message where it was first written. Gemini CLI appends it again to change it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lazy_llm.agents.gemini.records import MESSAGES, OPENERS, Kind, Note


def in_order(notes: Iterator[Note]) -> Iterator[Note]:
    """Newest first.

    It reads a turn at a time, and the whole file only once a message may be out of place.
    """
    turn: list[Note] = []
    opener: Note | None = None
    for note in notes:
        late = opener is not None and _is_before(opener, note)
        if opener and note.kind in MESSAGES and not late:
            yield from turn
            turn, opener = [], None
        turn.append(note)
        if note.kind in OPENERS:
            opener = note
        if late or note.kind is Kind.SNAPSHOT or (note is opener and _has_stray(turn)):
            turn = _replay([*turn, *notes])
    yield from turn


def _is_before(one: Note, other: Note) -> bool:
    return one.time is not None and other.time is not None and one.time < other.time


def _has_stray(turn: Sequence[Note]) -> bool:
    """A text keeps its time when written again, and is first written without its tool calls."""
    texts = [note for note in turn if note.kind is Kind.TEXT]
    begun = {note.id for note in texts if note.ends}
    return any(note.id not in begun or _is_before(note, turn[-1]) for note in texts)


def _replay(notes: Sequence[Note]) -> list[Note]:
    """Oldest first, with a snapshot as the messages that it adds and a patch for those it drops."""
    placed: list[Note] = []
    places: dict[str, int] = {}

    def add(note: Note) -> None:
        at = places.setdefault(note.id, len(placed)) if note.kind in MESSAGES else len(placed)
        placed[at : at + 1] = [note]

    for note in reversed(notes):
        if note.kind is not Kind.SNAPSHOT:
            add(note)
            continue
        dropped = frozenset(places.keys() - {message.id for message in note.messages})
        for message in note.messages:
            if message.id not in places:
                add(message)
        placed.append(Note(Kind.PATCH, note.span, removed=dropped))
    return placed[::-1]
