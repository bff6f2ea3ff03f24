"""Which thread a terminal shows. The daemon writes all their files, so the process cannot tell."""

from __future__ import annotations

import re
import threading
import time
from contextlib import suppress
from itertools import islice

from lazy_llm.agents.codex import display, title
from lazy_llm.agents.codex.folder import UUID, Folder, is_users
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.api import NotUnderstood, Screen, Turn, choosing, essence, modified, squeeze

RECENT_TURNS = 8
TAIL_CHARACTERS = 8000  # more than a screen holds
START_SECONDS = 10.0  # a thread is opened this soon after its terminal starts
DRAW_SECONDS = 1.0  # how long a prompt may be on record before it is on the screen
TURN_END = re.compile(r"([ ▸] )?Worked for <?\d")
AGENT_LABEL = re.compile(r"\]|/root/")
AMBIGUOUS = "its conversation cannot be told from others; run `:Llm setup codex`, then restart it"


def _tail(turn: Turn) -> str:
    return " ".join(essence(side[-TAIL_CHARACTERS:]) for side in (turn.prompt, turn.response))


def _root(subagent: Rollout) -> str:
    """The user's thread that it works for."""
    header = subagent.header()
    root = str(header.get("session_id") or header.get("parent_thread_id"))
    return root if UUID.fullmatch(root) else subagent.id


def _labels(rollout: Rollout) -> list[str]:
    """How the footer names a subagent, without spaces."""
    forms = {"agent_path": "`{}`", "agent_nickname": "{}["}
    header = {} if is_users(rollout) else rollout.header()
    return [
        "".join(form.format(header[name]).split())
        for name, form in forms.items()
        if header.get(name)
    ]


def is_named(subagent: Rollout, label: str) -> bool:
    """By what an approval dialog says of the thread that asks."""
    names = (subagent.header().get(key) for key in ("agent_path", "agent_nickname"))
    return squeeze(label).partition("[")[0] in (squeeze(str(name)) for name in names if name)


class Binding:
    """The id in the title settles it.

    Without one, the open threads are compared with the name and text on show.
    """

    def __init__(self, folder: Folder, started_at: float) -> None:
        self._folder, self._started_at = folder, started_at - 2  # process start times are coarse
        self._lock = threading.Lock()
        self._screen: Screen | None = None
        self._seen_at = 0.0
        self._thread: str | None = None
        # Threads with text while this terminal had none, and when each was opened.
        self._foreign: dict[str, float] = {}
        self._words: dict[Rollout, tuple[float, list[str]]] = {}

    @property
    def blind(self) -> bool:
        return self._screen is None

    def see(self, screen: Screen) -> None:
        """A screen that shows the conversation, as a menu of other ones does not."""
        self._screen, self._seen_at = screen, time.time()

    def rollout(self) -> Rollout | None:
        """None before the first prompt. Raises NotUnderstood rather than guess."""
        with self._lock:
            if screen := self._screen:
                self._thread = title.thread(screen.title) or self._recognise(screen)
            rollout = self._folder.rollout(self._thread) if self._thread else None
            if rollout and not is_users(rollout):
                rollout = self._folder.rollout(_root(rollout))
        if (
            rollout is None
            and screen
            and any(TURN_END.match(line) for line in display.history(screen) or ())
        ):
            raise NotUnderstood(
                f"no transcript in {self._folder.path} holds the conversation on its screen"
            )
        return rollout

    def shows_subagent(self, screen: Screen) -> bool:
        """By the id in the title, or else by the label of an open subagent under the box."""
        with self._lock:
            if thread := title.thread(screen.title):
                shown = self._folder.rollout(thread)
                return shown is not None and not is_users(shown)
            footer = "".join(display.footer(screen).split())
            if not AGENT_LABEL.search(footer):
                return False
            rollouts = filter(None, map(self._folder.rollout, self._folder.loaded()))
            return any(label in footer for one in rollouts for label in _labels(one))

    def subagents(self, rollout: Rollout) -> list[Rollout]:
        """The open ones that work for this conversation."""
        with self._lock:
            loaded = filter(None, map(self._folder.rollout, sorted(self._folder.loaded())))
            return [one for one in loaded if not is_users(one) and _root(one) == rollout.id]

    def _candidates(self) -> list[Rollout]:
        threads = {*self._folder.loaded(), *filter(None, [self._thread])}
        return list(
            {
                one.id: one for one in map(self._folder.rollout, threads) if one and is_users(one)
            }.values()
        )

    def _touched(self, rollout: Rollout) -> bool:
        """Since this terminal started."""
        return max(self._folder.opened_at(rollout.id), modified(rollout.source)) >= self._started_at

    def _would_show(self, rollout: Rollout) -> bool:
        """Whether it began early enough to be on the screen last seen, were it this terminal's."""
        with suppress(NotUnderstood):
            times = [turn.time or 0 for turn in islice(rollout.turns(), 2)]
            return len(times) > 1 or any(at < self._seen_at - DRAW_SECONDS for at in times)
        return True

    def _recognise(self, screen: Screen) -> str | None:
        candidates, history = self._candidates(), display.history(screen)
        if history is None:
            self._foreign = {
                one.id: self._folder.opened_at(one.id)
                for one in candidates
                if self._would_show(one)
            }
            return None
        named = [one for one in candidates if title.shows(screen.title, self._folder.name(one.id))]
        lines = [words for line in history if (words := essence(line))]
        rivals = sorted(named or filter(self._touched, candidates), key=lambda one: one.id)
        ranks = {one: self._rank(one, lines) for one in rivals}
        if not named and not any(explained for explained, *_ in ranks.values()):
            return self._thread  # nothing on show says otherwise
        return choosing.choose(choosing.leaders(ranks), AMBIGUOUS, choosing.twins).id

    def _rank(self, rollout: Rollout, lines: list[str]) -> tuple[int, ...]:
        """How much of the screen is its text, and its newest turn's.

        The rest only parts threads that read alike.
        """
        words, opened_at = self._recent_words(rollout), self._folder.opened_at(rollout.id)
        return (
            choosing.Words(words).explain(lines),
            choosing.Words(words[:1]).explain(lines),
            self._foreign.get(rollout.id) != opened_at,
            bool(self._thread and rollout.id.startswith(self._thread)),
            self._touched(rollout),
            0 <= opened_at - self._started_at < START_SECONDS,
        )

    def _recent_words(self, rollout: Rollout) -> list[str]:
        stamp = modified(rollout.source)
        if self._words.get(rollout, (None,))[0] != stamp:
            self._words[rollout] = (
                stamp,
                list(map(_tail, choosing.recent(rollout.turns, RECENT_TURNS))),
            )
        return self._words[rollout][1]
