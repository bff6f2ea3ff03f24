"""Putting a permission dialog's highlight on "Allow once" without the mouse.

Only a colour shows which button Enter would take, and the arrow keys wrap around. But the dialog is
built anew, with its first button chosen, when OpenCode comes back from another page: its diff
viewer.
"""

from __future__ import annotations

import re

from lazy_llm.agents.opencode import display
from lazy_llm.agents.opencode.display import Kind
from lazy_llm.agents.opencode.keymap import Keymap
from lazy_llm.api import LlmError, Look, Screen, Terminal, TerminalGone

ENTRY = "Open diff viewer"  # in the command palette
# Under a transparent theme, the conversation shows through the palette's spaces.
SHOWN_ENTRY = re.compile(ENTRY.replace(" ", "."))


def _in_viewer(screen: Screen) -> bool:
    return display.read(screen).kind is Kind.DIFFS


def reset(terminal: Terminal, look: Look, keymap: Keymap) -> None:
    try:
        _visit_viewer(terminal, look, keymap)
    except TerminalGone:
        raise
    except LlmError as error:
        raise LlmError(
            f"it takes no click, and without one allowing needs its diff viewer: {error}"
        ) from None


def _visit_viewer(terminal: Terminal, look: Look, keymap: Keymap) -> None:
    palette, choose, close = map(keymap.key, ("command_list", "dialog.select.submit", "diff_close"))
    terminal.press(palette)
    before = look(lambda screen: display.read(screen).kind is Kind.OVERLAY)
    terminal.paste(ENTRY)
    look(lambda screen: screen.text != before.text and len(SHOWN_ENTRY.findall(screen.text)) >= 2)
    terminal.press(choose)
    look(_in_viewer)
    terminal.press(close)
    look(lambda screen: not _in_viewer(screen))
