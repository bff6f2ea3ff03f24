"""A conversation that is made of exchanges."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator

from lazy_llm.agents.aider import steps
from lazy_llm.agents.aider.exchanges import Exchange
from lazy_llm.api import Conversation, LazyTurn, PromptStep, Turn

Told = tuple[Turn, Exchange, bool]  # with whether Aider may still add to it


class Exchanges(Conversation):
    """Aider's records come in exchanges, as it takes a whole one to tell which copy wrote it."""

    _encoding: str

    @abstractmethod
    def told(self) -> Iterator[Told]:
        """Newest first. A command that asks no model is among them: it has steps, but no Turn."""

    def turns(self) -> Iterator[Turn]:
        return (turn for turn, exchange, _ in self.told() if not exchange.is_local)

    def _witness(self, exchange: Exchange, newest: bool) -> steps.Witness:
        return steps.Witness()

    def _lazy_turns(self) -> Iterator[LazyTurn]:
        for at, (turn, exchange, underway) in enumerate(self.told()):
            reader = steps.Reader(
                exchange, turn.id, self._encoding, self._witness(exchange, at == 0)
            )
            outcome = None if underway else steps.outcome(exchange)
            yield LazyTurn(PromptStep(turn.id, turn.prompt, turn.time), reader.sources(), outcome)
