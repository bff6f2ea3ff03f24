"""Which session a pi without our extension shows: the one that explains its screen."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lazy_llm.agents.pi import display
from lazy_llm.agents.pi.transcript import Transcript
from lazy_llm.api import (
    End,
    NotUnderstood,
    PromptStep,
    Screen,
    Unrecorded,
    Words,
    choosing,
    essence,
    newest_first,
)

RIVALS, STEPS, STEP_CHARS = 100, 40, 4000  # how much is compared with the screen
TELLING_CHARS = 16  # a shorter row counts only where it is a whole line
SWITCHED = {"✓ New session started", "Resumed session", "Forked to new session"}
SPENT = re.compile(r"^↑\d", re.MULTILINE)  # tokens, in its own footer
WAY_OUT = "a copy that lazy-llm starts, or one started after :Llm setup pi, needs no such search"
AMBIGUOUS = f"its screen fits several conversations; {WAY_OUT}"
MOVED = f"/tree records nothing until the next prompt; {WAY_OUT}"
UNRECORDED = f"no session file has its turns, as with --no-session or --session-dir; {WAY_OUT}"


class Tail(NamedTuple):
    """The end of a session, as its screen would have it."""

    words: Words
    prompts: Words
    last: Words  # its last line
    done: bool


def _lines(text: str) -> list[str]:
    kept = {text[:STEP_CHARS]: None, text[-STEP_CHARS:]: None}
    return [line for line in map(essence, "\n".join(kept).split("\n")) if line]


@lru_cache(maxsize=RIVALS * 2)
def _tail(path: Path, modified: float) -> Tail:
    steps = []
    with suppress(NotUnderstood, OSError):
        steps = list(islice(Transcript(path).steps(), STEPS))
    lines = [line for step in reversed(steps) for line in _lines(display.drawn_for(step))]
    prompts = [line for s in steps if isinstance(s, PromptStep) for line in _lines(s.text)]
    every, asked, last = (Words(some, TELLING_CHARS) for some in (lines, prompts, lines[-1:]))
    return Tail(every, asked, last, done=not steps or isinstance(steps[0], End))


def _rank(tail: Tail, rows: list[str]) -> tuple[int, ...] | None:
    """A few rows of pi's own could be in any session, so they alone do not count."""
    letters = tail.words.explain(rows)
    if tail.prompts.explain(rows) or letters * 2 > sum(map(len, rows)):
        return letters, bool(tail.last.explain(rows))
    return None


class Binding:
    def __init__(self, sessions: Callable[[], Iterable[Path]], started: float) -> None:
        self._sessions, self._started = sessions, started
        self._path: Path | None = None
        self._problem: NotUnderstood | None = None
        self._sure = False  # it has beaten all others on an idle screen

    def current(self) -> Path | None:
        if problem := self._problem:
            raise type(problem)(str(problem))
        return self._path

    def update(self, screen: Screen, busy: bool, sent: str) -> None:
        shown = [row.strip() for row in display.conversation(screen) if row]
        if self._path and display.scrolled(screen):
            return
        try:
            if shown[-1:] == ["Navigated to selected point"]:
                raise Unrecorded(MOVED)
            rows = list(filter(None, map(essence, shown)))
            if ranks := self._ranks(rows, busy):
                self._choose(choosing.leaders(ranks), busy)
            elif not busy:
                self._lose(shown, display.footer(screen), bool({*_lines(sent)[:1]} & {*rows}))
            self._problem = None
        except NotUnderstood as problem:
            self._problem = problem

    def _ranks(self, rows: list[str], busy: bool) -> dict[Path, tuple[int, ...]]:
        """A reply is recorded only once it is whole, so an old one may look more like it."""
        ranks = {}
        for path, modified in islice(newest_first(self._sessions()).items(), RIVALS):
            if busy and modified < self._started:
                break
            tail = _tail(path, modified)
            if (rank := _rank(tail, rows)) and (
                not (busy and tail.done) or (self._sure and path == self._path)
            ):
                ranks[path] = rank
        return ranks

    def _choose(self, tied: list[Path], busy: bool) -> None:
        if (self._sure and self._path in tied) or (busy and len(tied) > 1):
            return
        self._path = choosing.choose(
            tied, AMBIGUOUS, lambda paths: choosing.twins(map(Transcript, paths))
        )
        self._sure = len(tied) == 1 and not busy

    def _lose(self, shown: list[str], footer: str, has_our_prompt: bool) -> None:
        """No session fits. A command's output may only have pushed this one out of sight."""
        spent = SPENT.search(footer)
        if not shown or SWITCHED & set(shown) or (display.GAUGE.search(footer) and not spent):
            self._path, self._sure = None, False
        if self._path is None and (spent or has_our_prompt):
            raise Unrecorded(UNRECORDED)
