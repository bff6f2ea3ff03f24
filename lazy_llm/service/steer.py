"""Modes, and what asking for any adjustment has in common."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from lazy_llm.agents.contract import Modes
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError, describe
from lazy_llm.service.caller import Caller
from lazy_llm.session.adjustments import SetMode, Ticket, UnknownMode
from lazy_llm.session.session import Session
from lazy_llm.session.steering import NotRunning


class NoModes(LlmError):
    pass


@contextmanager
def ticketed(caller: Caller, id: str) -> Iterator[Ticket]:
    """A prompt may be on its way already, and must learn of a refusal."""
    ticket = caller.sessions.tickets[id] = Ticket(id)
    try:
        yield ticket
    except Exception as error:
        ticket.failure = Why.NOT_ADJUSTED(f"{Why.NOT_ADJUSTED.value}: {describe(error)}")
        raise


def _with_modes(caller: Caller) -> Session:
    session = caller.target()
    if not issubclass(session.spec.adapter, Modes):
        raise NoModes(f"{session.name} has no modes that lazy-llm can set")
    return session


def modes(caller: Caller) -> dict[str, object]:
    session = _with_modes(caller)
    status = session.waiting()
    if not status.modes:
        problem = "has yet to show its modes" if status.terminal else "is not running"
        raise NotRunning(f"{session.name} {problem}; name one, as in `:Llm mode plan`")
    offered = [vars(mode) for mode in status.modes]
    return {"agent": session.name, "mode": status.vitals.mode, "modes": offered}


def set_mode(caller: Caller, name: str, ticket: str = "") -> None:
    """An agent that is not running is started, as by a send."""
    with ticketed(caller, ticket) as asked:
        session = _with_modes(caller)
        known = session.status.modes
        if known and name not in (mode.name for mode in known):
            raise UnknownMode(name, known)
        session.open()
        session.adjust(SetMode(name, ticket=asked))
