"""Tells the editor what links do."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from lazy_llm.conversation.turns import Turn
from lazy_llm.delivery.events import State
from lazy_llm.delivery.machine import STARTING, UNSEEN
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.editor.bridge import Bridge
from lazy_llm.link.link import Link
from lazy_llm.link.listener import Listener
from lazy_llm.link.roster import Roster


def shortened(folder: Path) -> str:
    home = Path.home()
    return str("~" / folder.relative_to(home) if folder.is_relative_to(home) else folder)


def summary(link: Link) -> dict[str, object]:
    attachment, hold = link.attachment, link.machine.hold
    return {
        "agent": link.name,
        "state": link.state.value,
        "queued": len(link.machine.queue),
        "hold": None if hold == UNSEEN else hold,
        "terminal": attachment.terminal.label if attachment else None,
        "cwd": str(link.cwd),
    }


class Reporter(Listener):
    def __init__(self, bridge: Bridge, roster: Callable[[], Roster]) -> None:
        self._bridge, self._roster = bridge, roster
        self._said: set[str] = set()
        self._lock = threading.Lock()

    def publish(self) -> None:
        with self._lock:  # so that an older picture never overtakes a newer one
            roster = self._roster()
            agents = [summary(link) for link in list(roster.links.values())]
            self._bridge.tell("state", "update", agents, roster.projects.names())

    def once(self, message: str | None) -> None:
        if message and message not in self._said:
            self._said.add(message)
            self._bridge.notify(message, "WARN")

    def sent(self, link: Link, cwd: Path) -> None:
        """Say so if a prompt leaves the project: once for the target, and each time for any other agent."""
        projects = self._roster().projects
        if projects.includes(cwd, link.cwd):
            return
        there, here = shortened(link.cwd), shortened(projects.of(cwd))
        message = f"the prompt goes to {link.name}, which works in {there}, not in this project ({here})"
        if link is not projects.target(cwd):
            self._bridge.notify(message, "WARN")
        else:
            self.once(f"{message}; `:Llm open!` starts one here")

    def changed(self, link: Link) -> None:
        self.publish()

    def held(self, link: Link, why: str) -> None:
        if why == STARTING:
            place = f" in {shortened(link.cwd)}" if self._roster().projects.moved(link.cwd) else ""
            self._bridge.notify(f"{link.name} is starting{place}; the prompt goes once it is ready")
        else:
            self._bridge.notify(
                f"{link.name}: the prompt is held: {why}", "INFO" if link.state is State.BUSY else "WARN"
            )

    def delivered(self, link: Link, prompt: Prompt) -> None:
        self.once(link.agent.caveat(prompt.text) if link.agent and prompt.kind == "text" else None)

    def shelved(self, link: Link, prompts: Sequence[Prompt], why: str) -> None:
        count = "1 prompt is" if len(prompts) == 1 else f"{len(prompts)} prompts are"
        self._bridge.notify(f"{link.name}: {count} unsent and kept in :Llm queue: {why}", "WARN")
        self.publish()

    def responded(self, link: Link, turn: Turn) -> None:
        self._bridge.tell("state", "responded", {"agent": link.name, "prompt": turn.prompt, "text": turn.response})

    def warned(self, link: Link, message: str) -> None:
        self._bridge.notify(f"{link.name}: {message}", "WARN")
