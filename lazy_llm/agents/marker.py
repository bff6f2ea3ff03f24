"""Any program that has no adapter: readiness from patterns, history from marked scrollback."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from lazy_llm.agents.contract import Action, Adapter, Console, Seat, SendPlan
from lazy_llm.agents.manifest import INTERPRETER, Manifest
from lazy_llm.agents.observation import Context, Observation
from lazy_llm.config import AgentOptions
from lazy_llm.conversation import markers, patterns
from lazy_llm.conversation.cache import PaneCache
from lazy_llm.delivery.reasons import Why
from lazy_llm.delivery.state import State
from lazy_llm.errors import LlmError
from lazy_llm.system import relays
from lazy_llm.system.processes import Process
from lazy_llm.system.shells import SHELLS
from lazy_llm.terminals import keys
from lazy_llm.terminals.base import Launch, Screen, Terminal
from lazy_llm.terminals.escapes import OscReader

if TYPE_CHECKING:
    from lazy_llm.delivery.outbox import Prompt

NAME = "marker"
SETTLE_SECONDS = 0.3  # the default patterns are loose enough to match a response in passing
OWN_PATTERN_SETTLE_SECONDS = 0.04
SUBMIT_SECONDS = 0.05  # some programs take an Enter that comes with a paste for part of it
ECHO_LINES = 50_000
LINE_LIMIT_BYTES = 4095 if sys.platform == "linux" else 1023


def _program(word: str) -> str:
    """On macOS a framework build of Python shows as `Python`, whatever name it was started by."""
    name = Path(word).name
    return "python" if re.fullmatch(r"[Pp]ython[\d.]*", name) else name


def recognises(argv: Sequence[str], options: AgentOptions) -> bool:
    command = options.cmd or []
    if not command or (len(command) == 1 and Path(command[0]).name in SHELLS):
        return False  # every other shell would match too
    wanted = [_program(command[0]), *command[1:]]
    interpreted = bool(argv) and (
        Path(argv[0]).name in SHELLS or INTERPRETER.fullmatch(Path(argv[0]).name)
    )
    starts = range(min(len(argv), 2 if interpreted else 1))
    return any([_program(argv[at]), *argv[at + 1 :]] == wanted for at in starts)


def locate(
    terminal: Terminal,
    options: AgentOptions,
    rule: Callable[[Sequence[str], AgentOptions], bool] = recognises,
) -> Process | None:
    if terminal.tag:
        return terminal.root
    found = next((one for one in terminal.root.family() if rule(one.argv(), options)), None)
    if found or terminal.hint is None:
        return found
    # The user named this pane, so whatever runs there is the agent, but for a shell or an editor.
    routes = relays.reachable(terminal.root, terminal.tty or terminal.root.input())
    passed = {hop.relay for route in routes for hop in route.hops}
    for route in routes:
        argv = route.process.argv()
        if not argv or route.process in passed or relays.is_known(argv) or not route.open():
            continue
        if (name := Path(argv[0]).name.lstrip("-")) not in SHELLS:
            return None if relays.EDITORS.fullmatch(name) else route.process
    return None


def _echoed(before: Screen, seen: Observation, text: str) -> bool:
    """We know nothing of its box, so any change is the paste's echo. No key may touch it."""
    if seen.state is None or seen.screen.text == before.text:
        return False
    first, last = text.partition("\n")[0].strip(), text.rpartition("\n")[2].strip()
    lead, found, rest = seen.screen.text.rpartition(first)
    sign = lead.rpartition("\n")[2].strip() if found else ""
    if not any(line.strip().startswith(sign) for line in before.lines):
        return False
    _, found, after = (found + rest).rpartition(last)
    return not (found and markers.is_end(last)) or markers.is_end(last + after.partition("\n")[0])


def _awaits_enter(screen: Screen) -> bool:
    """The cursor is still on our end marker, as when a sender died before its Enter."""
    below = screen.lines[screen.cursor[0] :] if screen.cursor else []
    return bool(below) and markers.is_end(below[0]) and not "".join(below[1:]).strip()


