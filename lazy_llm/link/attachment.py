"""One terminal and the agent in it: looking at it, and waiting for it to change."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from lazy_llm.agents.base import Agent, Seat, Sight
from lazy_llm.agents.marker import Marker
from lazy_llm.agents.registry import Spec
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.link.identity import locate
from lazy_llm.system import relays
from lazy_llm.system.processes import Process
from lazy_llm.system.watcher import Watcher
from lazy_llm.terminals.base import Screen, Terminal, TerminalGone

EARLY_OUTPUT_BYTES = 64 * 1024
DEBOUNCE_SECONDS = 0.01
WRAPPER_SECONDS = 10  # how long a wrapper may take to start the agent before that is worth a mention

T = TypeVar("T")


class NoResponse(LlmError):
    """The screen did not show the effect of a key in time."""


def seat(spec: Spec, terminal: Terminal, process: Process, cwd: Path, wake: Callable[[], None]) -> Agent:
    env = process.environ() or dict(os.environ)
    return spec.adapter(Seat(process, terminal, spec.options, process.cwd() or cwd, env, wake))


class Attachment:
    """`changed` is called, from any thread, whenever a new look might show something new."""

    terminal: Terminal  # set by `follow`

    def __init__(self, spec: Spec, cwd: Path, changed: Callable[[], None]) -> None:
        self.spec, self.cwd = spec, cwd
        self.agent: Agent | None = None  # until its process has started, perhaps behind a wrapper
        self._changed = changed
        self._pulse = threading.Event()
        self._early = b""
        self._lock = threading.Lock()
        self._watcher: Watcher | None = None
        self._bound: relays.Route | None = None  # to the agent's process
        self._route: relays.Route | None = None  # to what reads our keys, if relays stand between

    def wake(self) -> None:
        self._pulse.set()
        self._changed()

    def hear(self, output: bytes) -> None:
        with self._lock:
            if self.agent:
                self.agent.hear(output)
            else:
                self._early = (self._early + output)[-EARLY_OUTPUT_BYTES:]
        self.wake()

    def follow(self, terminal: Terminal) -> None:
        """The terminal is already being watched, with `hear`."""
        self.terminal = terminal
        terminal.root.on_exit(self.wake)
        self._bind()

    def _bind(self) -> None:
        process = locate(self.spec, self.terminal)
        if process is None:
            return
        self._bound = relays.route_to(process, self.terminal.root, self.terminal.tty)
        self._take(self._bound)
        agent = seat(self.spec, self.terminal, process, self.cwd, self.wake)
        with self._lock:
            agent.hear(self._early)
            self.agent, self._early = agent, b""
        if process != self.terminal.root:
            process.on_exit(self.wake)

    def _take(self, route: relays.Route) -> None:
        self._route = route if route.hops else None
        self.terminal.inner_tty = route.tty if route.hops else None

    def look(self) -> Sight:
        """Raises TerminalGone once the agent has exited, even if only to its shell."""
        self._pulse.clear()
        screen = self.terminal.screen()
        if self.agent is None:
            self._bind()
        if not (self.agent.seat.process if self.agent else self.terminal.root).alive():
            raise TerminalGone("it exited")
        if self.agent is None:
            if (grace := self.terminal.root.started_at() + WRAPPER_SECONDS - time.time()) > 0:
                return Sight(State.OPENING, again=grace)
            return Sight(State.OPENING, f"no {self.spec.adapter.title} process runs in {self.terminal.label}")
        sight = self.agent.observe(screen)
        if self._bound and isinstance(self.agent, Marker) and sight.state is State.READY:
            self._take(self._bound.onward())  # all we know is its command, which may be a relay
        if sight.state is None and self.agent.awaits_resume(screen):
            self.agent.seat.process.resume_without_shell(self._leaders()[-1])
        if (paths := list(self.agent.watched())) or self._watcher:
            self._watcher = self._watcher or Watcher(self.wake)
            self._watcher.watch(paths)
        return self._out_of_reach(self.agent.seat.process) or sight

    def has_keyboard(self) -> bool:
        """Whether keys would reach the agent: not once it, or a relay before it, is suspended."""
        if self._route:
            return self._route.open()
        return self.agent is not None and self.agent.seat.process.in_foreground()

    def _leaders(self) -> list[Process]:
        """The first process of each terminal on the way to the agent."""
        hops = self._route.hops if self._route else ()
        return [self.terminal.root, *(hop.leader for hop in hops)]

    def _out_of_reach(self, process: Process) -> Sight | None:
        if self.has_keyboard():
            return None
        if not process.alive():
            raise TerminalGone("it exited")
        if not all(leader.leads_terminal() for leader in self._leaders()):
            return Sight(None, "it has no terminal")  # it is starting or exiting, and a later look tells which
        if self.has_keyboard():  # it has got its terminal since we first asked
            return None
        return Sight(State.WAITING, "it is suspended, or another program has its terminal")

    def wait(self, test: Callable[[Sight], T | None], seconds: float) -> T | None:
        """Look after each change until `test` gives something. None if time runs out first."""
        deadline = time.monotonic() + seconds
        while not (result := test(sight := self.look())):
            left = deadline - time.monotonic()
            if left <= 0:
                return None
            if self._pulse.wait(min(left, sight.again or left)):
                time.sleep(DEBOUNCE_SECONDS)
        return result

    def screen_that(self, test: Callable[[Screen], bool], seconds: float = 5.0) -> Screen:
        found = self.wait(lambda _: screen if test(screen := self.terminal.screen()) else None, seconds)
        if found is None:
            problem = "its screen did not respond as expected, perhaps as its keys are rebound"
            raise NoResponse(f"{problem}; carry on in {self.terminal.label}")
        return found

    def release(self) -> None:
        if self._watcher:
            self._watcher.stop()
        if self.agent:
            self.agent.release()
        with suppress(LlmError):
            self.terminal.unwatch()
