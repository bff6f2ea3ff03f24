"""What every source of history gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

from lazy_llm.conversation import following
from lazy_llm.conversation.following import LazyTurn, Source
from lazy_llm.conversation.steps import Cursor, Outcome, Prompt, Step, Text
from lazy_llm.errors import LlmError
from lazy_llm.values import frozen


class NotUnderstood(LlmError):
    """A transcript exists, but its turns cannot be read from it."""


class Unrecorded(NotUnderstood):
    """The agent is set to keep no transcript, and the text says by what.

    Sends go on, confirmed by its screen.
    """


@frozen
class Turn:
    """One prompt and all the text that the model wrote for it."""

    id: str  # stays the same while the turn grows
    prompt: str  # empty where the model answers something else, such as a background task's end
    response: str  # empty where the model has written no text
    time: float | None = None  # when the prompt was made, in seconds since the epoch
    done: bool = True  # false until the record shows the turn's end
    caveat: str | None = None  # why the response may not be whole or exact


class Conversation(ABC):
    """Safe to read from several threads. Each read sees what has been written by then."""

    id: str = ""
    source: Path | None = None  # the file that it is read from, where it has one to itself

    @abstractmethod
    def turns(self) -> Iterator[Turn]:
        """Newest first, and lazily: the newest must not cost a read of the oldest."""

    def files(self) -> list[Path]:
        """All that it is read from, for a search to skim, not parse. Empty if that cannot work."""
        return [self.source] if self.source else []

    def responses(self) -> Iterator[Turn]:
        """The turns that have text. The first is response 1."""
        return (turn for turn in self.turns() if turn.response)

    def newest(self) -> Turn | None:
        return next(self.turns(), None)

    def title(self) -> str:
        """The name that the agent or its user has given it, if any. It must be quick."""
        return ""

    def unloaded(self) -> Iterator[LazyTurn]:
        """Newest first: each turn's records, for a reader that keeps the steps it has loaded."""
        return self._lazy_turns()

    def steps(self) -> Iterator[Step]:
        """Newest first, and lazily. A turn has an End only once it is over."""
        return following.newest_first(self._lazy_turns())

    def follow(self, cursor: Cursor | None, most: int | None = None) -> tuple[list[Step], Cursor]:
        """The steps since the cursor, oldest first, and the next cursor. None is the present end.

        Each step comes once, and a text that has grown gives only the rest. A rewind takes none
        back. A turn that goes on after its End, as when a hook rejects the reply, gets another.
        With `most`, only so many of the newest turns are read.
        """
        return following.follow(islice(self._lazy_turns(), most), cursor)

    def cursor_at(self, time: float, other: Cursor) -> Cursor:
        """For a reader that comes from another conversation: what was made before then is old."""
        return following.cursor_at(self._lazy_turns(), time, other)

    def _lazy_turns(self) -> Iterator[LazyTurn]:
        """Newest first."""
        return map(self._lazy_turn, self.turns())

    def _lazy_turn(self, turn: Turn) -> LazyTurn:
        """Text waits for its turn's end, as a screen may yet draw it differently."""
        text = Source(turn.id, turn.response, partial(list, [Text(turn.id, turn.response)]))
        prompt = Prompt(turn.id, turn.prompt, turn.time)
        return LazyTurn(prompt, [text], Outcome.DONE) if turn.done else LazyTurn(prompt, [], None)


class Fixed(Conversation):
    """Turns that are already in memory, newest first."""

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self._turns = list(turns)

    def turns(self) -> Iterator[Turn]:
        return iter(self._turns)


def latest_exchange(conversation: Conversation, known: Container[str] = ()) -> list[Turn]:
    """The newest prompt's turn and the unprompted ones since, oldest first.

    It stops short at a known id.
    """
    turns: list[Turn] = []
    for turn in conversation.turns():
        if turn.id in known:
            break
        turns.insert(0, turn)
        if turn.prompt:
            break
    return turns


def join_blocks(blocks: Iterable[str]) -> str:
    """A turn's text. JSON can spell a lone surrogate, which nothing can store or show."""
    return (
        "\n\n".join(block for block in blocks if block.strip())
        .encode("utf-8", "replace")
        .decode("utf-8")
    )


def parse_time(stamp: object) -> float | None:
    """Seconds since the epoch from ISO 8601; a stamp without a zone is local time."""
    try:
        return datetime.fromisoformat(str(stamp).replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
