"""What to run for an agent."""

from __future__ import annotations

from dataclasses import replace

from lazy_llm.agents.registry import Spec
from lazy_llm.system import script_command
from lazy_llm.terminals.base import Launch


def launch_for(spec: Spec, shows_styles: bool) -> Launch:
    """The adapter's arguments go to the agent, and not to a `script` around it."""
    command, wrap = script_command.unwrap(spec.command)
    launch = spec.adapter.launch(command, shows_styles)
    changed = list(launch.argv) != command
    return replace(launch, argv=wrap(launch.argv) if changed else spec.command)
