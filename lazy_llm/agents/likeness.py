"""Which log a terminal shows, for an agent that does not say: the one that explains its screen."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lazy_llm.conversation import choosing
from lazy_llm.conversation.choosing import Words
from lazy_llm.conversation.logged import Logged
from lazy_llm.conversation.steps import End, Prompt, Step
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.delivery.text import essence
from lazy_llm.system.files import newest_first

RIVALS, STEPS, STEP_CHARS = 100, 40, 4000  # how much is compared with the screen
TELLING_CHARS = 16  # a shorter row counts only where it is a whole line


class Tail(NamedTuple):
    """The end of a conversation, as its screen would have it."""

    words: Words
    prompts: Words
    last: Words  # its last line
    done: bool


def drawn_for(step: Step) -> str:
    """The text that a screen has of it."""
    fields = vars(step)
    return str(fields.get("text") or fields.get("output") or fields.get("subject") or "")


def _lines(text: str) -> list[str]:
    kept = {text[:STEP_CHARS]: None, text[-STEP_CHARS:]: None}
    return [line for line in map(essence, "\n".join(kept).split("\n")) if line]


@lru_cache(maxsize=RIVALS * 2)
def _tail(transcript: Callable[[Path], Logged], path: Path, modified: float) -> Tail:
    steps = []
    with suppress(NotUnderstood, OSError):
        steps = list(islice(transcript(path).steps(), STEPS))
    lines = [line for step in reversed(steps) for line in _lines(drawn_for(step))]
    prompts = [line for step in steps if isinstance(step, Prompt) for line in _lines(step.text)]
    every, asked, last = (Words(some, TELLING_CHARS) for some in (lines, prompts, lines[-1:]))
    return Tail(every, asked, last, done=not steps or isinstance(steps[0], End))


def _rank(tail: Tail, rows: list[str]) -> tuple[int, ...] | None:
    """A few rows of the program's own could be in any conversation, so they alone do not count."""
    letters = tail.words.explain(rows)
    if tail.prompts.explain(rows) or letters * 2 > sum(map(len, rows)):
        return letters, bool(tail.last.explain(rows))
    return None


class Likeness:
    """`started` is when the agent did. `refusal` is raised where different conversations tie."""

    def __init__(
        self,
        transcript: Callable[[Path], Logged],
        logs: Callable[[], Iterable[Path]],
        started: float,
        refusal: str,
    ) -> None:
        self._transcript, self._logs = transcript, logs
        self._started, self._refusal = started, refusal
        self.path: Path | None = None
        self._sure = False  # it has beaten all others on an idle screen

    def forget(self) -> None:
        self.path, self._sure = None, False

    def compare(self, shown: Iterable[str], busy: bool, likely: Collection[Path] = ()) -> bool:
        """Whether any log fits these rows. If none does, `path` stays. `likely` settles a tie."""
        tied = choosing.leaders(self._ranks(list(filter(None, map(essence, shown))), busy))
        if not tied or (self._sure and self.path in tied) or (busy and len(tied) > 1):
            return bool(tied)
        tied = [path for path in tied if path in likely] or tied
        self.path = choosing.choose(
            tied, self._refusal, lambda paths: choosing.twins(map(self._transcript, paths))
        )
        self._sure = len(tied) == 1 and not busy
        return True

    def _ranks(self, rows: list[str], busy: bool) -> dict[Path, tuple[int, ...]]:
        """A reply is recorded only once it is whole, so an old one may look more like it."""
        ranks = {}
        for path, modified in islice(newest_first(self._logs()).items(), RIVALS):
            if busy and modified < self._started:
                break
            tail = _tail(self._transcript, path, modified)
            is_kept = self._sure and path == self.path
            if (rank := _rank(tail, rows)) and (is_kept or not (busy and tail.done)):
                ranks[path] = rank
        return ranks
