"""Starting an agent, and ending one to make way for another."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from lazy_llm.agents.registry import Spec, specs
from lazy_llm.config import Config
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why
from lazy_llm.errors import LlmError
from lazy_llm.session.attachment import Attachment
from lazy_llm.system import script_command, shells
from lazy_llm.terminals.base import Backend, Launch, Terminal, TerminalGone

EXIT_SECONDS = 3.0  # how long a copy that we end may keep its successor waiting


class NoArguments(LlmError):
    pass


def check_arguments(spec: Spec, arguments: Sequence[str]) -> None:
    command, _ = script_command.unwrap(spec.command)
    passed_on = any(word in part for part in command for word in ("$@", "$*", "${@", "$argv"))
    if arguments and shells.runs_line(command) and not passed_on:
        raise NoArguments(
            f"agents.{spec.name}.cmd is a shell line that would drop the arguments; "
            "name the program itself there"
        )


def launch_for(spec: Spec, shows_styles: bool, arguments: Sequence[str] = ()) -> Launch:
    """The adapter's arguments go to the agent, and not to a `script` around it."""
    command, wrap = script_command.unwrap(spec.command)
    launch = spec.adapter.launch([*command, *arguments], shows_styles)
    changed = list(launch.argv) != command
    return replace(launch, argv=wrap(launch.argv) if changed else spec.command)


def start(
    spec: Spec,
    config: Config,
    opener: Callable[[], Backend],
    arguments: Sequence[str],
    attachment: Attachment,
) -> Terminal:
    if spec.name not in specs(config):
        raise LlmError(f"the `agents` option has no command for {spec.name!r}")
    if not spec.installed():
        raise LlmError(f"{spec.command[0]!r} is not an executable; set agents.{spec.name}.cmd")
    backend = opener()
    launch = launch_for(spec, backend.shows_styles, arguments)
    launch = replace(launch, hidden=config.view == "chat")
    return backend.start(launch, attachment.cwd, config.split, spec.tag(), attachment.hear)


def retire(attachment: Attachment) -> bool:
    """End the agent, unless that would lose anything."""
    with attachment.typing(), suppress(TerminalGone):
        seen = attachment.look()
        if seen.state is not State.READY or seen.draft or seen.background:
            return False
        attachment.cancel(Why.CLOSED())
        attachment.terminal.close()
    if attachment.adapter:  # it may hold files that its successor needs
        process, gone = attachment.adapter.seat.process, threading.Event()
        process.on_exit(gone.set)
        if process.alive():
            attachment.clock.wait(gone, EXIT_SECONDS)
    return True
