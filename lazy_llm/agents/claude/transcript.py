"""Claude Code's transcript: where its turns begin and end."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from lazy_llm.agents.claude import asides, branch, messages, steps, titles
from lazy_llm.agents.claude.branch import IN_TURN
from lazy_llm.agents.claude.messages import OUTCOMES, Kind, Note, Stop, Tag
from lazy_llm.agents.claude.tasks import Tasks
from lazy_llm.api import (
    Entry,
    Folded,
    Log,
    Notice,
    NoticeKind,
    Opening,
    Outcome,
    Outline,
    Plan,
    Role,
    Siftable,
    Step,
    parse_time,
)

SUSPECT_BYTES = 256 * 1024  # no transcript grows this large without a record that we know
CUES = (Kind.COMMAND, Kind.LOCAL, Kind.OUTPUT, Kind.EVENT, Kind.ASIDE)
SHOWN = (Tag.COMMAND, Tag.OUTPUT, Tag.NOTICE, Tag.NEWS, Tag.COMPACTION)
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


def _unasked(
    first: Note, cues: list[Note], underway: bool, held: list[Note]
) -> Iterator[Entry[Note]]:
    """What set the model going, where no prompt did. A local command can, after its output.

    The turn takes its own asides out of `held`. A shell line's output stays with the line.
    """
    cause = next((cue for cue in cues if cue.kind is not Kind.OUTPUT), first)
    own = [
        note
        for note in held
        if note.offset > cause.offset or (note is cause and note.tag is not Tag.OUTPUT)
    ]
    held[:] = [note for note in held if note not in own]
    yield from asides.within(own)
    cause = cause._replace(tag=None)  # a shell line is not a Turn's prompt
    yield (Role.PROMPT, cause, None) if underway else (Role.CUE, cause, Outcome.DONE)


class Transcript(Folded[Note], Siftable):
    def __init__(self, path: Path) -> None:
        self.id, self.source = path.stem, path
        self.log = Log(path, messages.digest)
        self._tasks = Tasks(self.log)

    def title(self) -> str:
        return titles.read(self.log.path)

    def _entries(self) -> Iterator[Entry[Note]]:
        first: Note | None = None  # the earliest of the model's work in this turn
        cues: list[Note] = []  # what stands before that, nearest first
        underway: bool | None = None
        held: list[Note] = []  # asides, until it is known whether they fell within a turn
        alien = False  # whether this turn has one, which must not be left without its text
        note = None
        prompt, command, unknown = Role.PROMPT, Kind.COMMAND, Kind.ALIEN  # slow to look up
        for note in branch.live(self.log.newest_first()):
            kind = note.kind
            role = ROLES.get(kind)
            # The model's work is not for a command that was local, or if more came since.
            if first and kind is command and all(cue.kind is Kind.ASIDE for cue in cues):
                role = prompt
            if role is prompt:
                if held:
                    yield from asides.within(held)
                    held = []
                yield role, note, Outcome.DONE if underway is False else None
                if note.tag is Tag.STEERED:  # the turn before it was not cut short
                    yield Role.ASIDE, note, Outcome.DONE
                first, cues, underway, alien = None, [], False, False
                continue
            if first and _ended_before(cues, note):
                yield from _unasked(first, cues, bool(underway), held)
                first, cues, underway, alien = None, [], False, False
            outcome = OUTCOMES.get(note.stop)
            alien = alien or kind is unknown
            if note.tag in SHOWN:
                held.append(note)
                role = None
            elif held and role and kind is not Kind.TRACE:
                apart = outcome and not (first or alien)
                yield from asides.between(held) if apart else asides.within(held)
                held = []
            if underway is None and (outcome or kind in IN_TURN):
                underway = outcome is None
            if kind in IN_TURN:
                first, cues = note, []
            elif first and kind in CUES:
                cues.append(note)
            if role:
                yield role, note, outcome
        if note is None and self.log.unread() > SUSPECT_BYTES:
            raise self._unknown()
        if first:  # it starts from a summary, or its beginning is lost
            yield from _unasked(first, cues, bool(underway), held)
        yield from asides.between(held)

    def _opening(self, note: Note) -> Opening:
        record = self.log.load(note.span)
        time = parse_time(record.get("timestamp"))
        if note.tag is Tag.COMMAND:
            return str(record["uuid"]), messages.command_line(record), time
        return str(record["uuid"]), messages.prompt(record, note.kind), time

    def _texts(self, note: Note) -> list[str]:
        return messages.texts(self.log.load(note.span)["message"]["content"])

    def _steps(self, note: Note, turn: str) -> Iterator[Step]:
        if note.kind is Kind.END or note.tag in (Tag.COMMAND, Tag.STEERED):
            return
        record = self.log.load(note.span)
        if note.tag in (Tag.OUTPUT, Tag.NOTICE):
            yield Notice(turn, NoticeKind.INFO, steps.printed(record))
        elif note.tag is Tag.NEWS:
            yield from steps.news(record, turn)
        else:
            yield from steps.read(record, turn)
        if (
            note.tag is Tag.TASKS
            and record["type"] == "user"
            and (items := self._tasks.after(note))
        ):
            yield Plan(turn, items)

    def outlines(self) -> Iterator[Outline]:
        for draft in self._drafts():
            last = draft.texts[0] if draft.texts else draft.start
            start, end = draft.start.offset, last.offset + last.size
            yield Outline(self.source, start, end, bool(draft.texts), partial(self._turn, draft))
