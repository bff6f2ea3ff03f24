"""The part of an adapter that is the same for each agent with one log for each conversation."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from lazy_llm.agents import arguments
from lazy_llm.agents.contract import Adapter, Console, Seat, SendPlan
from lazy_llm.agents.manifest import ProcessRule
from lazy_llm.agents.observation import Context, Observation, Vitals
from lazy_llm.conversation.logged import Logged
from lazy_llm.conversation.turns import Conversation, Fixed, NotUnderstood
from lazy_llm.delivery.state import State
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Request
from lazy_llm.system import files
from lazy_llm.terminals.base import Launch, Screen, TerminalGone

if TYPE_CHECKING:
    from lazy_llm.delivery.outbox import Prompt


class Recorded(Adapter):
    """A subclass reads the screen, and says where the logs are."""

    transcript: ClassVar[type[Logged]]  # it is given a log's path
    record_seconds: ClassVar[float] = 1.5  # for how long an unfinished turn outweighs an idle box
    package: ClassVar[str] = ""  # its name on npm, for its version
    # Flags with which it takes up a conversation. The first is given the id of one to resume.
    resume_flags: ClassVar[Sequence[str]] = ()
    continue_flags: ClassVar[Sequence[str]] = ()  # those of them that take no value
    process: ClassVar[ProcessRule] = ProcessRule(".*")  # tells its own flags from a wrapper's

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

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        flags = cls.resume_flags, cls.continue_flags
        return Launch(arguments.resuming(command, cls.process, *flags))

    @classmethod
    def resume_arguments(cls, conversation: Conversation) -> Sequence[str]:
        if not cls.resume_flags:
            raise LlmError("it has no way to continue a conversation")
        return cls.resume_flags[0], conversation.id

    def resume_command(self, conversation: Conversation) -> str | None:
        return None

    def version(self) -> str | None:
        return arguments.npm_version(self.seat.process.argv(), self.package)

    def steer(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        """It counts once the subclass has `takes_input`."""
        return self.plan(prompt, seen, console)

    def latest(self, fact: str) -> object:
        """`Logged.latest`, or None where no log can be read."""
        with suppress(NotUnderstood):
            return self._log.latest(fact) if self._log else None
        return None

    def vitals(self, seen: Observation) -> Vitals:
        """From the facts `model`, `tokens` (0 after a compaction) and `window`, its capacity."""
        model, tokens, window = map(self.latest, ("model", "tokens", "window"))
        used = tokens if isinstance(tokens, int) and tokens else None
        share = round(100 * used / window) if used and isinstance(window, int) and window else None
        name = model if isinstance(model, str) else None
        return Vitals(None, name, used, share and min(share, 100), compacted=tokens == 0)

    def shows(self, request: Request, screen: Screen) -> bool:
        """For a Menu: whether this request's dialog is up."""
        shown = self.read(screen, self.log()).request
        return shown is not None and shown.id == request.id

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
