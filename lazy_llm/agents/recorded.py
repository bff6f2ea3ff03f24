"""The part of an adapter that is the same for each agent with one log for each conversation."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from lazy_llm.agents.contract import Adapter, Seat
from lazy_llm.agents.observation import Context, Observation
from lazy_llm.conversation.logged import Logged
from lazy_llm.conversation.turns import Conversation, Fixed, NotUnderstood
from lazy_llm.delivery.events import State
from lazy_llm.system import files
from lazy_llm.terminals.base import Screen, TerminalGone


class Recorded(Adapter):
    """A subclass reads the screen, and says where the logs are."""

    transcript: ClassVar[type[Logged]]  # it is given a log's path
    record_seconds: ClassVar[float] = 1.5  # for how long an unfinished turn outweighs an idle box

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._lock = threading.Lock()
        self._log: Logged | None = None

    @classmethod
    @abstractmethod
    def logs(cls, project: Path, env: Mapping[str, str]) -> Iterable[Path]:
        """Those of this project's conversations, in any order."""

    @abstractmethod
    def locate(self) -> Path | None:
        """The log of the conversation on show, written yet or not. It is asked at each look."""

    @abstractmethod
    def read(self, screen: Screen, log: Logged | None) -> Observation:
        """What the screen shows. The log is there to spell out a dialog's request."""

    def watched(self) -> Sequence[Path]:
        """Files and folders, besides the log, whose changes call for a new look."""
        return ()

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        return map(cls.transcript, files.newest_first(cls.logs(project, env)))

    def log(self) -> Logged | None:
        """Once the agent has exited, the last one."""
        with self._lock, suppress(TerminalGone):
            if self.seat.process.alive():
                path = self.locate()
                if path != (self._log and self._log.source):
                    self._log = self.transcript(path) if path else None
        return self._log

    def conversation(self) -> Conversation:
        return self.log() or Fixed()

    def observe(self, screen: Screen, context: Context) -> Observation:
        try:
            log = self.log()
            seen = self.read(screen, log)
            turn = log.newest() if log and seen.state is State.READY else None
        except NotUnderstood:  # reported when the conversation is read
            log, seen, turn = self._log, self.read(screen, None), None
        if turn and not turn.done:
            seen = context.doubt(seen, self.record_seconds, turn.time or 0)
        return replace(seen, watch=[*([log.log.path] if log else []), *self.watched()])
