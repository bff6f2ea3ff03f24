"""Gemini CLI's approval modes. One key cycles through three of them, and another toggles YOLO."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from lazy_llm.agents.gemini import status
from lazy_llm.agents.gemini.keymap import Keymap
from lazy_llm.api import Console, LlmError, Mode, Observation, State, Terminal

PLAN = Mode("plan", "Only reads, and writes a plan", 0)
DEFAULT = Mode("default", "Asks before edits and commands", 1)
AUTO_EDIT = Mode("auto_edit", "Edits without asking", 2)
YOLO = Mode("yolo", "Runs every tool without asking", 3)


def offered(setting: Callable[[str], object]) -> list[Mode]:
    plan = [] if setting("general.plan.enabled") is False else [PLAN]
    barred = setting("security.disableYoloMode") or setting("admin.secureModeEnabled")
    return [*plan, DEFAULT, AUTO_EDIT, *([] if barred else [YOLO])]


def route(start: str | None, goal: str) -> list[str] | None:
    """The cycle leaves out plan mode during a turn, but the turn may end at any moment."""
    if start == goal:
        return []
    if start is None or goal == PLAN.name:
        return None
    between = {
        (AUTO_EDIT.name, DEFAULT.name): [PLAN.name],
        (PLAN.name, AUTO_EDIT.name): [DEFAULT.name],
    }
    return between.get((start, goal), [])


class Switcher:
    def __init__(self, terminal: Terminal, keymap: Keymap, console: Console) -> None:
        self._terminal, self._keymap, self._console = terminal, keymap, console

    def switch(self, goal: str, seen: Observation) -> None:
        if (start := status.mode(seen)) is None:
            raise LlmError(f"its mode is not on show; change it in {self._terminal.ways_in}")
        try:
            self._walk(goal, seen)
        except LlmError:
            with suppress(LlmError):  # it must not be left in a mode that was only on the way
                self._walk(start, self._console.look())
            raise

    def _walk(self, goal: str, seen: Observation) -> None:
        passed: list[str | None] = []
        while (now := status.mode(seen)) != goal:
            if goal == PLAN.name and seen.state is not State.READY:
                raise LlmError("Gemini CLI enters plan mode only between turns")
            if now is None or now in passed:
                raise LlmError(f"Gemini CLI does not offer {goal} mode now")
            passed.append(now)
            toggles = goal == YOLO.name or (now == YOLO.name and goal != AUTO_EDIT.name)
            self._terminal.press(self._keymap.yolo() if toggles else self._keymap.cycle())
            seen = self._changed_from(now)

    def _changed_from(self, mode: str) -> Observation:
        return self._console.until_seen(lambda seen: status.mode(seen) not in (mode, None))
