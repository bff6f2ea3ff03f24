"""Putting a running Claude Code in a mode."""

from __future__ import annotations

from collections.abc import Callable

from lazy_llm.agents.claude import modes
from lazy_llm.agents.claude.keymap import Keymap
from lazy_llm.agents.claude.settings import Settings
from lazy_llm.api import Console, LlmError, Mode, Observation, State, Terminal, cycling

PLAN_COMMAND = "/plan"
ASKING = ("manual", "plan")  # the modes in which no edit is made unasked
AT_BOX = (State.READY, State.BUSY)


def _takes_command(mode: str, seen: Observation) -> bool:
    """In mid-turn the command would wait for the turn's end."""
    return mode == "plan" and seen.state is State.READY and not seen.draft


class Switch:
    def __init__(
        self, terminal: Terminal, settings: Settings, keymap: Keymap, screen_reader: bool
    ) -> None:
        self._terminal, self._settings, self._keymap = terminal, settings, keymap
        self._screen_reader = screen_reader
        self._seen: set[str] = set()

    def current(self, seen: Observation) -> str | None:
        if mode := modes.shown(seen.screen, self._screen_reader):
            self._seen.add(mode)
        return mode

    def offered(self) -> list[Mode]:
        return modes.offered(self._settings, self._seen)

    def route(self, mode: str, seen: Observation) -> list[str] | None:
        """At a dialog that opens just then, the key would accept an edit or a plan."""
        if _takes_command(mode, seen):
            return []
        if mode in ASKING and (seen.state is not State.READY or seen.background):
            return None
        return modes.passed(self.current(seen), mode, self.offered())

    def set(
        self, mode: str, seen: Observation, console: Console, submit: Callable[[], bytes]
    ) -> None:
        if self.current(seen) == mode:
            return
        if _takes_command(mode, seen):
            self._command(console, submit())
        else:
            self._cycle(mode, seen, console)

    def _command(self, console: Console, submit: bytes) -> None:
        self._terminal.paste(PLAN_COMMAND + " ")
        seen = console.until_seen(lambda now: bool(now.draft) or now.state is State.WAITING)
        # A :terminal shows the hint of its arguments as if it were typed.
        if seen.state not in AT_BOX or seen.draft.partition("[")[0].strip() != PLAN_COMMAND:
            raise LlmError(f"{PLAN_COMMAND} was typed but not submitted, as its screen changed")
        self._terminal.press(submit)
        console.until_seen(lambda now: self.current(now) == "plan" and not now.draft)

    def _cycle(self, goal: str, seen: Observation, console: Console) -> None:
        key, start = self._keymap.cycle(), self.current(seen)
        way = modes.passed(start, goal, self.offered())
        for _ in modes.CYCLE:
            seen = cycling.press(self._terminal, console, self.current, key)
            if (mode := self.current(seen)) == goal:
                return
            at_work = seen.state is not State.READY or seen.background
            if mode == start or (at_work and mode not in way):
                break
        raise LlmError(
            f"its key did not lead to {goal} mode, and it is in {self.current(seen)} mode"
        )
