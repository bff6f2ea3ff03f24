"""Setting the engine up."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lazy_llm import config
from lazy_llm.agents import registry
from lazy_llm.delivery import outbox
from lazy_llm.editor.routes import Context, route
from lazy_llm.errors import LlmError
from lazy_llm.link.projects import Target
from lazy_llm.system import storage


@route("configure")
def configure(context: Context, options: dict[str, Any]) -> None:
    try:
        parsed = config.parse(options)
        registry.specs(parsed)
    except LlmError as error:
        context.engine.bad_option = str(error)
        raise
    context.engine.bad_option, roster = None, context.engine.roster
    if parsed.agent != roster.config.agent:
        roster.projects.targets.clear()
    roster.config = parsed
    for link in roster.links.values():
        link.config, link.machine.stale_after = parsed, parsed.stale_after


def _reattach(context: Context, followed: list[dict[str, Any]]) -> None:
    """Each has its `terminal`, and the `projects` whose target it was."""
    roster = context.engine.roster
    running = {found.terminal.label: found for found in roster.search(context.cwd)}
    for agent in followed:
        if found := running.get(agent["terminal"]):
            link = roster.adopt(context.cwd, found)
            for project in agent["projects"]:
                roster.projects.targets[Path(project)] = Target(link, chosen=False)


@route("greet")
def greet(context: Context, skip: list[str], now: float, reattach: list[dict[str, Any]]) -> None:
    """After a start or a crash. The editor is about to send the prompts in `skip`, and any written after `now`."""
    storage.sweep()
    if reattach:
        _reattach(context, reattach)
    earlier = (prompt for prompt in outbox.unsent() if prompt.id not in skip and prompt.created < now)
    count = sum(Path(prompt.project).is_relative_to(context.cwd) for prompt in earlier)
    if count:
        kept = "1 unsent prompt from earlier is" if count == 1 else f"{count} unsent prompts from earlier are"
        context.engine.bridge.notify(f"{kept} kept in :Llm queue", "WARN")
    for path in outbox.corrupt():
        context.engine.bridge.notify(f"a saved prompt is corrupt; rescue its text from {path}, or delete that", "WARN")
