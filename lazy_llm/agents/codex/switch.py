"""Changing the mode of an idle Codex."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from lazy_llm.agents.codex import display, sidebar
from lazy_llm.agents.codex.keymap import Keymap
from lazy_llm.agents.codex.modes import FULL, LABELS, PLAN
from lazy_llm.api import Console, LlmError, Observation, Screen, State, Terminal, Why, cycling

COMMAND, MENU = "/permissions", "Update Model Permissions"
HIGHLIGHT = re.compile(r"^› \d\. ", re.MULTILINE)
CONFIRMATION = "› 1. Yes, continue anyway"


def _menu(screen: Screen) -> str:
    """Empty while it loads its choices."""
    _, title, rest = sidebar.without(screen).text.rpartition(MENU)
    is_open = title and display.read(screen).why is Why.DIALOG
    return rest if is_open and HIGHLIGHT.search(rest) else ""


def _warns(seen: Observation) -> bool:
    return seen.state is not State.READY and CONFIRMATION in seen.screen.text


@dataclass
class Switch:
    terminal: Terminal
    console: Console
    keymap: Keymap
    submit: Callable[[], None]
    state: Callable[[Observation], tuple[str | None, str | None]]  # its mode, and its permissions

    def to(self, mode: str, seen: Observation) -> None:
        """The permissions go first, so that leaving Plan mode passes through no others."""
        start, permissions = self.state(seen)
        if mode not in (PLAN, permissions):
            if seen.draft:
                raise LlmError(f"this takes {COMMAND}, but {Why.DRAFT.value}")
            self._permit(mode)
        if (start == PLAN) == (mode == PLAN):
            return
        if mode == PLAN and not seen.draft:  # as it starts, it drops the key but keeps the command
            self._run("/plan")
        elif display.has_popup(seen.screen):
            raise LlmError("a list of completions is open for the draft in its input box")
        else:
            self.terminal.press(cycling.SHIFT_TAB)  # it cannot be rebound
        self.console.until_seen(lambda seen: self.state(seen)[0] == mode)

    def _run(self, command: str) -> None:
        self.terminal.paste(command + " ")
        self.console.until_seen(lambda seen: seen.draft == command)
        self.submit()

    def _pick(self, number: str) -> None:
        if self.keymap.uses(number.encode(), "list"):
            self._give_up(f"its key {number} is rebound; choose the mode in Codex with {COMMAND}")
        self.terminal.press(number.encode())

    def _give_up(self, why: str) -> NoReturn:
        self.terminal.press(self.keymap.key("list.cancel"))
        raise LlmError(why)

    def _permit(self, mode: str) -> None:
        """By the menu. The command takes a profile's name, but one of the choices has none."""

        def done(seen: Observation) -> bool:
            return seen.state is State.READY and self.state(seen)[1] == mode

        self._run(COMMAND)
        menu = _menu(self.console.until(lambda screen: bool(_menu(screen))))
        if not (row := re.search(rf"^[› ] (\d)\. {LABELS[mode]}(?! \(disabled)", menu, re.M)):
            self._give_up(f"its {COMMAND} does not offer {LABELS[mode]}")
        self._pick(row[1])
        # A setting hides the warning.
        if mode == FULL and _warns(self.console.until_seen(lambda s: done(s) or _warns(s))):
            self._pick("1")
        self.console.until_seen(done)
