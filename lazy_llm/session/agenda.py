"""The adjustments that a session has yet to make, and the prompts that wait for each. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from lazy_llm.delivery.reasons import Why, why
from lazy_llm.session.adjustments import Adjustment


@dataclass
class _Entry:
    adjustment: Adjustment
    followers: set[str]
    told: Why | None = None  # the kind of hold that the user last heard of


class Agenda:
    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self.running = False  # the first is being attempted

    @property
    def pending(self) -> tuple[Adjustment, ...]:
        return tuple(entry.adjustment for entry in self._entries)

    @property
    def gated(self) -> frozenset[str]:
        return frozenset().union(*(entry.followers for entry in self._entries))

    def add(self, adjustment: Adjustment, queue: Sequence[str]) -> None:
        """It overtakes no prompt that an earlier one waits for."""
        followers = set(queue if adjustment.overtakes else ())
        for entry in self._entries:
            followers &= entry.followers
        self._entries.append(_Entry(adjustment, followers))

    def outdated(self) -> Adjustment | None:
        """A mode that still waits when the user has asked for another."""
        first, *rest = self.pending or (None,)
        return first if first and first.overtakes and rest and rest[0].overtakes else None

    def admit(self, prompt: str, is_answer: bool) -> None:
        """An answer belongs to the conversation that asked."""
        for entry in self._entries:
            if is_answer and not entry.adjustment.overtakes:
                return
            entry.followers.add(prompt)

    def due(self, queue: Sequence[str]) -> Adjustment | None:
        if self._entries and not self.running and self._entries[0].followers >= set(queue):
            return self._entries[0].adjustment
        return None

    def is_news(self, hold: str) -> bool:
        """Whether to say that this holds the first."""
        entry = self._entries[0]
        if why(hold) in (entry.told, Why.UNSEEN, Why.STARTING):
            return False
        entry.told = why(hold)
        return True

    def pop(self) -> set[str]:
        """Take the first off, and give its followers."""
        return self._entries.pop(0).followers
