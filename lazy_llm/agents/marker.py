"""Any program that has no adapter: readiness from patterns, history from marked scrollback."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from lazy_llm.agents.base import INTERPRETER, Agent, Seat, Sight
from lazy_llm.config import AgentOptions
from lazy_llm.conversation import markers, patterns
from lazy_llm.conversation.cache import PaneCache
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.system import relays
from lazy_llm.system.processes import Process
from lazy_llm.system.shells import SHELLS
from lazy_llm.terminals.base import Launch, Screen, Terminal
from lazy_llm.terminals.escapes import OscReader

SETTLE_SECONDS = 0.3  # the default patterns are loose enough to match a response in passing
OWN_PATTERN_SETTLE_SECONDS = 0.04
SUBMIT_SECONDS = 0.05  # some programs take an Enter that comes with a paste for part of it
LINE_LIMIT_BYTES = 4095 if sys.platform == "linux" else 1023


def _program(word: str) -> str:
    """On macOS a framework build of Python shows as `Python`, whatever name it was started by."""
    name = Path(word).name
    return "python" if re.fullmatch(r"[Pp]ython[\d.]*", name) else name


class Marker(Agent):
    name = "marker"
    title = "a marker agent"
    interrupt_key = b"\x03"

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._ready = seat.options.ready or patterns.DEFAULT_READY
        self._settle = OWN_PATTERN_SETTLE_SECONDS if seat.options.ready else SETTLE_SECONDS
        terminal = seat.terminal
        self._cache = PaneCache(
            terminal.key, terminal.label, terminal.scrollback, self._ready, str(seat.cwd), self.name
        )
        self._osc = OscReader()
        self._at_prompt: bool | None = None  # from OSC 133, once the program has sent it
        self._prompt_line: str | None = None  # the last line as it was then, before anything was typed
        self._changed_at = time.monotonic()
        self._text = ""
        self._came_up = not terminal.tag or time.time() - seat.process.started_at() > 5
        self._before = ""  # the screen as it was before our latest paste, and then before our Enter

    @classmethod
    def recognises(cls, argv: Sequence[str], options: AgentOptions) -> bool:
        command = options.cmd or []
        if not command or (len(command) == 1 and Path(command[0]).name in SHELLS):
            return False  # every other shell would match too
        wanted = [_program(command[0]), *command[1:]]
        interpreted = bool(argv) and (Path(argv[0]).name in SHELLS or INTERPRETER.fullmatch(Path(argv[0]).name))
        starts = range(min(len(argv), 2 if interpreted else 1))
        return any([_program(argv[at]), *argv[at + 1 :]] == wanted for at in starts)

    @classmethod
    def locate(cls, terminal: Terminal, options: AgentOptions) -> Process | None:
        if terminal.tag:
            return terminal.root
        found = super().locate(terminal, options)
        if found or terminal.hint is None:
            return found
        # The user named this pane, so whatever runs there is the agent, unless it is a shell or an editor.
        routes = relays.reachable(terminal.root, terminal.tty or terminal.root.input())
        passed = {hop.relay for route in routes for hop in route.hops}
        for route in routes:
            argv = route.process.argv()
            if not argv or route.process in passed or relays.is_known(argv) or not route.open():
                continue
            if (name := Path(argv[0]).name.lstrip("-")) not in SHELLS:
                return None if relays.EDITORS.fullmatch(name) else route.process
        return None

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        return Launch(command, reads_scrollback=True)

    def hear(self, output: bytes) -> None:
        self._changed_at, self._cache.stale = time.monotonic(), True
        for message in self._osc.feed(output):
            if message.startswith(("133;A", "133;C")):
                self._at_prompt, self._prompt_line = message[4] == "A", None

    def observe(self, screen: Screen) -> Sight:
        if screen.text != self._text:
            self._text, self._changed_at, self._cache.stale = screen.text, time.monotonic(), True
        sight = self._read(patterns.tail(screen.typed), patterns.tail(screen.lines))
        self._came_up = self._came_up or sight.state in (State.READY, State.WAITING)
        if self._cache.settled != (sight.state is State.READY):
            self._cache.settled, self._cache.stale = sight.state is State.READY, True
        return sight

    def _read(self, typed: list[str], lines: list[str]) -> Sight:
        options, working = self.seat.options, State.BUSY if self._came_up else State.OPENING
        if patterns.any_match(options.waiting, lines):
            return Sight(State.WAITING, "its screen matches a `waiting` pattern")
        found = patterns.input_line(self._ready, typed) or patterns.input_line(self._ready, lines)
        if patterns.any_match(options.busy, lines) or not (found if self._at_prompt is None else self._at_prompt):
            return Sight(working, "its last lines match no `ready` pattern" if working is State.OPENING else "")
        settle = OWN_PATTERN_SETTLE_SECONDS if self._at_prompt else self._settle
        if (unsettled := self._changed_at + settle - time.monotonic()) > 0:
            return Sight(working, again=unsettled)
        if not self._at_prompt:
            return Sight(State.READY, draft=found[1] if found else "")
        last = typed[-1].rstrip() if typed else ""
        self._prompt_line = last if self._prompt_line is None else self._prompt_line
        self._cache.sign = self._prompt_line
        return Sight(State.READY, draft=(found and found[1]) or last.removeprefix(self._prompt_line).strip())

    def conversation(self) -> PaneCache:
        return self._cache

    def escape(self, text: str) -> str:
        longest = max(len(line.encode()) for line in text.split("\n"))
        if longest >= LINE_LIMIT_BYTES and self.seat.terminal.reads_lines():
            raise LlmError(f"it has no line editor, so the terminal would cut a line at {LINE_LIMIT_BYTES} bytes")
        return markers.wrap(text, self._cache.record(text))

    def escape_command(self, text: str) -> str:
        self._cache.seal()
        return super().escape_command(text)

    def submit_delay(self, text: str) -> float | None:
        return None if self.seat.terminal.reads_lines() else SUBMIT_SECONDS

    def holds(self, sight: Sight, text: str) -> bool:
        """We know nothing of its box, so any change of the screen is the paste's echo."""
        return self._text != self._before

    def expect(self, text: str) -> Callable[[], bool]:
        self._before = self._text
        self._at_prompt = None if self._at_prompt is None else False
        return lambda: self._text != self._before

    def submit(self) -> None:
        self._before = self._text
        super().submit()
