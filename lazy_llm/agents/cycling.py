"""Modes that one key steps through."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lazy_llm.agents.contract import Console
from lazy_llm.agents.observation import Observation
from lazy_llm.delivery.state import State
from lazy_llm.errors import LlmError
from lazy_llm.terminals.base import Terminal

SHIFT_TAB = b"\x1b[Z"
Shown = Callable[[Observation], str | None]  # the mode on the screen


def between(cycle: Sequence[str], start: str | None, goal: str) -> list[str] | None:
    """For `Modes.route`: those that lie on the way. None where that is not known."""
    if start not in cycle or goal not in cycle:
        return None
    at = cycle.index(start)
    ahead = [*cycle[at:], *cycle[:at]]
    return ahead[1 : ahead.index(goal)]


def press(terminal: Terminal, console: Console, shown: Shown, key: bytes) -> Observation:
    """One step. At a dialog the same key may say yes, so the box must be on show just before."""
    seen = console.look()
    if seen.state not in (State.READY, State.BUSY) or (before := shown(seen)) is None:
        raise LlmError(f"its mode was not set, as {seen.hold or 'its screen does not show it'}")
    terminal.press(key)
    seen = console.until_seen(
        lambda now: now.state is State.WAITING or shown(now) not in (None, before)
    )
    if shown(seen) is None:
        raise LlmError(f"its mode may not be set, as {seen.hold}")
    return seen


def walk(
    terminal: Terminal, console: Console, shown: Shown, goal: str, key: bytes = SHIFT_TAB
) -> None:
    """For `Modes.set_mode`. If the goal is not in the cycle, it ends where it began."""
    mode, passed = shown(console.look()), list[str | None]()
    while mode != goal:
        if mode in passed:
            raise LlmError(f"its key did not lead to {goal} mode, and it is in {mode} mode")
        passed.append(mode)
        mode = shown(press(terminal, console, shown, key))
