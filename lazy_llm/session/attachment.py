"""One terminal and the agent in it: looking at it, and waiting for it to change."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lazy_llm.agents.contract import Adapter, Seat
from lazy_llm.agents.observation import Context, Observation
from lazy_llm.agents.registry import Spec
from lazy_llm.delivery.reasons import Reason, Why
from lazy_llm.delivery.state import State
from lazy_llm.errors import LlmError, describe
from lazy_llm.session.identity import locate
from lazy_llm.session.keyboard import Keyboard
from lazy_llm.system import log
from lazy_llm.system.clock import Clock
from lazy_llm.system.processes import one_table
from lazy_llm.terminals.base import Screen, Terminal, TerminalGone

if TYPE_CHECKING:
    from lazy_llm.system.watcher import Watcher

EARLY_OUTPUT_BYTES = 64 * 1024
DEBOUNCE_SECONDS = 0.01
EFFECT_SECONDS = 5.0  # how long a key has to show its effect
SETTLE_SECONDS = 0.5  # an agent that asks for a second look within this time gets it at once
# How long a wrapper may take to start the agent before that is worth a mention.
WRAPPER_SECONDS = 10
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.05, 10.0


class NoEffect(LlmError):
    """The screen did not show the effect of a key in time."""


class Attachment:
    """The adapter's Console. One thread uses it, but any may call `hear`, `wake` and `cancel`.

    `changed` is called when `stale` gets set, which is when a new look might show something new.
    """

    terminal: Terminal  # set by `follow` or `visit`

    def __init__(
        self, spec: Spec, cwd: Path, clock: Clock, changed: Callable[[], None] = lambda: None
    ) -> None:
        self.spec, self.cwd, self.clock = spec, cwd, clock
        self.adapter: Adapter | None = None  # until its process starts, perhaps behind a wrapper
        self.keyboard: Keyboard | None = None
        self.context = Context(clock.wall())
        self.last = Observation(State.OPENING)
        self.stale = threading.Event()
        self.cancelled: Reason | None = None
        self.written: Callable[[], None] = lambda: None  # told when a watched file changes
        self._changed = changed
        self._early = b""
        self._lock = threading.Lock()
        self._follows = False
        self._watcher: Watcher | None = None
        self._retry = FIRST_RETRY_SECONDS

    def wake(self) -> None:
        if not self.stale.is_set():
            self.stale.set()
            self._changed()

    def hear(self, output: bytes) -> None:
        with self._lock, log.swallowing("hearing output", Exception):
            if self.adapter:
                self.adapter.hear(output)
            else:
                self._early = (self._early + output)[-EARLY_OUTPUT_BYTES:]
        self.wake()

    def _hear_file(self) -> None:
        self.written()
        self.wake()

    def cancel(self, reason: Reason) -> None:
        """From now on, looks and waits find the terminal gone."""
        self.cancelled = reason
        self.wake()

    def follow(self, terminal: Terminal) -> None:
        """Where the terminal is watched, that has begun, with `hear`."""
        self._follows = True
        terminal.root.on_exit(self.wake)
        self.visit(terminal)
        self.wake()

    def visit(self, terminal: Terminal) -> None:
        """For a look or two: no exit and no file is watched."""
        self.terminal = terminal
        self._bind()

    @one_table()
    def _bind(self) -> None:
        terminal = self.terminal
        if (process := locate(self.spec, terminal)) is None:
            return
        self.keyboard = Keyboard(process, terminal)
        env, cwd = process.environ() or dict(os.environ), process.cwd() or self.cwd
        adapter = self.spec.adapter(Seat(process, terminal, self.spec.options, cwd, env, self.wake))
        with self._lock:
            adapter.hear(self._early)
            self.adapter, self._early = adapter, b""
        if self._follows and process != terminal.root:
            process.on_exit(self.wake)

    @contextmanager
    def typing(self) -> Iterator[None]:
        """The terminal's lock. What is seen meanwhile is reported by a look that follows."""
        try:
            with self.terminal.lock():
                yield
        finally:
            self.wake()

    def has_keyboard(self) -> bool:
        return self.keyboard is not None and self.keyboard.reaches()

    def look(self) -> Observation:
        """Raises only TerminalGone, once the agent has exited, even if just to its shell."""
        self.stale.clear()
        if self.cancelled:
            raise TerminalGone(self.cancelled)
        try:
            screen = self.terminal.screen()
            self.context = replace(self.context, now=self.clock.wall())
            seen, self._retry = replace(self._observe(screen), screen=screen), FIRST_RETRY_SECONDS
        except TerminalGone:
            raise
        except Exception as error:  # it may pass, and then nothing else would prompt a look
            log.failure(f"{self.spec.name}: a look", error)
            hold = Why.UNREADABLE(f"{Why.UNREADABLE.value}: {describe(error)}")
            seen = Observation(None, hold, again=self._retry)
            self._retry = min(self._retry * 2, LONGEST_RETRY_SECONDS)
        if seen.working or seen.state is State.WAITING:
            self.context = replace(self.context, active_at=self.context.now, entered=None)
        self.last = seen
        return seen

    def settled_look(self) -> Observation:
        """For a caller that is about to use the state."""
        seen = self.look()
        if seen.again is None or seen.again > SETTLE_SECONDS:
            return seen
        self.clock.sleep(seen.again)
        return self.look()

    def _observe(self, screen: Screen) -> Observation:
        if self.adapter is None:
            self._bind()
        if not (self.adapter.seat.process if self.adapter else self.terminal.root).alive():
            raise TerminalGone(Why.EXITED())
        if self.adapter is None or self.keyboard is None:
            if (grace := self.terminal.root.started_at() + WRAPPER_SECONDS - self.context.now) > 0:
                return Observation(State.OPENING, again=grace)
            missing = f"no {self.spec.manifest.title} process runs in {self.terminal.label}"
            return Observation(State.OPENING, Why.NOT_STARTED(missing))
        seen = self.adapter.observe(screen, self.context)
        if self.adapter.scraped and seen.state is State.READY:
            self.keyboard.follow_relay()  # all we know is its command, which may be a relay
        if seen.state is None and seen.why is Why.SUSPENDED:
            self.keyboard.resume()
        if self._follows and (seen.watch or self._watcher):
            from lazy_llm.system.watcher import Watcher  # a visit spares the import of watchdog

            self._watcher = self._watcher or Watcher(self._hear_file)
            self._watcher.watch(seen.watch)
        return self.keyboard.out_of_reach() or seen

    def wait(self, test: Callable[[Observation], object], seconds: float) -> Observation | None:
        """Look after each change until a look passes the test. None if time runs out first."""
        deadline = self.clock.now() + seconds
        while not test(seen := self.look()):
            left = deadline - self.clock.now()
            if left <= 0:
                return None
            if self.clock.wait(self.stale, min(left, seen.again or left)):
                self.clock.sleep(DEBOUNCE_SECONDS)
        return seen

    def until_seen(self, test: Callable[[Observation], bool]) -> Observation:
        if seen := self.wait(
            lambda seen: seen.why is not Why.UNREADABLE and test(seen), EFFECT_SECONDS
        ):
            return seen
        problem = "its screen did not respond as expected, perhaps as its keys are rebound"
        raise NoEffect(f"{problem}; carry on in {self.terminal.ways_in}")

    def until(self, test: Callable[[Screen], bool]) -> Screen:
        return self.until_seen(lambda seen: test(seen.screen)).screen

    def release(self) -> None:
        if self._watcher:
            self._watcher.stop()
        with log.swallowing("releasing an adapter", Exception):
            if self.adapter:
                self.adapter.release()
        with log.swallowing("releasing a terminal", LlmError):
            if self._follows:
                self.terminal.unwatch()
