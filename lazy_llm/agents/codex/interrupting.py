"""Stopping a turn from the input box, where Esc first closes a popup and ends Vim's Insert mode."""

from __future__ import annotations

from collections.abc import Callable

from lazy_llm.agents.codex import display
from lazy_llm.agents.codex.keymap import Keymap
from lazy_llm.api import Look, Screen, Terminal, keys

TYPING = ("INSERT", "REPLACE")


def from_box(
    key: bytes, terminal: Terminal, keymap: Keymap, look: Look, idle: Callable[[Screen], bool]
) -> None:
    """Each key waits for the effect of the last: two that arrive together read as one with Alt."""
    screen = terminal.screen()
    if display.has_popup(screen):
        terminal.press(keys.ESCAPE)
        screen = look(lambda screen: not display.has_popup(screen))
    mode = display.vim_mode(screen)
    if key != keys.ESCAPE or mode not in TYPING:
        if not idle(screen):
            terminal.press(key)
        return

    terminal.press(keys.ESCAPE)
    normal = look(lambda screen: display.vim_mode(screen) not in TYPING)
    try:
        if not idle(normal):  # else Esc would begin a rewind
            terminal.press(keys.ESCAPE)
            look(idle)
    finally:
        if display.vim_mode(terminal.screen()) == "NORMAL":
            terminal.press(keymap.key(f"vim_normal.{_way_back(mode, screen)}"))
            look(lambda screen: display.vim_mode(screen) != "NORMAL")


def _way_back(mode: str | None, before: Screen) -> str:
    """Esc has moved the cursor left, unless it stood at the start of a line."""
    if mode == "REPLACE":
        return "enter_replace_mode"
    at_start = before.cursor is not None and before.cursor[1] <= display.MARGIN
    return "enter_insert" if at_start else "append_after_cursor"
