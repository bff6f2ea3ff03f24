"""The Adapter contract. Class methods describe a program; an instance follows one copy of it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, Protocol, runtime_checkable

from lazy_llm.agents.commands import Command
from lazy_llm.agents.observation import Context, Observation, Vitals
from lazy_llm.config import AgentOptions
from lazy_llm.conversation.turns import Conversation
from lazy_llm.delivery.text import fills
from lazy_llm.questions.request import Reply, Request
from lazy_llm.system.processes import Process
from lazy_llm.terminals import keys
from lazy_llm.terminals.base import Launch, Screen, Terminal
from lazy_llm.values import frozen

if TYPE_CHECKING:
    from lazy_llm.delivery.outbox import Prompt

Action = Literal["submit", "interrupt"]
Look = Callable[[Callable[[Screen], bool]], Screen]  # Console.until
SinceEnter = Callable[[Observation, Observation], bool]  # of the look at our Enter, and a later one


@frozen
class Seat:
    """Where a running agent is."""

    process: Process
    terminal: Terminal
    options: AgentOptions
    cwd: Path
    env: Mapping[str, str]  # the agent's own, which says where its config and data are
    wake: Callable[[], None]  # asks for a new look, for a source of events of the adapter's own


class Console(Protocol):
    """How an adapter that presses keys sees their effect. A wait in vain raises LlmError."""

    context: Context

    def look(self) -> Observation: ...

    def until(self, test: Callable[[Screen], bool]) -> Screen: ...

    def until_seen(self, test: Callable[[Observation], bool]) -> Observation: ...


@frozen
class SendPlan:
    """How to get one prompt in. The session's sender carries it out."""

    paste: str | None  # such that the agent takes all of it; None if it has gone some better way
    key: bytes  # that submits it
    holds: Callable[[Observation, str], bool]  # whether the box holds this text and nothing else
    before: bytes = b""  # keys that go before the paste
    delay: float | None = None  # from seeing it in the box to the key; None lets them go as one
    caveat: str | None = None  # how the agent will alter the text, if it will
    press: Callable[[Observation], bytes] | None = None  # where the keys depend on the box
    repeats: SinceEnter | None = None  # whether to press again while the text stays in the box
    receipt: SinceEnter | None = None  # by default, the transcript must hold `words`
    words: str | None = None  # by default, the prompt's text
    refusal: Callable[[Observation], str | None] | None = None  # a hook's reason for blocking it
    erase: bytes = b""  # empties the box, where a blocked prompt comes back to it
    piece: int | None = None  # the most characters in one paste, if it would alter a longer one


@frozen
class Mode:
    name: str  # one word; "plan" is the mode in which it only plans, whatever it calls that
    description: str
    rank: int  # the higher, the more it does without asking


class Adapter(ABC):
    """`hear` and `conversation` are called from any thread; the other instance methods from one."""

    defaults: ClassVar[Mapping[Action, bytes]] = {"submit": keys.ENTER, "interrupt": keys.ESCAPE}
    folded: ClassVar[re.Pattern[str] | None] = None  # how the box shows a long paste
    stall_seconds: ClassVar[float] = 0.0  # how long it may leave its input unread while it draws
    scraped: ClassVar[bool] = False  # its conversation is only what we sent and what it showed

    def __init__(self, seat: Seat) -> None:
        self.seat = seat

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        """The user's command with our own arguments appended."""
        return Launch(command)

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        """A file, or lines of it, in the agent's own notation."""
        return path + span(lines, ":{}")

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        """Every conversation on record for this folder, newest first, running or not."""
        return iter(())

    @abstractmethod
    def observe(self, screen: Screen, context: Context) -> Observation:
        """Once a prompt is on record, not READY until its turn's end is: see `Context.doubt`."""

    @abstractmethod
    def conversation(self) -> Conversation:
        """The one that it shows now: empty before its first prompt, and readable after it exits.

        Raises Unrecorded where its settings keep it from writing one.
        """

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        """Raises LlmError where the prompt cannot go."""
        # After a command, a space closes the completion menu, whose entry Enter would run.
        paste = prompt.text if prompt.kind == "text" else prompt.text + " "
        return SendPlan(paste, b"" if prompt.kind == "insert" else self.key("submit"), self.holds)

    def holds(self, seen: Observation, text: str) -> bool:
        return bool(self.folded and self.folded.fullmatch(seen.draft)) or fills(seen.draft, text)

    def vitals(self, seen: Observation) -> Vitals:
        """Asked after each look, so it must be cheap. What it leaves out keeps its last value."""
        return Vitals()

    def writing(self, seen: Observation) -> str:
        """The end of the screen's conversation if that is model text, without bullet and margin.

        It is asked in mid-turn, from any thread. What the record has too is left out by the caller.
        """
        return ""

    def interrupt(self, seen: Observation, console: Console) -> None:
        """Stop its turn, and leave its box as it was. The caller checks that it has stopped."""
        self.seat.terminal.press(self.key("interrupt"))

    def bound_key(self, action: Action) -> bytes | None:
        """From its own settings; None for its default. Raises LlmError if they leave none."""
        return None

    def key(self, action: Action, instead: Callable[[], bytes] | None = None) -> bytes:
        """From the user's `keys` option, else `instead`, else its settings, else its default."""
        if chosen := getattr(self.seat.options.keys, action):
            return keys.sequence(chosen)
        return (instead and instead()) or self.bound_key(action) or self.defaults[action]

    def likely_cause(self, action: Action, seen: Observation) -> str | None:
        """Why the action had no effect, where more can be said than that its key may be wrong."""
        return None

    def version(self) -> str | None:
        """That of the running program, where it can be told cheaply."""
        return None

    def hear(self, output: bytes) -> None:  # noqa: B027 - optional
        """Output of the terminal, as `Terminal.watch` gives it. It must not block."""

    def release(self) -> None:  # noqa: B027 - optional
        """The agent has exited, or we stop following it."""


