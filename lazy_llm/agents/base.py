"""The first contract for adapters, which legacy.py keeps working. New ones use `lazy_llm.api`."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from lazy_llm.agents.commands import Command
from lazy_llm.agents.contract import Action, Look, Seat, home, span
from lazy_llm.agents.manifest import INTERPRETER, ProcessRule
from lazy_llm.config import AgentOptions
from lazy_llm.conversation.turns import Conversation, latest_exchange
from lazy_llm.delivery.state import State
from lazy_llm.delivery.text import fills, recorded_in
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Reply, Request
from lazy_llm.system.processes import Process
from lazy_llm.terminals import keys
from lazy_llm.terminals.base import Launch, Screen, Terminal

__all__ = ["INTERPRETER", "Action", "Agent", "Look", "Seat", "Sight", "arguments", "home"]


@dataclass(frozen=True)
class Sight:
    """What one look at an agent shows."""

    # None: not understood. WAITING means a dialog, and not even a forced send goes there.
    state: State | None
    # For WAITING and None: what follows "the prompt is held: ", such as "it asks for permission".
    why: str = ""
    draft: str = ""  # what stands in the input box, without placeholders
    request: Request | None = None  # a question or permission that `Agent.answer` can settle
    again: float | None = None  # look once more after this many seconds, even if nothing happens


class Agent(ABC):
    """`hear` and `conversation` are called from any thread; the other instance methods from one."""

    name: ClassVar[str]  # its key under the `agents` option, and its default command
    title: ClassVar[str]
    tested: ClassVar[str | None] = None  # the release that the conformance suite pins
    submit_key: bytes = keys.ENTER  # these two are its defaults: press what `key` gives
    interrupt_key: bytes = keys.ESCAPE
    # Whether a spare Enter is harmless while our text is still in the box.
    repeats_enter: ClassVar[bool] = False
    stall_seconds: ClassVar[float] = 0.0  # how long it may leave its input unread while it draws
    collapsed_paste: ClassVar[re.Pattern[str] | None] = None  # how the box shows a long paste

    def __init__(self, seat: Seat) -> None:
        self.seat = seat

    @classmethod
    def default_command(cls) -> list[str]:
        return [cls.name]

    @classmethod
    @abstractmethod
    def recognises(cls, argv: Sequence[str], options: AgentOptions) -> bool:
        """Whether this is the interactive program: not a server, a headless run or its helper."""

    @classmethod
    def locate(cls, terminal: Terminal, options: AgentOptions) -> Process | None:
        return next((p for p in terminal.root.family() if cls.recognises(p.argv(), options)), None)

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        """The user's command with our own arguments appended."""
        return Launch(command)

    @classmethod
    def setup(cls, env: Mapping[str, str]) -> dict[Path, str]:
        """Whole files that a hand-started copy needs, if any.

        `:Llm setup` shows them, and writes them if told to.
        """
        return {}

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        """Built-in commands, and the user's and the project's own."""
        return []

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        """A file, or lines of it, in the agent's own notation."""
        return path + span(lines, ":{}")

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        """Every conversation on record for this folder, newest first, even if no agent runs."""
        return iter(())

    @abstractmethod
    def observe(self, screen: Screen) -> Sight:
        """Once `expect`'s receipt is true, never READY until that turn is over and on record."""

    @abstractmethod
    def conversation(self) -> Conversation:
        """The one that the agent shows now: empty before its first prompt, readable after exit.

        Raises Unrecorded where its settings keep it from writing one.
        """

    def watched(self) -> Iterable[Path]:
        """Files and folders whose changes call for a new look. Asked after each look."""
        return ()

    def hear(self, output: bytes) -> None:  # noqa: B027 - optional
        """Output of the terminal, as `Terminal.watch` gives it. It must not block."""

    def version(self) -> str | None:
        """That of the running program, where it can be told cheaply."""
        return None

    def escape(self, text: str) -> str:
        """The text to paste so that the agent takes it all as a message, or raises LlmError."""
        return text

    def await_command(self, text: str, look: Look) -> None:  # noqa: B027 - optional
        """Return, with the box empty, once the agent would know this command. Some load late."""

    def escape_command(self, text: str) -> str:
        """The space closes a completion menu, whose highlighted entry Enter would otherwise run."""
        return text + " "

    def caveat(self, text: str) -> str | None:
        """How the agent will alter this text, if it will."""
        return None

    def submit_delay(self, text: str) -> float | None:
        """None to submit along with the paste; else the seconds to wait once the box shows it."""
        return None

    def bound_key(self, action: Action) -> bytes | None:
        """The key that its own settings give the action; None for its default.

        Raises LlmError if they leave none.
        """
        return None

    def key(self, action: Action) -> bytes:
        """The one to press: by the user's `keys` option, else the agent's settings or default."""
        if chosen := getattr(self.seat.options.keys, action):
            return keys.sequence(chosen)
        return self.bound_key(action) or (
            self.submit_key if action == "submit" else self.interrupt_key
        )

    def likely_cause(self, action: Action) -> str | None:
        """Why the action had no effect, if more can be said than that its key may be rebound."""
        return None

    def submit(self) -> None:
        self.seat.terminal.press(self.key("submit"))

    def interrupt(self, look: Look) -> None:
        """Stop its turn, and leave its box as it was. The caller checks that it has stopped."""
        self.seat.terminal.press(self.key("interrupt"))

    def awaits_resume(self, screen: Screen) -> bool:
        """Whether a screen that is not understood is that of Ctrl-Z, which only SIGCONT undoes."""
        return False

    def transmit(self, text: str) -> bool:
        """Submit the unescaped text some better way than a paste. False where there is none."""
        return False

    def expect(self, text: str) -> Callable[[], bool]:
        """Called just before a send. The result says if the agent has since recorded the prompt."""
        before = self.conversation().newest()

        def receipt() -> bool:
            since = latest_exchange(self.conversation(), [before.id] if before else [])
            return any(recorded_in(turn.prompt, text) for turn in since)

        return receipt

    def holds(self, sight: Sight, text: str) -> bool:
        """Whether the input box shows this text, or the part of it that fits."""
        return bool(self.collapsed_paste and self.collapsed_paste.fullmatch(sight.draft)) or fills(
            sight.draft, text
        )

    def answer(self, request: Request, reply: Reply, look: Look) -> str | None:
        """Settle a request that `observe` has just shown again.

        A result is a prompt to send ahead of the queue.
        """
        raise LlmError(f"answer this in {self.title} itself")

    def release(self) -> None:  # noqa: B027 - optional
        """The agent has exited, or we stop following it."""


def arguments(argv: Sequence[str], *programs: str) -> list[str] | None:
    """The arguments, if `argv` runs one of these programs directly or through an interpreter."""
    return ProcessRule("|".join(map(re.escape, programs))).arguments(argv)
