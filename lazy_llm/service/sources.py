"""What `-t` names, as something to read: an agent, a pane with markers, or a past conversation."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lazy_llm.agents import versions
from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.observation import Observation
from lazy_llm.delivery.state import AT_WORK
from lazy_llm.errors import LlmError
from lazy_llm.service import locate
from lazy_llm.service.notices import Notice, Notify
from lazy_llm.service.pull import Source
from lazy_llm.session.attachment import Attachment
from lazy_llm.session.discovery import Found
from lazy_llm.system import log
from lazy_llm.system.clock import Clock
from lazy_llm.system.processes import one_table
from lazy_llm.terminals.tmux.backend import Tmux

if TYPE_CHECKING:
    from lazy_llm.service.archive import Past

ID_CHARS = 4  # the least of an id that names its conversation


def glance(found: Found, look: bool = True) -> tuple[Adapter | None, Observation]:
    """It does not watch the pane, so it neither takes the pane's pipe nor attaches a client."""
    attachment = Attachment(found.spec, found.cwd, Clock())
    attachment.visit(found.terminal)
    try:
        seen = attachment.settled_look() if look else attachment.last
        return attachment.adapter, seen
    finally:
        attachment.release()


def _agent(found: Found) -> Source:
    adapter, seen = glance(found)
    if adapter is None:
        raise LlmError(f"{found.spec.name}: {seen.hold or 'it is starting'}")
    drift = partial(versions.drift, found.spec.manifest, adapter)
    return Source(found.spec.name, adapter.conversation, seen.state in AT_WORK, drift=drift)


def _marked(tmux: Tmux, label: str) -> Source | None:
    from lazy_llm.service import marked

    conversation = marked.read(tmux.server, label)
    return Source(f"pane {label}", lambda: conversation) if conversation.newest() else None


def _nearest(notify: Notify) -> Source:
    if found := locate.nearest(None, notify):
        return _agent(found)
    tmux = Tmux()
    try:
        terminals = tmux.terminals()
        near = [t for t in terminals if t.hint is not None] or [t for t in terminals if t.here]
        sources = [source for terminal in near if (source := _marked(tmux, terminal.label))]
        if len(sources) == 1:
            return sources[0]
    except LlmError:
        if "TMUX" in os.environ:  # outside it, there may be no server
            raise
    raise LlmError(
        "no agent runs in this tmux window or project (one in a :terminal is out of reach); "
        "name a pane, or an id from `llm-state list`, with -t"
    )


@one_table()
def on_record(notify: Notify, running: list[Found] | None = None) -> list[Past]:
    from lazy_llm.service import archive

    agents = []
    for found in locate.running() if running is None else running:
        if found.foreign:
            continue
        with log.swallowing("a glance", LlmError):  # it has just exited
            if adapter := glance(found, look=False)[0]:
                agents.append((found.spec.manifest.name, adapter))
    return archive.conversations(
        Path.cwd(), agents, lambda problem: notify(Notice("search.skipped", problem))
    )


def _past(target: str, notify: Notify) -> Source:
    pasts = [
        past
        for past in on_record(notify)
        if len(target) >= ID_CHARS and past.conversation.id.startswith(target)
    ]
    pasts = [past for past in pasts if past.conversation.id == target] or pasts
    if len(pasts) > 1:
        ids = ", ".join(past.conversation.id for past in pasts[:5])
        raise LlmError(f"{len(pasts)} conversations have an id that begins with {target!r}: {ids}")
    if not pasts:
        raise LlmError(
            f"{target!r} names no tmux pane, agent or conversation; see `llm-state list`"
        )
    return Source(pasts[0].agent, lambda: pasts[0].conversation)


@one_table()
def find(target: str | None, notify: Notify) -> Source:
    if not target:
        return _nearest(notify)
    if not target.startswith("%") and locate.is_agent(target):
        if found := locate.nearest(target, notify):
            return _agent(found)
        raise LlmError(
            f"{target} is not running here; `llm-state list` has the ids of its past conversations"
        )
    try:
        tmux = Tmux()
    except LlmError:
        return _past(target, notify)
    if (label := tmux.resolve(target)) is None:
        return _past(target, notify)
    if found := locate.in_pane(tmux, label, any_program=False):
        return _agent(found)
    if source := _marked(tmux, label):
        return source
    raise LlmError(
        f"pane {label} has no agent and no prompt markers; `llm-state list` has past conversations"
    )
