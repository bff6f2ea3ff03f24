"""Stands in for an adapter that is broken or missing, so that nothing is typed at its agent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.manifest import Manifest
from lazy_llm.agents.observation import Context, Observation
from lazy_llm.conversation.turns import Conversation, NotUnderstood
from lazy_llm.delivery.reasons import Why
from lazy_llm.delivery.state import State
from lazy_llm.errors import LlmError
from lazy_llm.terminals.base import Launch, Screen


class Unusable(Adapter):
    problem: ClassVar[str]

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        raise LlmError(cls.problem)

    def observe(self, screen: Screen, context: Context) -> Observation:
        return Observation(State.WAITING, Why.UNREADABLE(self.problem))

    def conversation(self) -> Conversation:
        raise NotUnderstood(self.problem)


def adapter(problem: str) -> type[Adapter]:
    return type(Unusable.__name__, (Unusable,), {"problem": problem})


def manifest(name: str, problem: str) -> Manifest:
    return Manifest(
        name,
        name,
        None,
        process=lambda argv, options: False,
        load=lambda: adapter(problem),
        finder=lambda terminal, options: terminal.root if terminal.tag else None,
    )
