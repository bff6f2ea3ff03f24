"""What goes into the state machine and what comes out. Prompts appear as their ids."""

from __future__ import annotations

from dataclasses import dataclass

from lazy_llm.delivery.state import AT_WORK as AT_WORK
from lazy_llm.delivery.state import State as State


@dataclass(frozen=True)
class Queued:
    prompt: str
    first: bool = False
    force: bool = False
    now: bool = False  # it joins a running turn if it can, and else goes first


@dataclass(frozen=True)
class Gated:
    """From now on, just these may not go yet. Others pass them."""

    prompts: frozenset[str]


@dataclass(frozen=True)
class Barred:
    """Those of these that wait are not to go at all."""

    prompts: frozenset[str]
    reason: str


@dataclass(frozen=True)
class Withdrawn:
    prompt: str


@dataclass(frozen=True)
class Moved:
    prompt: str
    by: int


@dataclass(frozen=True)
class OpenAsked:
    pass


@dataclass(frozen=True)
class Seen:
    """A fresh look at a running agent. `hold` is why it takes no prompt; only READY may lack it."""

    state: State
    hold: str | None = None
    steerable: bool = False  # it is BUSY, and a prompt could join its turn
    unsteerable: str | None = None  # why not, where there is more to say than `hold`


@dataclass(frozen=True)
class Exited:
    reason: str


@dataclass(frozen=True)
class Delivered:
    starts_turn: bool = True


@dataclass(frozen=True)
class Deferred:
    """The last check said no, and nothing was typed."""

    hold: str


@dataclass(frozen=True)
class Failed:
    reason: str


@dataclass(frozen=True)
class DeadlinePassed:
    pass


Outcome = Delivered | Deferred | Failed
Order = Queued | Withdrawn | Moved | Gated | Barred
Event = Order | OpenAsked | Seen | Exited | Outcome | DeadlinePassed


@dataclass(frozen=True)
class Launch:
    pass


@dataclass(frozen=True)
class Deliver:
    """Answered by one Outcome."""

    prompt: str
    force: bool = False
    now: bool = False


@dataclass(frozen=True)
class Release:
    prompt: str


@dataclass(frozen=True)
class Shelve:
    prompts: tuple[str, ...]
    reason: str


@dataclass(frozen=True)
class ReportHold:
    hold: str


Effect = Launch | Deliver | Release | Shelve | ReportHold
