"""Choosing, opening and steering agents."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping

from lazy_llm.agents import registry
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why, why
from lazy_llm.errors import LlmError
from lazy_llm.service.caller import Caller, Notice, shortened
from lazy_llm.session import launching
from lazy_llm.session.discovery import Nearness
from lazy_llm.session.session import Session
from lazy_llm.session.steering import NotRunning
from lazy_llm.terminals import keys


class NotWorking(LlmError):
    pass


class BadArguments(LlmError):
    pass


def summary(session: Session) -> dict[str, object]:
    status = session.status
    return {
        "agent": session.name,
        "state": status.state.value,
        "queued": len(status.queue),
        "hold": None if why(status.hold) is Why.UNSEEN else status.hold,
        "terminal": status.terminal.label if status.terminal else None,
        "cwd": str(session.cwd),
        "activity": status.activity,
        **status.vitals.values(),
        "modes": [mode.name for mode in status.modes] or None,
    }


def present(
    caller: Caller, session: Session, chosen: bool, focus: bool = False, pane: bool = False
) -> None:
    """One that could not start has said why, and does not become the target.

    Where the chat takes the pane's place, only `pane` shows it.
    """
    if terminal := session.status.terminal:
        if chosen:
            caller.sessions.choose(caller.cwd, session)
        if pane or session.config.view != "chat":
            terminal.show(session.config.split, focus)


def _split(line: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise BadArguments(f"the arguments cannot be split: {str(error).lower()}") from None
    return [os.path.expanduser(word) if word.split("/")[0] == "~" else word for word in words]


def open_agent(
    caller: Caller,
    name: str | None = None,
    another: bool = False,
    focus: bool = False,
    arguments: str | list[str] = "",
    pane: bool = False,
) -> str | None:
    """The name of the agent, if it runs. A running copy cannot take arguments, so another does."""
    argv = _split(arguments) if isinstance(arguments, str) else arguments
    if any("\0" in word for word in argv):
        raise BadArguments("an argument cannot hold a NUL")
    session = caller.sessions.another(caller.cwd, name) if another else caller.target(name)
    launching.check_arguments(session.spec, argv)
    if argv and session.active:
        first, session = session, caller.sessions.another(caller.cwd, session.spec.name)
        words = f"{first.name} is running already, so {session.name} starts with those arguments"
        caller.notify(Notice("agent.another", words, "info"))
    session.open(argv)
    present(caller, session, another or bool(name or argv), focus, pane)
    return session.name if session.status.terminal else None


def toggle(caller: Caller, name: str | None = None) -> None:
    session = caller.target(name)
    session.placed()
    # Moving another project's agent in or out of sight must not send this project's prompts there.
    chosen = bool(name) and caller.sessions.projects.includes(caller.cwd, session.cwd)
    if session.status.terminal and (cause := session.terminal.out_of_reach()):
        raise LlmError(f"{session.name}: {cause}")
    if session.status.terminal and session.terminal.visible():
        if chosen:
            caller.sessions.choose(caller.cwd, session)
        session.terminal.hide()
    else:
        session.open()
        present(caller, session, chosen, pane=True)


def close(caller: Caller, name: str | None = None) -> None:
    session = caller.target(name)
    session.placed()
    namesake = caller.sessions.named.get(name or "")
    if not session.status.terminal and namesake and namesake.status.terminal:
        advice = f"`:Llm close {namesake.terminal.label}` closes it"
        raise LlmError(f"{name} works in another project, {shortened(namesake.cwd)}; {advice}")
    terminal = session.terminal
    session.close(Why.CLOSED())
    if terminal.tag:
        terminal.close()
    else:
        words = f"{session.name}: detached; {terminal.label} stays, as lazy-llm did not open it"
        caller.notify(Notice("agent.detached", words, "info"))


def interrupt(caller: Caller) -> None:
    session = caller.target()
    # At its prompt, the same key quits some agents and opens a menu in others.
    if not session.waiting().at_work or session.adapter is None:
        raise NotWorking(f"{session.name} is not working, so there is nothing to interrupt")
    session.interrupt()


def key(caller: Caller, key: str) -> None:
    caller.target().press(keys.encode(key))


def hidden(caller: Caller, name: str) -> bool:
    return not caller.sessions.named[name].terminal.visible()


def glimpse(caller: Caller, label: str) -> str:
    """The screen of an agent that `list_agents` gave, which need not be followed."""
    sessions = caller.sessions
    terminals = [session.status.terminal for session in sessions.running()]
    if not any(one and one.label == label for one in terminals):
        terminals = [found.terminal for found in sessions.search(caller.cwd)]
    terminal = next((one for one in terminals if one and one.label == label), None)
    return terminal.screen().text if terminal else "It has gone."


def use(caller: Caller, name: str) -> dict[str, object]:
    return summary(caller.sessions.choose(caller.cwd, caller.target(name)))


def cycle(caller: Caller, by: int) -> dict[str, object]:
    sessions = caller.sessions
    running = sessions.nearby(caller.cwd)
    if not running:
        raise NotRunning("no agent is running")
    target = sessions.projects.target(caller.cwd)
    place = running.index(target) + by if target in running else 0
    return summary(sessions.choose(caller.cwd, running[place % len(running)]))


def list_agents(caller: Caller) -> list[Mapping[str, object]]:
    """Those that run, near and far, and then those that could."""
    sessions = caller.sessions
    near, target = sessions.nearby(caller.cwd), sessions.projects.target(caller.cwd)
    if target and target not in near and (target.adapter or near):
        near.append(target)
    followed = near + [session for session in sessions.running() if session not in near]
    far = [one for one in sessions.search(caller.cwd) if one.nearness is Nearness.ELSEWHERE]
    far = [one for one in far if not sessions.following(one)]
    kinds = {session.spec.name for session in near}
    idle = [
        spec
        for spec in registry.specs(sessions.config).values()
        if spec.installed() and spec.name not in kinds
    ]
    return [
        *(summary(session) | {"current": session is target} for session in followed),
        *(
            {
                "agent": f.spec.name,
                "state": "elsewhere",
                "terminal": f.terminal.label,
                "cwd": str(f.cwd),
            }
            for f in far
        ),
        *({"agent": spec.name, "state": State.CLOSED.value} for spec in idle),
    ]


def adopt(caller: Caller, buffer: int) -> bool:
    """A :terminal that looks like an agent's has opened or drawn. False if none is in it yet."""
    sessions = caller.sessions
    found = next(
        (one for one in sessions.search(caller.cwd) if one.terminal.label == f"buffer {buffer}"),
        None,
    )
    if found:
        session = sessions.adopt(caller.cwd, found)
        cwd = found.cwd if found.nearness is Nearness.ELSEWHERE else caller.cwd
        if sessions.projects.target(cwd) not in sessions.running() and sessions.config.agent in (
            None,
            session.spec.name,
        ):
            sessions.projects.aim(cwd, session)
    return found is not None
