"""Which session a process shows: the one whose turns are in its terminal.

Nothing on disk names the process. `--session-id` is no way out: it lasts only until /clear, and
Gemini CLI restarts itself with the same arguments and then refuses an id that exists. Nor is a
file's age: each copy that starts deletes the others' empty files, and they come back without their
header.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lazy_llm.agents.gemini import display, mentions
from lazy_llm.agents.gemini.store import Store
from lazy_llm.agents.gemini.transcript import Transcript
from lazy_llm.api import NotUnderstood, Turn, choosing, essence, modified

START_SECONDS = 20.0  # the longest that a process is taken to need for opening its session
CLOCK_SECONDS = 1.0  # how far off a process's start time can be
TURNS = 3  # how many of a session's last turns are looked for
LINES = 5  # and how many last lines of each response
PROMPT_CHARS = 2000
TELLING_CHARS = 24  # a shorter line counts only where it fills a row
ECHO = re.compile(r"^ ?(?:>|💡 +Steering Hint:) (.*(?:\n(?:  (?![✓x⊷]  ).*| *$))*)", re.MULTILINE)


def _squash(prompt: str) -> str:
    return "".join(mentions.without_images(prompt[: PROMPT_CHARS * 8]).split())[:PROMPT_CHARS]


class Score(NamedTuple):
    place: int  # of the lowest of its prompts on the screen, from 1
    prompts: int
    lines: int


class Shown:
    """The conversation as the terminal has it: wrapped, and with its Markdown rendered."""

    def __init__(self, lines: Sequence[str]) -> None:
        text = display.conversation(lines)
        before, *rest = ECHO.split(text)
        echoes, replies = rest[::2], [before, *rest[1::2]]
        self._places = {_squash(echo): at for at, echo in enumerate(echoes, 1) if _squash(echo)}
        rows = (
            [essence(row) for reply in replies for row in reply.split("\n")]
            if "✦" in text or not rest
            else []
        )
        self._words = choosing.Words(rows, TELLING_CHARS, wrapped=True)
        self.has_reply = any(
            not echo.startswith("/") and "\n✦ " in reply
            for echo, reply in zip(["", *echoes], replies, strict=True)
        )

    def score(self, turns: Sequence[Turn]) -> Score:
        places = [place for turn in turns if (place := self._places.get(_squash(turn.prompt)))]
        ends = (line for turn in turns for line in turn.response.rsplit("\n", LINES)[-LINES:])
        found = sum(line in self._words for line in map(essence, ends) if line)
        return Score(max(places, default=0), len(places), found)


def _last_turns(session: Transcript) -> list[Turn]:
    with suppress(NotUnderstood, OSError):
        turns = [*islice(session.turns(), TURNS), *islice(session.written(), TURNS)]
        return list({turn.id: turn for turn in turns}.values())
    return []


class Binding:
    """Not safe for several threads."""

    def __init__(
        self, store: Store, started: float, resumes: bool, scrollback: Callable[[], Sequence[str]]
    ) -> None:
        self.store = store
        self._started, self._resumes, self._scrollback = started, resumes, scrollback
        self._opened = False
        # A session, and a time at which it was surely ours.
        self._proof: tuple[Transcript, float] | None = None
        self._seen: tuple[Transcript, float] | None = None  # the last that its screen showed

    @property
    def patience(self) -> float:
        """For how much longer to wait for the process to open its first session."""
        return 0.0 if self._opened else max(0.0, self._started + START_SECONDS - time.time())

    def current(self) -> Transcript | None:
        """None before its first prompt.

        The screen is read only if another session has opened since the proof.
        """
        if self._proof and self._is_latest(*self._proof):
            return self._proof[0]
        self._proof = None  # or it would hold again once another copy deleted the newer file
        sessions = self.store.sessions(self._started - CLOCK_SECONDS)
        found = self._choose(sessions)
        if not self._opened:
            begun = [one for one in sessions if one.begun_since(self._started)]
            # With --resume it opens a new session first, and keeps that only if there is no other.
            resuming = self._resumes and len(self.store.sessions()) > len(begun)
            self._opened = bool(found or (begun and not resuming))
        return found

    def _is_latest(self, session: Transcript, moment: float) -> bool:
        others = (one for one in self.store.sessions(moment) if one is not session)
        return not any(one.opened_since(moment) for one in others)

    def _choose(self, sessions: Sequence[Transcript]) -> Transcript | None:
        shown = Shown(self._scrollback())
        turns = {session: _last_turns(session) for session in sessions}
        scores = {
            session: score for session in sessions if any(score := shown.score(turns[session]))
        }
        if not scores:
            # A tool's output can push every word of the turn out of the terminal.
            if self._seen and not shown.has_reply and self._is_latest(*self._seen):
                return self._seen[0]
            self._seen = None
            if shown.has_reply and not self.patience:
                places = " or ".join(map(str, self.store.watched()))
                raise NotUnderstood(f"no session file in {places} holds the turns on its screen")
            return None
        # Sessions that tie read the same. The latest written wins, as after /clear and the same
        # prompt again.
        best, *tied = choosing.leaders(scores)
        settled = len(scores) == 1 or all(turns[one][0].done for one in scores)
        if written := modified(best.path):
            self._seen = best, written
            if settled and scores[best].lines and not tied:
                self._proof = self._seen
        return best
