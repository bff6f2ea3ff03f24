"""A conversation whose turns can be ruled out before they are loaded."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lazy_llm.conversation import prefilter
from lazy_llm.conversation.turns import Conversation, Turn

# Released names.
Sieve = prefilter.Prefilter
required_words = prefilter.required_words


class Outline(NamedTuple):
    """A turn that has not been loaded."""

    path: Path | None  # none where it lies in two files
    start: int
    end: int
    answered: bool
    load: Callable[[], Turn]


class Siftable(Conversation):
    """One that knows where each turn lies, so that those that cannot match need not be loaded."""

    @abstractmethod
    def outlines(self) -> Iterator[Outline]:
        """Newest first, which is from the end of each of files() in turn."""

    def turns(self) -> Iterator[Turn]:
        return (outline.load() for outline in self.outlines())
