"""Claude Code's transcript: where its turns begin and end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from lazy_llm.agents.claude import branch, messages, steps
from lazy_llm.agents.claude.branch import IN_TURN
from lazy_llm.agents.claude.messages import OUTCOMES, Kind, Note, Stop
from lazy_llm.api import (
    Entry,
    Folded,
    Log,
    Opening,
    Outcome,
    Outline,
    Role,
    Siftable,
    Step,
    parse_time,
)

SUSPECT_BYTES = 256 * 1024  # no transcript grows this large without a record that we know
CUES = (Kind.COMMAND, Kind.LOCAL, Kind.OUTPUT, Kind.EVENT, Kind.ASIDE)
ROLES = {
    Kind.PROMPT: Role.PROMPT,
    Kind.TEXT: Role.TEXT,
    Kind.STEP: Role.WORK,
    Kind.END: Role.ASIDE,
    Kind.TRACE: Role.ASIDE,
    Kind.ALIEN: Role.ALIEN,
}


def _ended_before(cues: list[Note], note: Note) -> bool:
    """Whether an earlier turn ended with this note, and the model began again unasked."""
    if not cues:
        return note.kind is Kind.END
    if note.stop is not Stop.NO:
        return True
    return note.kind in IN_TURN and any(cue.kind is Kind.EVENT for cue in cues)


def _unasked(first: Note, cues: list[Note], underway: bool) -> Entry[Note]:
    """What set the model going, where no prompt did. A local command can, after its output."""
    cause = next((cue for cue in cues if cue.kind is not Kind.OUTPUT), first)
    return (Role.PROMPT, cause, None) if underway else (Role.CUE, cause, Outcome.DONE)


class Transcript(Folded[Note], Siftable):
    def __init__(self, path: Path) -> None:
        self.id, self.source = path.stem, path
        self._log = Log(path, messages.digest)

    def _entries(self) -> Iterator[Entry[Note]]:
        first: Note | None = None  # the earliest of the model's work in this turn
        cues: list[Note] = []  # what stands before that, nearest first
        underway: bool | None = None
        note = None
        for note in branch.live(self._log.newest_first()):
            kind = note.kind
            role = ROLES.get(kind)
            # The model's work is not for a command that was local, or if more came since.
            if first and kind is Kind.COMMAND and all(cue.kind is Kind.ASIDE for cue in cues):
                role = Role.PROMPT
            if role is Role.PROMPT:
                yield role, note, Outcome.DONE if underway is False else None
                first, cues, underway = None, [], False
                continue
            if first and _ended_before(cues, note):
                yield _unasked(first, cues, bool(underway))
                first, cues, underway = None, [], False
            outcome = OUTCOMES.get(note.stop)
            if underway is None and (outcome or kind in IN_TURN):
                underway = outcome is None
            if kind in IN_TURN:
                first, cues = note, []
            elif first and kind in CUES:
                cues.append(note)
            if role:
                yield role, note, outcome
        if note is None and self._log.unread() > SUSPECT_BYTES:
            raise self._unknown()
        if first:  # it starts from a summary, or its beginning is lost
            yield _unasked(first, cues, bool(underway))

    def _opening(self, note: Note) -> Opening:
        record = self._log.load(note.span)
        time = parse_time(record.get("timestamp"))
        return str(record["uuid"]), messages.prompt(record, note.kind), time

    def _texts(self, note: Note) -> list[str]:
        return messages.texts(self._log.load(note.span)["message"]["content"])

    def _steps(self, note: Note, turn: str) -> Iterable[Step]:
        return () if note.kind is Kind.END else steps.read(self._log.load(note.span), turn)

    def outlines(self) -> Iterator[Outline]:
        for draft in self._drafts():
            last = draft.texts[0] if draft.texts else draft.start
            start, end = draft.start.offset, last.offset + last.size
            yield Outline(self.source, start, end, bool(draft.texts), partial(self._turn, draft))
