"""Choosing, opening and steering agents."""

from __future__ import annotations

from collections.abc import Mapping

from lazy_llm.agents import registry
from lazy_llm.delivery.events import State
from lazy_llm.editor.reporter import summary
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
            context.engine.roster.choose(link)
        attachment.terminal.show(link.config.split, focus)


@route("open")
def open_agent(context: Context, name: str | None = None, another: bool = False, focus: bool = False) -> None:
    link = context.engine.roster.another(context.cwd, name) if another else _named(context, name)
    _show(context, link, another or bool(name), focus)


@route("toggle")
def toggle(context: Context, name: str | None = None) -> None:
    link = _named(context, name)
    link.sync()
    if link.attachment and link.terminal.visible():
        if name:
            context.engine.roster.choose(link)
        link.terminal.hide()
    else:
        _show(context, link, bool(name), focus=False)


@route("close")
def close(context: Context, name: str | None = None) -> None:
    link = _named(context, name)
    link.sync()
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
    if link.state not in (State.BUSY, State.WAITING) or link.agent is None:
        raise LlmError(f"{link.name} is not working, so there is nothing to interrupt")
    link.interrupt()


@route("key")
def key(context: Context, key: str) -> None:
    context.engine.roster.target(context.cwd).press(keys.encode(key))


@route("use")
def use(context: Context, name: str) -> dict[str, object]:
    return summary(context.engine.roster.choose(_named(context, name)))


@route("cycle")
def cycle(context: Context, by: int) -> dict[str, object]:
    roster = context.engine.roster
    links = roster.nearby(context.cwd)
    if not links:
        raise LlmError("no agent is running")
    place = links.index(roster.current) + by if roster.current in links else 0
    return summary(roster.choose(links[place % len(links)]))


@route("list")
def list_agents(context: Context) -> list[Mapping[str, object]]:
    """Those that run, near and far, and then those that could."""
    roster = context.engine.roster
    near = roster.nearby(context.cwd)
    if (target := roster.current) and target not in near and (target.agent or near):
        near.append(target)
    far = [one for one in roster.search(context.cwd) if one.nearness is Nearness.ELSEWHERE]
    far = [one for one in far if not roster.following(one)]
    idle = [s for s in registry.specs(roster.config).values() if s.installed() and s.name not in {n.name for n in near}]
    return [
        *(summary(link) | {"current": link is roster.current} for link in near),
        *({"agent": f.spec.name, "state": "elsewhere", "terminal": f.terminal.label, "cwd": str(f.cwd)} for f in far),
        *({"agent": spec.name, "state": State.CLOSED.value} for spec in idle),
    ]


@route("adopt")
def adopt(context: Context, buffer: int) -> bool:
    """A :terminal that looks like an agent's has opened or drawn. False if no agent is in it yet."""
    roster = context.engine.roster
    found = next((one for one in roster.search(context.cwd) if one.terminal.label == f"buffer {buffer}"), None)
    if found:
        link = roster.adopt(found)
        if roster.current not in roster.running() and roster.config.agent in (None, link.spec.name):
            roster.current = link
    return found is not None
