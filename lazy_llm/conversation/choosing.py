"""Which of several conversations a terminal shows, for agents that do not record that.

An adapter gives each candidate a rank: a tuple of its evidence, the weightiest first. A wrong
choice would pull another conversation's text, so a tie that matters is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import TypeVar

from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn

C = TypeVar("C")


class Words:
    """Texts to look for lines in. Both are given as their `essence`."""

    def __init__(self, texts: Sequence[str], telling: int = 0, wrapped: bool = False) -> None:
        """A line shorter than `telling` is in any text by chance, so it must be the whole of one.

        `wrapped` is for the rows of a screen, where a line may run on into the next.
        """
        self._texts, self._telling = set(texts), telling
        self._joined = ("" if wrapped else " ").join(texts)

    def __contains__(self, line: str) -> bool:
        return line in (self._joined if len(line) >= self._telling else self._texts)

    def explain(self, lines: Iterable[str]) -> int:
        """How many letters of these lines they account for."""
        return sum(len(line) for line in lines if line in self)


def recent(turns: Callable[[], Iterable[Turn]], count: int) -> list[Turn]:
    """As many as can be read: one damaged candidate must not hide the others."""
    found: list[Turn] = []
    with suppress(NotUnderstood):
        found.extend(islice(turns(), count))
    return found


def leaders(ranks: Mapping[C, tuple[int, ...]]) -> list[C]:
    """Those that share the highest rank, in the order given."""
    top = max(ranks.values(), default=None)
    return [one for one, rank in ranks.items() if rank == top]


def twins(conversations: Iterable[Conversation]) -> bool:
    """Word for word the same, as after a fork or a broadcast: any will do until they differ."""
    rows = zip_longest(*(one.turns() for one in conversations))
    return all(len({turn and (turn.prompt, turn.response) for turn in row}) == 1 for row in rows)


def choose(
    tied: Sequence[C], refusal: str, alike: Callable[[Sequence[C]], bool] | None = None
) -> C:
    """The first, if it is alone or all are `alike`. Raises NotUnderstood rather than guess."""
    if len(tied) > 1 and not (alike and alike(tied)):
        raise NotUnderstood(refusal)
    return tied[0]
