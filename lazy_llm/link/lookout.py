"""From single looks at an agent to what the state machine and the user are told."""

from __future__ import annotations

import time
from dataclasses import replace

from lazy_llm.agents import versions
from lazy_llm.agents.base import Agent, Sight
from lazy_llm.conversation.turns import NotUnderstood, Turn, Unrecorded, latest_exchange
from lazy_llm.delivery import machine
from lazy_llm.delivery.events import Seen, State
from lazy_llm.link.courier import obstacle
from lazy_llm.questions.request import Request

UNRECOGNISED_SECONDS = 1.5  # a frame that is half drawn is no reason to tell the user anything
REDRAW_SECONDS = 0.5  # nor to close a dialog that the user is in
WAY_OUT = "Force a send from :Llm queue; pull the screen with :Llm scrape"


def drift(agent: Agent, problem: str) -> str:
    tested = f", tested with {agent.tested}" if agent.tested else ""
    return f"{problem} ({agent.title} {versions.running(agent) or 'of unknown version'}{tested}). {WAY_OUT}"


class Lookout:
    def __init__(self) -> None:
        self.unrecorded = False  # the agent keeps no transcript, so no response will show
        self._strange_since: float | None = None
        self._announced: set[str] = set()
        self._since: float | None = None  # older turns were finished before we came
        self._request: Request | None = None
        self._missed_since: float | None = None

    def request(self, sight: Sight) -> tuple[Request | None, float | None]:
        """The request that stands, given this look, and when to look again."""
        if sight.request is None and sight.state is not State.READY and self._request:
            self._missed_since = self._missed_since or time.monotonic()
            if (patience := self._missed_since + REDRAW_SECONDS - time.monotonic()) > 0:
                return self._request, patience
        self._request, self._missed_since = sight.request, None
        return sight.request, None

    def answered(self) -> None:
        self._request = None

    def review(self, agent: Agent | None, sight: Sight, state: State) -> tuple[Seen, list[Turn], float | None]:
        """The event, the responses that have just finished, and when to look again."""
        finished = []
        if agent and (
            sight.state is State.READY or (self._since is None and sight.state in (State.BUSY, State.WAITING))
        ):
            try:
                finished = self._finished(agent, sight.state is State.READY)
                self.unrecorded = False
            except Unrecorded:
                self.unrecorded = True
            except NotUnderstood as error:
                sight = replace(sight, state=None, why=str(error))
        if sight.state is not None or agent is None:
            self._strange_since = None
            return Seen(sight.state or state, obstacle(sight)), finished, sight.again
        self._strange_since = self._strange_since or time.monotonic()
        patience = self._strange_since + UNRECOGNISED_SECONDS - time.monotonic()
        starting = state is State.OPENING
        if patience > 0 or (starting and not agent.seat.terminal.screen().text):
            return Seen(state, machine.STARTING if starting else machine.UNSEEN), [], max(0, patience) or sight.again
        return Seen(state if starting else State.WAITING, drift(agent, obstacle(sight) or "")), [], sight.again

    def _finished(self, agent: Agent, ready: bool) -> list[Turn]:
        """Oldest first."""
        turns = latest_exchange(agent.conversation(), self._announced)
        if self._since is None:
            newest = turns[-1] if turns else None
            underway = newest is not None and not ready and not (newest.done and newest.time is None)
            self._since = (newest.time if newest and underway and newest.time else time.time()) - 1
            self._announced.update(turn.id for turn in (turns[:-1] if underway else turns))
        answered = [turn for turn in turns if ready and turn.response and turn.id not in self._announced]
        self._announced.update(turn.id for turn in answered)
        return [turn for turn in answered if turn.time is None or turn.time >= self._since]  # else old, and resumed
