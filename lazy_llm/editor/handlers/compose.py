"""What the picker, the prompt buffer and the notices ask."""

from __future__ import annotations

import os
from dataclasses import asdict

from lazy_llm.agents.commands import Command
from lazy_llm.editor import parts
from lazy_llm.editor.routes import Context, route
from lazy_llm.errors import LlmError
from lazy_llm.link.link import Link


def commands_of(link: Link) -> list[Command]:
    """A running agent's own environment says where its config is."""
    agent = link.agent if link.attachment else None
    return link.spec.adapter.commands(link.cwd, agent.seat.env if agent else os.environ)


def _likely_target(context: Context) -> Link | None:
    """Asks the user nothing, and does not settle on an agent that is not running."""
    roster = context.engine.roster
    before, chosen = roster.projects.target(context.cwd), roster.projects.chosen(context.cwd)
    try:
        link = roster.target(context.cwd)
    except LlmError:
        return None
    if link not in roster.running():
        roster.projects.aim(context.cwd, before, chosen)
    return link


@route("commands")
def commands(context: Context, quietly: bool = False) -> dict[str, object]:
    link = _likely_target(context) if quietly else context.engine.roster.target(context.cwd)
    if link is None:
        return {"commands": []}
    spaced = link.spec.adapter.reference("X Y", None)
    return {"agent": link.name, "commands": [asdict(one) for one in commands_of(link)], "spaced": spaced}


@route("reference")
def reference(context: Context, path: str, lines: list[int]) -> str:
    part, link = {"path": path, "reference": True, "lines": lines}, _likely_target(context)
    return parts.spell(part, link.cwd, link.spec.adapter) if link else parts.spell(part, context.cwd)


@route("hidden", lane="read")
def hidden(context: Context, name: str) -> bool:
    return not context.engine.roster.links[name].terminal.visible()
