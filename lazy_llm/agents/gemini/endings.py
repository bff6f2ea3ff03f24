"""How a turn ended. Gemini CLI has no record for that, and tidies up after the last word."""

from __future__ import annotations

from collections.abc import Iterator

from lazy_llm.agents.gemini.records import OPENERS, TURN_PARTS, Kind, Note
from lazy_llm.api import Outcome

Judged = tuple[Note, Outcome | None]


def outcome(note: Note) -> Outcome | None:
    """As far as this record alone tells."""
    if note.ends and note.kind in TURN_PARTS:
        return Outcome.DONE
    if note.ends and note.kind in (Kind.NOTICE, Kind.REWIND):
        return Outcome.FAILED
    return Outcome.INTERRUPTED if note.kind is Kind.CANCEL else None


def _tidies_up(note: Note, stop: Note) -> bool:
    """After a stop it fills in for the model, and after a cancel it closes the open calls too."""
    if note.kind not in TURN_PARTS:
        return True
    if stop.kind is Kind.CANCEL:
        return not note.streamed or (note.time or 0) <= (stop.time or 0)
    return note.kind is Kind.STEP and note.ends and not note.streamed


def _settle(turn: list[Note]) -> Iterator[Judged]:
    judged = [(note, outcome(note)) for note in turn]
    for at, (note, ending) in enumerate(judged):
        if ending in (Outcome.INTERRUPTED, Outcome.FAILED):
            last = next((one for one in turn[at:] if one.kind in TURN_PARTS), note)
            if note.kind is Kind.NOTICE and last.kind is Kind.TEXT and last.ends:
                judged[at] = note, None  # the reply was whole, so this is a later command's error
                continue
            if any(one.kind in TURN_PARTS for one in turn[:at]) and all(
                _tidies_up(one, note) for one in turn[:at]
            ):
                yield Note(Kind.END, note.span), ending
            break
    yield from judged


def judge(notes: Iterator[Note]) -> Iterator[Judged]:
    """Newest first, with an END added where the last record would mislead."""
    turn: list[Note] = []
    for note in notes:
        if note.kind not in OPENERS:
            turn.append(note)
            continue
        yield from _settle(turn)
        yield note, None
        turn = []
        if note.joins:  # the work goes on, under this prompt
            yield Note(Kind.END, note.span), Outcome.DONE
    yield from _settle(turn)