class Marker(Adapter):
    defaults: ClassVar[Mapping[Action, bytes]] = {"submit": keys.ENTER, "interrupt": b"\x03"}
    scraped = True
    name: ClassVar[str] = NAME
    submit_seconds: ClassVar[float | None] = SUBMIT_SECONDS
    history: ClassVar[type[PaneCache]] = PaneCache

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._ready = seat.options.ready or patterns.DEFAULT_READY
        self._settle = OWN_PATTERN_SETTLE_SECONDS if seat.options.ready else SETTLE_SECONDS
        terminal = seat.terminal
        self._cache = self.history(
            terminal.key, terminal.label, terminal.scrollback, self._ready, str(seat.cwd), self.name
        )
        self._osc = OscReader()
        self._at_prompt: bool | None = None  # from OSC 133, once the program has sent it
        # The last line as it was then, before anything was typed.
        self._prompt_line: str | None = None
        self._changed_at = time.time()
        self._text = ""
        young = terminal.tag and time.time() - seat.process.started_at() <= 5
        self._came_up = not young or os.path.exists(self._cache.path)  # it has had a prompt

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        return Launch(command, reads_scrollback=True)

    def hear(self, output: bytes) -> None:
        self._changed_at, self._cache.stale = time.time(), True
        for message in self._osc.feed(output):
            if message.startswith(("133;A", "133;C")):
                self._at_prompt, self._prompt_line = message[4] == "A", None

    def observe(self, screen: Screen, context: Context) -> Observation:
        if screen.text != self._text:
            self._text, self._changed_at, self._cache.stale = screen.text, context.now, True
        if _awaits_enter(screen):
            self._came_up = True
            return Observation(State.READY, draft=screen.text.rpartition("\n")[2].strip())
        seen = self._read(patterns.tail(screen.typed), patterns.tail(screen.lines), context)
        self._came_up = self._came_up or seen.state in (State.READY, State.WAITING)
        settled = seen.state is State.READY and not context.sending
        if self._cache.settled != settled:
            self._cache.settled, self._cache.stale = settled, True
        return seen

    def _read(self, typed: list[str], lines: list[str], context: Context) -> Observation:
        options, working = self.seat.options, State.BUSY if self._came_up else State.OPENING
        if patterns.any_match(options.waiting, lines):
            return Observation(State.WAITING, Why.DIALOG("its screen matches a `waiting` pattern"))
        found = patterns.input_line(self._ready, typed) or patterns.input_line(self._ready, lines)
        if patterns.any_match(options.busy, lines) or not (
            found if self._at_prompt is None else self._at_prompt
        ):
            unmatched = Why.UNRECOGNISED("its last lines match no `ready` pattern")
            return Observation(working, unmatched if working is State.OPENING else None)
        settle = OWN_PATTERN_SETTLE_SECONDS if self._at_prompt else self._settle
        if unsettled := context.doubt(Observation(State.READY), settle, self._changed_at).again:
            return Observation(working, again=unsettled)
        if not self._at_prompt:
            return Observation(State.READY, draft=found[1] if found else "")
        last = typed[-1].rstrip() if typed else ""
        self._prompt_line = last if self._prompt_line is None else self._prompt_line
        self._cache.sign = self._prompt_line
        return Observation(
            State.READY, draft=(found and found[1]) or last.removeprefix(self._prompt_line).strip()
        )

    def conversation(self) -> PaneCache:
        return self._cache

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        plan, by_line = super().plan(prompt, seen, console), self.seat.terminal.reads_lines()
        plan = replace(
            plan,
            holds=partial(_echoed, seen.screen),
            delay=None if by_line else self.submit_seconds,
        )
        self._at_prompt = None if self._at_prompt is None else False
        if prompt.kind != "text":
            self._cache.seal()
            return plan
        if (
            by_line
            and max(len(line.encode()) for line in prompt.text.split("\n")) >= LINE_LIMIT_BYTES
        ):
            raise LlmError(
                "it has no line editor, "
                f"so the terminal would cut a line at {LINE_LIMIT_BYTES} bytes"
            )
        stamp = self._cache.record(prompt.text)
        self._cache.settled = False  # a pull may come before the next look

        def receipt(entered: Observation, now: Observation) -> bool:
            """A dialog may have had the paste, unless the prompt was echoed before it."""
            if now.state is State.WAITING and entered is seen:
                return any(stamp in line for line in self.seat.terminal.scrollback(ECHO_LINES)[0])
            before, after = entered.screen, now.screen  # a silent program only moves the cursor
            return now.state is not None and (after.text, after.cursor) != (
                before.text,
                before.cursor,
            )

        return replace(plan, paste=markers.wrap(prompt.text, stamp), receipt=receipt)


MANIFEST = Manifest(NAME, "a marker agent", None, recognises, lambda: Marker, finder=locate)
