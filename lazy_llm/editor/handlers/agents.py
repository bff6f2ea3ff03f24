"""Choosing, opening and steering agents."""

from __future__ import annotations

from collections.abc import Mapping

from lazy_llm.agents import registry
from lazy_llm.delivery.events import State
from lazy_llm.editor.reporter import shortened, summary
from lazy_llm.editor.routes import Context, route
from lazy_llm.errors import LlmError
from lazy_llm.link.discovery import Nearness
from lazy_llm.link.link import Link
from lazy_llm.terminals import keys


def _named(context: Context, name: str | None) -> Link:
    roster = context.engine.roster
    return roster.find(context.cwd, name) if name else roster.target(context.cwd)


def _show(context: Context, link: Link, chosen: bool, focus: bool) -> None:
    """One that could not start has said why, and does not become the target."""
    link.open()
    if attachment := link.attachment:
        if chosen:
            context.engine.roster.choose(context.cwd, link)
        attachment.terminal.show(link.config.split, focus)


@route("open")
def open_agent(context: Context, name: str | None = None, another: bool = False, focus: bool = False) -> None:
    link = context.engine.roster.another(context.cwd, name) if another else _named(context, name)
    _show(context, link, another or bool(name), focus)


@route("toggle")
def toggle(context: Context, name: str | None = None) -> None:
    link = _named(context, name)
    link.sync()
    # Moving another project's agent in or out of sight must not send this project's prompts there.
    chosen = bool(name) and context.engine.roster.projects.includes(context.cwd, link.cwd)
    if link.attachment and link.terminal.visible():
        if chosen:
            context.engine.roster.choose(context.cwd, link)
        link.terminal.hide()
    else:
        _show(context, link, chosen, focus=False)


@route("close")
def close(context: Context, name: str | None = None) -> None:
    link = _named(context, name)
    link.sync()
    namesake = context.engine.roster.links.get(name or "")
    if not link.attachment and namesake and namesake.attachment:
        advice = f"`:Llm close {namesake.terminal.label}` closes it"
        raise LlmError(f"{name} works in another project, {shortened(namesake.cwd)}; {advice}")
    terminal = link.terminal
    link.detach("it was closed")
    if terminal.tag:
        terminal.close()
    else:
        context.engine.bridge.notify(f"{link.name}: detached; {terminal.label} stays, as lazy-llm did not open it")


@route("interrupt")
def interrupt(context: Context) -> None:
    link = context.engine.roster.target(context.cwd)
    # At its prompt, the same key quits some agents and opens a menu in others.
    working = link.state in (State.BUSY, State.WAITING) or link.machine.in_flight
    if not working or link.agent is None:
        raise LlmError(f"{link.name} is not working, so there is nothing to interrupt")
    link.interrupt()


@route("key")
def key(context: Context, key: str) -> None:
    context.engine.roster.target(context.cwd).press(keys.encode(key))


@route("use")
def use(context: Context, name: str) -> dict[str, object]:
    return summary(context.engine.roster.choose(context.cwd, _named(context, name)))


@route("cycle")
def cycle(context: Context, by: int) -> dict[str, object]:
    roster = context.engine.roster
    links = roster.nearby(context.cwd)
    if not links:
        raise LlmError("no agent is running")
    target = roster.projects.target(context.cwd)
    place = links.index(target) + by if target in links else 0
    return summary(roster.choose(context.cwd, links[place % len(links)]))


@route("list")
def list_agents(context: Context) -> list[Mapping[str, object]]:
    """Those that run, near and far, and then those that could."""
    roster = context.engine.roster
    near, target = roster.nearby(context.cwd), roster.projects.target(context.cwd)
    if target and target not in near and (target.agent or near):
        near.append(target)
    followed = near + [link for link in roster.running() if link not in near]
    far = [one for one in roster.search(context.cwd) if one.nearness is Nearness.ELSEWHERE]
    far = [one for one in far if not roster.following(one)]
    kinds = {link.spec.name for link in near}
    idle = [spec for spec in registry.specs(roster.config).values() if spec.installed() and spec.name not in kinds]
    return [
        *(summary(link) | {"current": link is target} for link in followed),
        *({"agent": f.spec.name, "state": "elsewhere", "terminal": f.terminal.label, "cwd": str(f.cwd)} for f in far),
        *({"agent": spec.name, "state": State.CLOSED.value} for spec in idle),
    ]


@route("adopt")
def adopt(context: Context, buffer: int) -> bool:
    """A :terminal that looks like an agent's has opened or drawn. False if no agent is in it yet."""
    roster = context.engine.roster
    found = next((one for one in roster.search(context.cwd) if one.terminal.label == f"buffer {buffer}"), None)
    if found:
        link = roster.adopt(context.cwd, found)
        cwd = found.cwd if found.nearness is Nearness.ELSEWHERE else context.cwd
        if roster.projects.target(cwd) not in roster.running() and roster.config.agent in (None, link.spec.name):
            roster.projects.aim(cwd, link)
    return found is not None