@runtime_checkable
class Dialogs(Protocol):
    def answer(self, request: Request, reply: Reply, console: Console) -> str | None:
        """Settle a request that is on show. A result is a prompt to send ahead of the queue."""


@runtime_checkable
class Commands(Protocol):
    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        """Built-in commands, and the user's and the project's own."""


@runtime_checkable
class Modes(Protocol):
    def modes(self, seen: Observation) -> Sequence[Mode]:
        """Those that this copy can be put in."""

    def route(self, mode: str, seen: Observation) -> Sequence[str] | None:
        """The other modes that it may pass through on the way. None if it must be idle to go."""

    def set_mode(self, mode: str, seen: Observation, console: Console) -> None:
        """Leaves a draft as it was, or raises LlmError. The caller checks the result."""


@runtime_checkable
class Steering(Protocol):
    def steer(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        """As `plan`, for a prompt that joins the running turn. `seen` is BUSY with no draft."""

    def takes_input(self, seen: Observation) -> bool:
        """Whether this BUSY screen shows the main conversation's box, so that `draft` is true.

        Raises LlmError, with the cause, if none will in this turn.
        """


class Image(Protocol):
    """One that the user has attached to a prompt."""

    @property
    def words(self) -> str:
        """What names it in the text, where the agent takes the image itself some other way."""

    def copy(self, folder: Path | None = None) -> Path:
        """With a plain name and a true suffix, for as long as the agent runs."""

    def paste(self, text: str, chip: str) -> None:
        """Paste what the box turns into a label, and wait for one more match of `chip`."""


@runtime_checkable
class Images(Protocol):
    def attach(self, image: Image, console: Console) -> str:
        """Before `plan`, at its prompt. The result takes the image's place in the prompt's text."""


@runtime_checkable
class Resume(Protocol):
    new_command: ClassVar[str]  # that starts a fresh conversation

    @classmethod
    def resume_arguments(cls, conversation: Conversation) -> Sequence[str]:
        """With which a new copy continues one of `archive`'s. Raises LlmError if none can."""

    def resume_command(self, conversation: Conversation) -> str | None:
        """With which this copy continues it, with no menu. None if it has no such command."""


@runtime_checkable
class Setup(Protocol):
    @classmethod
    def setup(cls, env: Mapping[str, str]) -> dict[Path, str]:
        """Whole files that a hand-started copy needs. `:Llm setup` shows them before it writes."""


def span(lines: tuple[int, int] | None, one: str, several: str = "") -> str:
    """Line numbers as "3" or "3-5", in one of these formats."""
    if lines is None:
        return ""
    return (
        one.format(lines[0])
        if lines[0] == lines[1]
        else (several or one).format("{}-{}".format(*lines))
    )


def expand(path: object, folder: Path, env: Mapping[str, str]) -> Path:
    """A path from an agent's settings. `~` is that agent's home, which may not be ours."""
    first, _, rest = str(path).partition("/")
    return home(env) / rest if first == "~" else folder / str(path)


def home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())
