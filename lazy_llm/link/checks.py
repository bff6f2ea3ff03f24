"""Whether a key that we pressed had its effect, and what to tell the user where it had none."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from lazy_llm.agents.base import Action, Agent, Sight
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Request
from lazy_llm.terminals import keys

EFFECT_SECONDS = 5.0


@dataclass(frozen=True)
class Check:
    passes: Callable[[Sight], bool]
    complaint: Callable[[], str]
    due: float = 0.0

    def from_now(self) -> Check:
        return replace(self, due=time.monotonic() + EFFECT_SECONDS)


def cause(agent: Agent, name: str, action: Action) -> str:
    """`name` is the agent's key under the `agents` option."""
    if known := agent.likely_cause(action):
        return known
    key, option = keys.spell(agent.key(action)), f"agents.{name}.keys.{action}"
    if getattr(agent.seat.options.keys, action):
        return f"{key}, from the option {option}, may not be its {action} key"
    return f"{key} may not be its {action} key; the option {option} names another"


def _turn(agent: Agent) -> str | None:
    with suppress(LlmError):
        newest = agent.conversation().newest()
        return newest.id if newest else None
    return None


def stopped(agent: Agent, name: str) -> Check:
    """An agent with prompts of its own in line goes straight on to the next turn."""
    turn = _turn(agent)
    return Check(
        lambda sight: sight.state is State.READY or (turn is not None and _turn(agent) != turn),
        lambda: f"the interrupt has not stopped it: {cause(agent, name, 'interrupt')}",
    )


def answered(agent: Agent, request: Request) -> Check:
    return Check(
        lambda sight: sight.state is not None and sight.request != request,
        lambda: f"it did not take the answer, perhaps as its keys are rebound; answer in {agent.seat.terminal.label}",
    )
