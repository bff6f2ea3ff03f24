"""Setting an agent's mode, or the conversation that it shows, and checking the result."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import ClassVar

from lazy_llm.agents.contract import Adapter, Mode, Modes
from lazy_llm.agents.observation import Observation
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn, Unrecorded
from lazy_llm.delivery.events import Deferred, Delivered, Failed, Outcome, State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Reason, Why
from lazy_llm.errors import LlmError
from lazy_llm.session.attachment import EFFECT_SECONDS, Attachment
from lazy_llm.session.readiness import obstacle
from lazy_llm.session.sender import Sender

LOAD_SECONDS = 15.0  # how long an agent at its prompt may take to show another conversation
RECENT_TURNS = 8
DONE = Delivered(starts_turn=False)


class UnknownMode(LlmError):
    def __init__(self, name: str, modes: Sequence[Mode]) -> None:
        names = ", ".join(mode.name for mode in modes)
        choice = f"choose from {names}" if modes else "it offers none"
        super().__init__(f"there is no mode {name!r}: {choice}")


@dataclass
class Ticket:
    """A request for an adjustment. A prompt that names it goes only if that has not failed."""

    id: str = ""
    failure: Reason | None = None


@dataclass(eq=False)
class Adjustment(ABC):
    ticket: Ticket = field(default_factory=Ticket, kw_only=True)
    overtakes: ClassVar[bool]  # the prompts that were already waiting

    @property
    @abstractmethod
    def subject(self) -> str:
        """What is asked for, as in "the change to plan mode"."""

    @abstractmethod
    def attempt(self, attachment: Attachment, adapter: Adapter, idle: bool) -> Outcome:
        """It follows a look. With `idle`, the session knows of no turn. May raise LlmError."""


@dataclass(eq=False)
class SetMode(Adjustment):
    name: str
    overtakes = True

    @property
    def subject(self) -> str:
        return f"the change to {self.name} mode"

    def attempt(self, attachment: Attachment, adapter: Adapter, idle: bool) -> Outcome:
        if not isinstance(adapter, Modes):
            raise LlmError("it has no modes")

        def mode(seen: Observation) -> str | None:
            return adapter.vitals(seen).mode

        def hold(seen: Observation) -> Reason | None:
            return self._hold(adapter, mode(seen), seen, idle)

        if reason := hold(attachment.last):
            return Deferred(reason)
        with attachment.typing():
            seen = attachment.look()
            if reason := hold(seen):
                return Deferred(reason)
            if mode(seen) == self.name:
                return DONE
            adapter.set_mode(self.name, seen, attachment)
            if attachment.wait(lambda seen: mode(seen) == self.name, EFFECT_SECONDS):
                return DONE
        shown = mode(attachment.last)
        raise LlmError(f"it is in {shown} mode" if shown else "it does not show its mode")

    def _hold(
        self, adapter: Modes, start: str | None, seen: Observation, idle: bool
    ) -> Reason | None:
        if seen.state not in (State.READY, State.BUSY):
            return obstacle(seen)
        modes = adapter.modes(seen)
        ranks = {mode.name: mode.rank for mode in modes}
        if self.name not in ranks:
            raise UnknownMode(self.name, modes)
        in_turn = seen.state is State.BUSY or not idle
        if start == self.name or not (in_turn or seen.background):
            return None
        end = "its turn ends" if in_turn else "its subagents have finished"
        if (route := adapter.route(self.name, seen)) is None:
            return Why.WORKING(f"it cannot be made until {end}")
        ceiling = max(ranks[self.name], ranks.get(start or "", ranks[self.name]))
        if laxer := [name for name in route if ranks.get(name, math.inf) > ceiling]:
            return Why.WORKING(f"until {end}, it is not safe to pass through {laxer[0]} mode")
        return None


@dataclass(eq=False)
class KeepMode(SetMode):
    """A restart or another conversation resets some agents' mode, which must not allow more."""

    def attempt(self, attachment: Attachment, adapter: Adapter, idle: bool) -> Outcome:
        if isinstance(adapter, Modes) and (seen := attachment.last).state is State.READY:
            ranks = {mode.name: mode.rank for mode in adapter.modes(seen)}
            if ranks.get(adapter.vitals(seen).mode or "", math.inf) <= ranks.get(
                self.name, math.inf
            ):
                return DONE
        return super().attempt(attachment, adapter, idle)


def same_turn(one: Turn | None, other: Turn | None) -> bool:
    """Whatever their ids."""
    if one is None or other is None:
        return False
    return (one.time, one.prompt, one.response) == (other.time, other.prompt, other.response)


def continues(shown: Conversation, past: Conversation) -> bool:
    """Some agents carry a conversation on under a new id."""
    if shown.id == past.id:
        return True
    last = past.newest()
    return any(same_turn(turn, last) for turn in islice(shown.turns(), RECENT_TURNS))


@dataclass(eq=False)
class Switch(Adjustment):
    """To a past conversation, or without one to a new one."""

    past: Conversation | None
    command: str | None  # none once it is typed, or where the agent was launched to show it
    title: str = ""
    launched: bool = False  # just now, so that it needs the command only if it resumes by itself
    overtakes = False

    @property
    def subject(self) -> str:
        return f'the return to "{self.title}"' if self.past else "the new conversation"

    def attempt(self, attachment: Attachment, adapter: Adapter, idle: bool) -> Outcome:
        seen = attachment.last
        if seen.state is not State.READY:
            return Deferred(obstacle(seen) or Why.UNSEEN())
        if self.command and not (self.launched and self._shown(adapter)):
            if seen.background:
                return Deferred(Why.WORKING("a subagent is working"))
            if hold := obstacle(seen) if idle else Why.WORKING():
                return Deferred(hold)
            outcome = self._type(attachment, adapter, self.command)
            if not isinstance(outcome, Delivered):
                return outcome
            self.command = None
        return self._check(attachment, adapter)

    def _type(self, attachment: Attachment, adapter: Adapter, command: str) -> Outcome:
        prompt = Prompt(text=command, kind="command")
        try:
            sender = Sender(attachment, adapter, prompt, lambda _: None, stored=False)
            return sender.send() or DONE
        finally:
            attachment.context = replace(attachment.context, sending=False)
            attachment.wake()

    def _check(self, attachment: Attachment, adapter: Adapter) -> Outcome:
        def settled(seen: Observation) -> bool:
            ready = seen.state is State.READY
            return seen.state is State.WAITING or (ready and self._shown(adapter))

        attachment.wait(settled, LOAD_SECONDS)
        attachment.wake()
        if (seen := attachment.last).state is not State.READY:
            return Deferred(obstacle(seen) or Why.UNSEEN())
        if self._shown(adapter):
            return DONE
        adapter.conversation().newest()  # it raises the reason, if that cannot be read
        what = "does not show it" if self.past else "still shows the old one"
        return Failed(Reason(f"it {what}; `:Llm peek` may say why"))

    def _shown(self, adapter: Adapter) -> bool:
        with suppress(NotUnderstood):
            try:
                shown = adapter.conversation()
                return continues(shown, self.past) if self.past else shown.newest() is None
            except Unrecorded:
                return self.past is None  # it took the command, and nothing else can tell
        return False
