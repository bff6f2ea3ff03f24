"""What a session tells its listeners, on its own thread. They must not wait for anything."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lazy_llm.agents.contract import Mode
from lazy_llm.agents.observation import Observation, Vitals
from lazy_llm.conversation.steps import Outcome, Step
from lazy_llm.conversation.turns import Turn
from lazy_llm.delivery.events import AT_WORK, State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.questions.request import Request
from lazy_llm.terminals.base import Terminal

if TYPE_CHECKING:
    from lazy_llm.session.adjustments import Adjustment


@dataclass(frozen=True)
class Status:
    """All of a session that other threads may read. A new one is an event."""

    state: State = State.CLOSED
    hold: str | None = None
    queue: tuple[Prompt, ...] = ()
    sending: bool = False  # the first in the queue is on its way
    terminal: Terminal | None = None
    activity: str | None = None  # what its turn is at, such as "Bash: pytest -q"
    vitals: Vitals = field(default_factory=Vitals)
    modes: tuple[Mode, ...] = ()  # those that it can be put in
    background: bool = False  # a subagent works on outside a turn

    @property
    def at_work(self) -> bool:
        """A turn begins before its prompt is confirmed, while the state is still READY."""
        return self.state in AT_WORK or self.sending


@dataclass(frozen=True)
class Held:
    reason: str


@dataclass(frozen=True)
class Sending:
    """A prompt may be about to start a turn.

    A listener may add to `awaited`. An Enter that is yet to come then waits a little for it.
    """

    time: float
    awaited: list[threading.Event] = field(default_factory=list)


@dataclass(frozen=True)
class Sent:
    prompt: Prompt
    caveat: str | None  # how the agent alters it


@dataclass(frozen=True)
class Unsent:
    prompts: tuple[Prompt, ...]
    reason: str


@dataclass(frozen=True)
class TurnedUp:
    """An unsent prompt is in the transcript after all, and has left the outbox."""

    prompt: Prompt


@dataclass(frozen=True)
class TurnStarted:
    prompt: str  # empty where it has none, or none is recorded
    time: float | None = field(default=None, compare=False)  # None where it began before we came


@dataclass(frozen=True)
class Ending:
    outcome: Outcome = Outcome.DONE
    error: str = ""  # why it failed, where that is known


@dataclass(frozen=True)
class TurnEnded:
    prompt: str
    response: str
    ending: Ending = field(default_factory=Ending, compare=False)
    turn: str | None = field(default=None, compare=False)  # its id, where it is on record


@dataclass(frozen=True)
class Stepped:
    """Its record has these new steps, oldest first."""

    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Looked:
    """Its screen may have changed. It comes after the status that this look led to."""

    seen: Observation


@dataclass(frozen=True)
class Background:
    """Whether a subagent works on outside a turn. It comes before that turn's end."""

    working: bool


@dataclass(frozen=True)
class Responded:
    """A turn that has ended has text. A prompt sent now with `first` goes ahead of the queue."""

    turn: Turn
    ending: Ending = field(default_factory=Ending, compare=False)
    goes_on: bool = field(default=False, compare=False)  # a later turn has begun, as on steering


@dataclass(frozen=True)
class Asked:
    """The agent's open request is now this one."""

    request: Request | None


@dataclass(frozen=True)
class Warned:
    reason: str


@dataclass(frozen=True)
class Postponed:
    adjustment: Adjustment
    reason: str


@dataclass(frozen=True)
class Adjusted:
    """It is made and checked, unless its ticket has a failure."""

    adjustment: Adjustment
    dropped: bool = False  # for one that the user asked for later


TurnEvent = Background | TurnStarted | TurnEnded | Responded
PromptEvent = Held | Sending | Sent | Unsent | TurnedUp
Event = Status | PromptEvent | TurnEvent | Stepped | Looked | Asked | Warned | Postponed | Adjusted
