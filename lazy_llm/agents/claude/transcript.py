"""Claude Code's transcript, as turns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lazy_llm.agents.claude import branch, messages
from lazy_llm.agents.claude.branch import IN_TURN
from lazy_llm.agents.claude.messages import Kind, Note, Stop
from lazy_llm.conversation.jsonl import Log
from lazy_llm.conversation.sieve import Outline, Siftable
from lazy_llm.conversation.turns import NotUnderstood, Turn, join_blocks, parse_time

SUSPECT_BYTES = 256 * 1024  # no transcript grows this large without a record that we know
CUES = (Kind.COMMAND, Kind.LOCAL, Kind.OUTPUT, Kind.EVENT, Kind.ASIDE)


@dataclass
class _Draft:
    """A turn, gathered from its end."""

    done: bool | None = None  # settled by its last record that tells
    texts: list[Note] = field(default_factory=list)
    first: Note | None = None  # the earliest of the model's work
    cues: list[Note] = field(default_factory=list)  # what stands before that, nearest first
    alien: bool = False

    def add(self, note: Note) -> None:
        kind = note.kind
        if self.done is None and (kind in IN_TURN or kind is Kind.END):
            self.done = note.stop is Stop.YES
        if kind in IN_TURN:
            self.first, self.cues = note, []
            if kind is Kind.TEXT:
                self.texts.append(note)
        elif kind in CUES and self.first:
            self.cues.append(note)
        elif kind is Kind.ALIEN:
            self.alien = True

    def answers_command(self) -> bool:
        """Whether the model's work is for the command before it: not if that was local, or more came since."""
        return self.first is not None and all(cue.kind is Kind.ASIDE for cue in self.cues)

    def follows(self, note: Note) -> bool:
        """Whether an earlier turn ended with this note, and the model began again unasked."""
        if not self.cues:
            return self.first is not None and note.kind is Kind.END
        if note.stop is not Stop.NO:
            return True
        return note.kind in IN_TURN and any(cue.kind is Kind.EVENT for cue in self.cues)

    @property
    def cause(self) -> Note | None:
        """What set the model going, where no prompt did. A local command can, straight after its output."""
        nearest = next((cue for cue in self.cues if cue.kind is not Kind.OUTPUT), None)
        return nearest or self.first


class Transcript(Siftable):
    def __init__(self, path: Path) -> None:
        self.id, self.source = path.stem, path
        self._log = Log(path, messages.digest)

    def outlines(self) -> Iterator[Outline]:
        draft, empty = _Draft(), True
        for note in branch.live(self._log.newest_first()):
            empty = False
            if note.kind is Kind.PROMPT or (note.kind is Kind.COMMAND and draft.answers_command()):
                if draft.alien and not draft.texts:
                    break
                yield self._outline(note, draft)
                draft = _Draft(done=True)
                continue
            if draft.follows(note):
                if draft.alien and not draft.texts:
                    break
                yield from self._unasked(draft)
                draft = _Draft(done=True)
            draft.add(note)
        if draft.alien or (empty and self._log.unread() > SUSPECT_BYTES):
            raise NotUnderstood(f"its transcript {self.source} holds records in a form that is not known")
        yield from self._unasked(draft)  # it starts from a summary, or its beginning is lost

    def _unasked(self, draft: _Draft) -> Iterator[Outline]:
        """One that has ended with neither prompt nor text is nothing to show."""
        if draft.cause and (draft.texts or not draft.done):
            yield self._outline(draft.cause, draft)

    def _outline(self, start: Note, draft: _Draft) -> Outline:
        last = draft.texts[0] if draft.texts else start
        load = partial(self._turn, start, draft.texts, bool(draft.done))
        return Outline(self._log.path, start.offset, last.offset + last.size, bool(draft.texts), load)

    def _turn(self, start: Note, texts: list[Note], done: bool) -> Turn:
        record = self._log.load(start.span)
        said = (self._log.load(note.span)["message"]["content"] for note in reversed(texts))
        response = join_blocks(text for content in said for text in messages.texts(content))
        prompt = messages.prompt(record, start.kind)
        return Turn(str(record["uuid"]), prompt, response, parse_time(record.get("timestamp")), done)
