"""What `-t` names, as something to read: an agent, a pane with markers, or a conversation on record."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lazy_llm.agents.base import Agent, Sight
from lazy_llm.cli import locate
from lazy_llm.cli.main import say
from lazy_llm.conversation.turns import Conversation
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.link import archive, marked
from lazy_llm.link.attachment import Attachment
from lazy_llm.link.discovery import Found
from lazy_llm.terminals.tmux.backend import Tmux

SETTLE_SECONDS = 0.5  # an agent that asks for a second look within this time gets it
ID_CHARS = 4  # the least of an id that names its conversation


@dataclass(frozen=True)
class Source:
    name: str
    conversation: Conversation
    working: bool = False

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except LlmError as error:
            raise LlmError(f"{self.name}: {error}") from None


def glance(found: Found) -> tuple[Agent | None, Sight]:
    """A look that does not watch the pane, so it neither takes the pane's pipe nor attaches a client."""
    attachment = Attachment(found.spec, found.cwd, lambda: None)
    attachment.follow(found.terminal)
    try:
        sight = attachment.look()
        if sight.again is not None and sight.again <= SETTLE_SECONDS:
            time.sleep(sight.again)
            sight = attachment.look()
        return attachment.agent, sight
    finally:
        attachment.release()


def _agent(found: Found) -> Source:
    agent, sight = glance(found)
    if agent is None:
        raise LlmError(f"{found.spec.name}: {sight.why}")
    try:
        conversation = agent.conversation()
    except LlmError as error:
        raise LlmError(f"{found.spec.name}: {error}") from None
    return Source(found.spec.name, conversation, sight.state in (State.BUSY, State.WAITING))


def _marked(tmux: Tmux, label: str) -> Source | None:
    conversation = marked.read(tmux.server, label)
    return Source(f"pane {label}", conversation) if conversation.newest() else None


def _nearest() -> Source:
    if found := locate.nearest(None):
        return _agent(found)
    tmux = Tmux()
    with suppress(LlmError):  # no server
        terminals = tmux.terminals()
        near = [t for t in terminals if t.hint is not None] or [t for t in terminals if t.here]
        sources = [source for terminal in near if (source := _marked(tmux, terminal.label))]
        if len(sources) == 1:
            return sources[0]
    raise LlmError("no agent runs in this tmux window or project; name a pane, or an id from `llm-state list`, with -t")


def on_record() -> list[archive.Past]:
    agents = []
    for found in locate.running():
        with suppress(LlmError):  # it has just exited
            attachment = Attachment(found.spec, found.cwd, lambda: None)
            attachment.follow(found.terminal)
            agents += [attachment.agent] if attachment.agent else []
            attachment.release()
    return archive.conversations(Path.cwd(), agents, say)


def _past(target: str) -> Source:
    pasts = [past for past in on_record() if len(target) >= ID_CHARS and past.conversation.id.startswith(target)]
    pasts = [past for past in pasts if past.conversation.id == target] or pasts
    if len(pasts) > 1:
        ids = ", ".join(past.conversation.id for past in pasts[:5])
        raise LlmError(f"{len(pasts)} conversations have an id that begins with {target!r}: {ids}")
    if not pasts:
        raise LlmError(f"{target!r} names no tmux pane, agent or conversation; see `llm-state list`")
    return Source(pasts[0].agent, pasts[0].conversation)


def find(target: str | None) -> Source:
    if not target:
        return _nearest()
    if not target.startswith("%") and locate.is_agent(target):
        if found := locate.nearest(target):
            return _agent(found)
        raise LlmError(f"{target} is not running here; `llm-state list` has the ids of its past conversations")
    try:
        tmux = Tmux()
    except LlmError:
        return _past(target)
    if (label := tmux.resolve(target)) is None:
        return _past(target)
    if found := locate.in_pane(tmux, label, any_program=False):
        return _agent(found)
    if source := _marked(tmux, label):
        return source
    raise LlmError(f"pane {label} has no agent and no prompt markers; `llm-state list` has past conversations")
