"""What an agent last said of itself."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from lazy_llm.agents.contract import Adapter, Mode, Modes
from lazy_llm.agents.observation import Observation, Vitals
from lazy_llm.conversation.turns import Conversation
from lazy_llm.delivery.events import State
from lazy_llm.system import log


@dataclass(frozen=True)
class Gauged:
    vitals: Vitals = field(default_factory=Vitals)
    modes: tuple[Mode, ...] = ()


class Gauge:
    def __init__(self) -> None:
        self._vitals = Vitals()
        self._modes: tuple[Mode, ...] = ()
        self._conversation = ""  # its id

    def read(self, adapter: Adapter | None, seen: Observation) -> Gauged:
        with log.swallowing("reading an agent's vitals", Exception):
            if adapter:
                before, self._vitals = self._vitals, adapter.vitals(seen).over(self._vitals)
                stale = not self._modes or self._vitals.mode != before.mode
                if stale and seen.state in (State.READY, State.BUSY) and isinstance(adapter, Modes):
                    self._modes = tuple(adapter.modes(seen))
        return Gauged(self._vitals, self._modes)

    def meet(self, conversation: Conversation) -> None:
        """How full another conversation's context was says nothing of this one's."""
        if conversation.id != self._conversation:
            self._conversation = conversation.id
            self._vitals = replace(self._vitals, tokens=None, context=None)
