"""Folding an agent's records into turns, from the end. Only small notes of them are needed."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum, auto
from functools import partial
from typing import Generic, Protocol, TypeVar

from lazy_llm.conversation.following import LazyTurn, Source
from lazy_llm.conversation.steps import Outcome, Prompt, Step
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn, join_blocks


class Role(Enum):
    PROMPT = auto()  # begins a turn
    CUE = auto()  # begins one that is no Turn unless it has text, though it has its steps
    TEXT = auto()  # holds some of the response
    WORK = auto()  # tool traffic or thinking
    ASIDE = auto()  # unlike those two, it does not show that the turn goes on
    ALIEN = auto()  # a message in a form that is not known


class Keyed(Protocol):
    @property
    def key(self) -> Hashable:
        """The same for a record and its rewrites."""


N = TypeVar("N", bound=Keyed)
Entry = tuple[Role, N, Outcome | None]  # an outcome shows that the turn is over
Opening = tuple[str, str, float | None]  # a turn's id, prompt and time


def _once(notes: list[N]) -> list[N]:
    """Oldest first. One that was written again has its last content, in its first place."""
    return notes if len(notes) < 2 else list({note.key: note for note in reversed(notes)}.values())


class Draft(Generic[N]):
    """A turn that has not been loaded. Its lists are newest first."""

    start: N

    def __init__(self, done: bool | None) -> None:
        self.done = done  # settled by the last record that tells
        self.entries: list[Entry[N]] = []
        self.texts: list[N] = []
        self.is_turn = True

    def outcome(self) -> Outcome | None:
        """A plain mark of the end may follow an error. With no mark or text, it was cut short."""
        if not self.done:
            return None
        finished = False
        for role, _, outcome in self.entries:
            if outcome in (Outcome.INTERRUPTED, Outcome.FAILED):
                return outcome
            finished = finished or outcome is Outcome.DONE or role is Role.TEXT
            if role in (Role.TEXT, Role.WORK):
                break
        return Outcome.DONE if finished else Outcome.INTERRUPTED


class Folded(Conversation, Generic[N]):
    """An adapter says what part each record plays, and loads a record when it is asked to."""

    @abstractmethod
    def _entries(self) -> Iterator[Entry[N]]:
        """Newest first, without what a rewind undid. The last of each turn is a PROMPT or a CUE."""

    @abstractmethod
    def _opening(self, note: N) -> Opening: ...

    @abstractmethod
    def _texts(self, note: N) -> Iterable[str]: ...

    @abstractmethod
    def _steps(self, note: N, turn: str) -> Iterable[Step]:
        """All that the record holds, its text too, but no Prompt and no End."""

    def _unknown(self) -> NotUnderstood:
        problem = "holds records in a form that is not known"
        return NotUnderstood(f"its transcript {self.source} {problem}")

    def _fold(self, entries: Iterator[Entry[N]]) -> Iterator[Draft[N]]:
        prompt, cue, text, work = Role.PROMPT, Role.CUE, Role.TEXT, Role.WORK  # slow to look up
        draft: Draft[N] = Draft(done=None)
        alien, newest = False, True
        for entry in entries:
            role, note, outcome = entry
            if role is prompt or role is cue:
                if alien and not draft.texts:
                    break
                draft.start, draft.is_turn = note, role is prompt or bool(draft.texts)
                draft.done = draft.done or outcome is not None
                yield draft
                newest = newest and not draft.is_turn
                draft, alien = Draft(done=None if newest else True), False
                continue
            draft.entries.append(entry)
            if draft.done is None and (outcome or role is text or role is work):
                draft.done = outcome is not None
            if role is text:
                draft.texts.append(note)
            elif role is not work and role is Role.ALIEN:
                alien = True
        if alien:
            raise self._unknown()

    def _turn(self, draft: Draft[N]) -> Turn:
        name, prompt, time = self._opening(draft.start)
        blocks = [block for note in _once(draft.texts) for block in self._texts(note)]
        return Turn(name, prompt, join_blocks(blocks), time, bool(draft.done))

    def _drafts(self) -> Iterator[Draft[N]]:
        return (draft for draft in self._fold(self._entries()) if draft.is_turn)

    def turns(self) -> Iterator[Turn]:
        return map(self._turn, self._drafts())

    def _lazy_turns(self) -> Iterator[LazyTurn]:
        for draft in self._fold(self._entries()):
            if draft.is_turn or draft.entries:
                prompt = Prompt(*self._opening(draft.start))
                notes = _once([note for role, note, _ in draft.entries if role is not Role.ALIEN])
                sources = [Source(n.key, n, partial(self._steps, n, prompt.turn)) for n in notes]
                yield LazyTurn(prompt, sources, draft.outcome())
