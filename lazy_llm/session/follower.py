"""Reads an agent's steps as they are recorded. It has a thread, as looks are paced and may wait."""

from __future__ import annotations

import threading
from collections.abc import Callable

from lazy_llm.agents.contract import Adapter
from lazy_llm.conversation import following
from lazy_llm.conversation.activity import Activity
from lazy_llm.conversation.following import GOES_ON
from lazy_llm.conversation.steps import Cursor, End, Prompt, Step
from lazy_llm.conversation.turns import Conversation
from lazy_llm.errors import LlmError
from lazy_llm.session.events import Stepped
from lazy_llm.session.loop import Loop
from lazy_llm.system import log
from lazy_llm.system.clock import Clock

CLOCK_SECONDS = 1.0  # some records round their times
MOST_TURNS = 50  # more at once are history that has been copied in, and no news


class Follower:
    """`tell` takes the new steps, and what the turn is now at.

    It begins at the record's end, or with `replays` before the newest turn.
    """

    def __init__(
        self,
        name: str,
        clock: Clock,
        adapter: Callable[[], Adapter | None],
        tell: Callable[[Stepped, str | None], None],
        replays: bool = False,
    ) -> None:
        self._replays = replays
        self.since: float | None = None  # when the agent was opened or found
        self._clock, self._adapter, self._tell = clock, adapter, tell
        self._loop = Loop(f"steps-{name}", clock)
        self._due = threading.Event()
        self._idle = False
        self._followed: Adapter | None = None
        self._id = ""
        self._cursor: Cursor | None = None
        self._read_at = 0.0
        self._end: End | None = None
        self._activity = Activity()

    def poke(self, idle: bool | None = None) -> None:
        """The record may have grown. Any thread may say so."""
        self._idle = self._idle if idle is None else idle
        if not self._due.is_set():
            self._due.set()
            self._loop.post(self._run)

    def finish(self) -> None:
        """Wait until all that is on record has been told."""
        self.poke(idle=True)
        self._loop.ask(lambda: None)

    def _run(self) -> None:
        self._due.clear()
        idle, before, steps = self._idle, self._activity.words, []
        with log.swallowing("following steps", LlmError, OSError):
            if adapter := self._adapter():
                steps = self._read(adapter)
        steps = self._settle(steps, idle)
        self._activity.hear(steps)
        if steps or self._activity.words != before:
            self._tell(Stepped(tuple(steps)), self._activity.words)

    def _read(self, adapter: Adapter) -> list[Step]:
        conversation, now = adapter.conversation(), self._clock.wall()
        if adapter is not self._followed:
            self._cursor = self._beginning(conversation)
            self._activity = Activity.of(conversation)
        elif conversation.id != self._id and self._cursor:
            self._cursor = conversation.cursor_at(self._read_at - CLOCK_SECONDS, self._cursor)
        steps, self._cursor = conversation.follow(self._cursor, MOST_TURNS)
        self._followed, self._id, self._read_at = adapter, conversation.id, now
        return steps

    def _beginning(self, conversation: Conversation) -> Cursor | None:
        """A turn may have begun, and even ended, before this thread got to its first read."""
        if self._replays:
            return following.before_newest(conversation.unloaded())
        newest = next(conversation.unloaded(), None)
        if newest and self.since is not None and (newest.prompt.time or 0) > self.since:
            return conversation.cursor_at(self.since, Cursor())
        return None

    def _settle(self, new: list[Step], idle: bool) -> list[Step]:
        """A turn can seem over between a reply and its tool calls, so an End waits for proof."""
        steps: list[Step] = []
        for step in new:
            if self._end and isinstance(step, Prompt):
                steps.append(self._end)
            if isinstance(step, End):
                self._end = step
            else:
                self._end = None if isinstance(step, Prompt | GOES_ON) else self._end
                steps.append(step)
        if self._end and idle:
            steps.append(self._end)
            self._end = None
        return steps
