"""Runs an adapter that was written to the first contract, `base.Agent`."""

from __future__ import annotations

from dataclasses import replace
from types import ModuleType
from typing import ClassVar

from lazy_llm.agents.base import Agent, Sight
from lazy_llm.agents.contract import Action, Adapter, Console, Seat, SendPlan, SinceEnter
from lazy_llm.agents.manifest import Manifest
from lazy_llm.agents.observation import Context, Observation
from lazy_llm.conversation.turns import Conversation, NotUnderstood
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Reason, Why
from lazy_llm.questions.request import Reply, Request
from lazy_llm.terminals.base import Screen


def find(module: ModuleType, name: str) -> Manifest | None:
    """Of the Agent in this module that bears the name."""
    agents = (
        one for one in vars(module).values() if isinstance(one, type) and issubclass(one, Agent)
    )
    return next((manifest(one) for one in agents if getattr(one, "name", None) == name), None)


def manifest(agent: type[Agent]) -> Manifest:
    traits: dict[str, object] = {
        "kind": agent,
        "folded": agent.collapsed_paste,
        "stall_seconds": agent.stall_seconds,
    }
    for name in ("launch", "reference", "archive", "commands", "setup"):
        traits[name] = getattr(agent, name)
    adapter, command = type(agent.__name__, (Legacy,), traits), agent.default_command()
    about = agent.name, agent.title, agent.tested
    return Manifest(*about, agent.recognises, lambda: adapter, command, agent.locate)


class Legacy(Adapter):
    """It calls the agent's methods in the order that they were promised."""

    kind: ClassVar[type[Agent]]

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self.agent = self.kind(seat)

    def observe(self, screen: Screen, context: Context) -> Observation:
        sight = self.agent.observe(screen)
        hold = Reason(sight.why) if sight.why else None
        if sight.state is None and self.agent.awaits_resume(screen):
            hold = Why.SUSPENDED()
        watch = list(self.agent.watched())
        return Observation(sight.state, hold, sight.draft, sight.request, sight.again, watch)

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        agent, text, plan = self.agent, prompt.text, super().plan(prompt, seen, console)
        plan = replace(plan, receipt=self._receipt(text), press=self._submit)
        if prompt.kind == "command" and seen.state and not seen.draft:
            agent.await_command(text, console.until)
        if prompt.kind != "text":
            paste: str | None = agent.escape_command(text)
        else:
            paste = None if agent.transmit(text) else agent.escape(text)
            plan = replace(plan, caveat=agent.caveat(text))
        return replace(
            plan,
            paste=paste,
            delay=agent.submit_delay(text),
            repeats=lambda *_: agent.repeats_enter,
        )

    def _receipt(self, text: str) -> SinceEnter:
        try:
            recorded = self.agent.expect(text)
        except NotUnderstood as error:
            problem = error

            def recorded() -> bool:
                raise problem

        return lambda *_: recorded()

    def _submit(self, seen: Observation) -> bytes:
        self.agent.submit()
        return b""

    def holds(self, seen: Observation, text: str) -> bool:
        return self.agent.holds(Sight(seen.state, seen.hold or "", seen.draft, seen.request), text)

    def conversation(self) -> Conversation:
        return self.agent.conversation()

    def interrupt(self, seen: Observation, console: Console) -> None:
        self.agent.interrupt(console.until)

    def answer(self, request: Request, reply: Reply, console: Console) -> str | None:
        return self.agent.answer(request, reply, console.until)

    def bound_key(self, action: Action) -> bytes:
        return self.agent.key(action)

    def likely_cause(self, action: Action, seen: Observation) -> str | None:
        return self.agent.likely_cause(action)

    def version(self) -> str | None:
        return self.agent.version()

    def hear(self, output: bytes) -> None:
        self.agent.hear(output)

    def release(self) -> None:
        self.agent.release()
