"""Interrupting OpenCode. Its key works only in the input box, and only when pressed twice."""

from __future__ import annotations

from lazy_llm.agents.opencode import display
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.keymap import ESCAPE, Keymap, unmerged
from lazy_llm.api import LlmError, Look, Screen, Terminal, keys

DIALOGS = (Kind.PERMISSION, Kind.REASON, Kind.QUESTION, Kind.OVERLAY, Kind.DIFFS)
MOST_DIALOGS = 8  # that one interrupt dismisses


def _other_than(old: View, look: Look) -> View:
    def differs(screen: Screen) -> bool:
        view = display.read(screen)
        return view.kind is not Kind.UNKNOWN and (view.kind, view.panel) != (old.kind, old.panel)

    return display.read(look(differs))


def stop(terminal: Terminal, look: Look, keymap: Keymap, key: bytes) -> None:
    view, key = _other_than(View(Kind.UNKNOWN), look), unmerged(key)
    for _ in range(MOST_DIALOGS):
        if view.kind not in DIALOGS:
            break
        terminal.press(keys.ENTER if view.kind is Kind.REASON else ESCAPE)
        view = _other_than(view, look)
    # The same key may quit an idle OpenCode, and in the menu Esc erases the command's name.
    if not view.busy or view.menu:
        return
    if view.draft and key in keymap.keys("input_clear"):
        raise LlmError("its interrupt key would also erase the draft in its input box")
    terminal.press(key * (3 if view.kind is Kind.SHELL else 2))  # the first leaves shell mode
