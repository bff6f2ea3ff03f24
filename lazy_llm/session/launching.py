"""Starting an agent."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from lazy_llm.agents.registry import Spec, specs
from lazy_llm.config import Config
from lazy_llm.errors import LlmError
from lazy_llm.session.attachment import Attachment
from lazy_llm.system import script_command
from lazy_llm.terminals.base import Backend, Launch, Terminal


def launch_for(spec: Spec, shows_styles: bool) -> Launch:
    """The adapter's arguments go to the agent, and not to a `script` around it."""
    command, wrap = script_command.unwrap(spec.command)
    launch = spec.adapter.launch(command, shows_styles)
    changed = list(launch.argv) != command
    return replace(launch, argv=wrap(launch.argv) if changed else spec.command)


def start(
    spec: Spec, config: Config, opener: Callable[[], Backend], attachment: Attachment
) -> Terminal:
    if spec.name not in specs(config):
        raise LlmError(f"the `agents` option has no command for {spec.name!r}")
    if not spec.installed():
        raise LlmError(f"{spec.command[0]!r} is not an executable; set agents.{spec.name}.cmd")
    backend = opener()
    launch = replace(launch_for(spec, backend.shows_styles), hidden=config.view == "chat")
    return backend.start(launch, attachment.cwd, config.split, spec.tag(), attachment.hear)
