"""Continuing one of a project's past conversations, or starting a new one."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lazy_llm.agents import registry
from lazy_llm.agents.contract import Resume
from lazy_llm.agents.registry import Spec
from lazy_llm.conversation.activity import one_line
from lazy_llm.conversation.turns import Conversation
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why, why
from lazy_llm.errors import LlmError
from lazy_llm.service import archive, target
from lazy_llm.service.archive import Past
from lazy_llm.service.caller import Caller, Notice
from lazy_llm.service.steer import ticketed
from lazy_llm.service.titles import title
from lazy_llm.session import launching
from lazy_llm.session.adjustments import KeepMode, Switch, Ticket, same_turn
from lazy_llm.session.session import Session
from lazy_llm.system import log
from lazy_llm.system.folders import project_root, up_to

HINT = "`:Llm resume` has earlier conversations"
TITLE_CHARS = 60


class NoSuchConversation(LlmError):
    pass


class CannotResume(LlmError):
    pass


@dataclass(frozen=True)
class Entry:
    past: Past
    time: float | None  # of its newest prompt


def _resumable(name: str) -> bool:
    manifest = registry.MANIFESTS.get(name)
    return manifest is not None and isinstance(manifest.load(), Resume)


def on_record(caller: Caller) -> list[Past]:
    def warn(problem: str) -> None:
        caller.notify(Notice("resume.skipped", f"not listed: {problem}", once=True))

    sessions = caller.sessions.all()
    agents = [(one.spec.manifest.name, one.adapter) for one in sessions if one.adapter]
    pasts = archive.conversations(caller.cwd, agents, warn)
    return [past for past in pasts if past.folder and _resumable(past.agent)]


def entries(caller: Caller) -> list[Entry]:
    """Newest first. One that has no turn, or cannot be read, is left out."""
    found = []
    for past in on_record(caller):
        with log.swallowing("reading a past conversation", Exception):
            if newest := next(past.conversation.unloaded(), None):
                found.append(Entry(past, newest.prompt.time))
    return sorted(found, key=lambda entry: -(entry.time or 0))


def _earlier(cwd: Path) -> Iterator[Conversation]:
    for name, manifest in registry.MANIFESTS.items():
        for folder in up_to(cwd, project_root(cwd)) if _resumable(name) else ():
            with log.swallowing("listing conversations", Exception):
                yield from manifest.load().archive(folder, os.environ)


def hint(cwd: Path) -> str:
    """That `:Llm resume` has something for this project. Empty if it has not."""
    for conversation in _earlier(cwd):
        with log.swallowing("reading a past conversation", Exception):
            if conversation.newest():
                return HINT
    return ""


def find(pasts: Sequence[Past], id: str) -> Past:
    """By its id, or a prefix that no other has."""
    found = [past for past in pasts if past.conversation.id == id][:1] or [
        past for past in pasts if past.conversation.id.startswith(id)
    ]
    if len(found) > 1:
        ids = ", ".join(past.conversation.id for past in found[:5])
        raise NoSuchConversation(f"{len(found)} conversations begin with {id!r}: {ids}")
    if not found:
        raise NoSuchConversation(
            f"this project has no conversation {id!r}; `:Llm resume` lists those that it has"
        )
    return found[0]


def shown_by(session: Session) -> str | None:
    """The id of its conversation, once it has done what was asked of it."""
    if switches := [one for one in session.pending() if isinstance(one, Switch)]:
        return switches[-1].past.id if switches[-1].past else None
    with suppress(LlmError, OSError):
        return session.conversation().id if session.status.terminal else None
    return None


def _shows(session: Session, past: Conversation) -> bool:
    """One that has a copy of it, under a new id, counts until it goes on from there."""
    if (shown := shown_by(session)) in (past.id, None) or session.pending():
        return shown == past.id
    with suppress(LlmError, OSError):
        return same_turn(session.conversation().newest(), past.newest())
    return False


def _copies(caller: Caller, agent: str) -> list[Session]:
    """The target first."""
    aimed = caller.sessions.projects.target(caller.cwd)
    near = caller.sessions.nearby(caller.cwd)
    copies = [session for session in near if session.spec.manifest.name == agent]
    return sorted(copies, key=lambda session: session is not aimed)


def _spec(caller: Caller, agent: str, copies: Sequence[Session]) -> Spec:
    """The user may have the program under a name of their own."""
    config, aimed = caller.sessions.config, caller.sessions.projects.target(caller.cwd)
    specs = registry.specs(config)
    used = [session.spec.name for session in (*copies, aimed) if session]
    for name in (*used, config.agent, *config.agents, agent):
        if (spec := specs.get(name or "")) and spec.manifest.name == agent and spec.installed():
            return spec
    raise CannotResume(f"{agent} is not installed; set agents.{agent}.cmd")


def _is_idle(session: Session) -> bool:
    status = session.waiting()
    held = status.hold and why(status.hold) is not Why.UNSEEN
    return status.state is State.READY and not (held or status.queue or status.background)


def _mode(session: Session) -> str | None:
    """None if what it has yet to do may change that."""
    return session.status.vitals.mode if _is_idle(session) and not session.pending() else None


def _switch(session: Session, switch: Switch, mode: str | None) -> None:
    session.adjust(switch)
    if mode:
        session.adjust(KeepMode(mode))


def _continue(caller: Caller, past: Past, copies: Sequence[Session], ticket: Ticket) -> Session:
    conversation = past.conversation
    name = one_line(title(conversation) or conversation.id, TITLE_CHARS)
    folder = (past.folder or caller.cwd).resolve()
    # An agent keeps its conversations by folder.
    idle = [one for one in copies if _is_idle(one) and one.cwd.resolve() == folder]
    for session in idle:
        adapter = session.adapter
        if isinstance(adapter, Resume) and (command := adapter.resume_command(conversation)):
            _switch(session, Switch(conversation, command, name, ticket=ticket), _mode(session))
            return session
    spec = _spec(caller, past.agent, copies)
    program = spec.adapter
    assert isinstance(program, Resume)
    arguments = program.resume_arguments(conversation)
    launching.check_arguments(spec, arguments)
    modes = {one: _mode(one) for one in idle}
    retired = next((one for one in idle if one.spec.name == spec.name and one.retire()), None)
    session = retired or caller.sessions.another(caller.cwd, spec.name)
    session.cwd = folder
    session.open(arguments)
    _switch(session, Switch(conversation, None, name, ticket=ticket), modes.get(session))
    return session


def resume(caller: Caller, id: str, ticket: str = "") -> bool:
    """False if there is nothing to wait for, as an agent shows it already."""
    with ticketed(caller, ticket) as asked:
        caller.sessions.nearby(caller.cwd)  # each may keep its records in a place of its own
        past = find(on_record(caller), id)
        copies = _copies(caller, past.agent)
        showing = next((one for one in copies if _shows(one, past.conversation)), None)
        session = showing or _continue(caller, past, copies, asked)
    target.present(caller, session, chosen=True)
    if showing:
        words = f"{showing.name} has that conversation already, and is the target"
        caller.notify(Notice("resume.shown", words, "info"))
    return showing is None


def new(caller: Caller, ticket: str = "") -> None:
    """An agent that has no command for it is started again."""
    with ticketed(caller, ticket) as asked:
        session = caller.target()
        session.placed()
        program, running = session.spec.adapter, session.status.terminal is not None
        command = program.new_command if isinstance(program, Resume) else None
        if running and command:
            _switch(session, Switch(None, command, ticket=asked), _mode(session))
            return
        if running and not (
            session.spec.name in registry.specs(session.config) and session.retire()
        ):
            raise CannotResume(
                f"{session.name} has no command for a new conversation, and is restarted only "
                "if it is idle and lazy-llm opened it; `:Llm open!` starts another"
            )
        session.open()
        session.adjust(Switch(None, command, launched=True, ticket=asked))
    target.present(caller, session, chosen=False)
