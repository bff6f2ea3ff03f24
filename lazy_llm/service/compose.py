"""What the picker, the prompt buffer and the notices ask."""

from __future__ import annotations

import os
from dataclasses import asdict

from lazy_llm.agents.commands import Command
from lazy_llm.agents.contract import Commands
from lazy_llm.errors import LlmError
from lazy_llm.service.caller import Caller
from lazy_llm.service.parts import Part, spell
from lazy_llm.session.session import Session


def commands_of(session: Session) -> list[Command]:
    """A running agent's own environment says where its config is."""
    adapter, running = session.spec.adapter, session.adapter if session.status.terminal else None
    if not issubclass(adapter, Commands):
        return []
    return adapter.commands(session.cwd, running.seat.env if running else os.environ)


def likely_target(caller: Caller) -> Session | None:
    """Asks the user nothing, and does not settle on an agent that is not running."""
    sessions = caller.sessions
    before, chosen = sessions.projects.target(caller.cwd), sessions.projects.chosen(caller.cwd)
    try:
        session = sessions.target(caller.cwd)
    except LlmError:
        return None
    if session not in sessions.running():
        sessions.projects.aim(caller.cwd, before, chosen)
    return session


def commands(caller: Caller, quietly: bool = False) -> dict[str, object]:
    session = likely_target(caller) if quietly else caller.target()
    if session is None:
        return {"commands": []}
    return {"agent": session.name, "commands": [asdict(one) for one in commands_of(session)]}


def reference(caller: Caller, parts: list[Part]) -> str:
    session = likely_target(caller)
    cwd, adapter = (session.cwd, session.spec.adapter) if session else (caller.cwd, None)
    return "".join(spell(part, cwd, adapter) for part in parts)
