"""Claude Code's screen: an input box between two rules, or a dialog in its place."""

from __future__ import annotations

import re

from lazy_llm.agents.base import Sight
from lazy_llm.delivery.events import State
from lazy_llm.terminals.base import Screen

RULE = re.compile(r"─{8,}( .* ─+)?\s*")  # the top one may carry the session's name
PLACEHOLDER = re.compile(r'Try ".*|Press up to edit queued messages')
DIALOG = re.compile(r"esc to (cancel|close|exit|go back|clear)|enter to (confirm|select|continue)", re.IGNORECASE)
SUSPENDED = re.compile(r"Claude Code (is|has been) suspended")
SHELL_MODE = "!"


def _box(screen: Screen) -> range | None:
    rules = [at for at, line in enumerate(screen.lines) if RULE.fullmatch(line)]
    if len(rules) < 2:
        return None
    first = screen.lines[rules[-2] + 1]
    # The no-break space tells the box from a dialog's "❯ 1. Yes".
    is_box = first[:1] in ("❯", SHELL_MODE) and first[1:2] == "\u00a0"
    return range(rules[-2] + 1, rules[-1]) if is_box else None


def read(screen: Screen) -> Sight:
    box = _box(screen)
    if box is None:
        words = " ".join(screen.text.split())
        if not DIALOG.search(words[-300:]):
            return Sight(None)
        trust = re.search(r"[Tt]rust this folder", words)
        return Sight(State.WAITING, "it asks whether to trust this folder" if trust else "it shows a dialog")
    draft = "\n".join(screen.typed[at][2:].rstrip() for at in box)
    if screen.lines[box.start].startswith(SHELL_MODE):
        return Sight(State.WAITING, "its input box is in shell mode")
    if screen.cursor is None and PLACEHOLDER.fullmatch(draft):
        draft = ""
    busy = "esc to interrupt" in " ".join(screen.lines[box.stop :])
    return Sight(State.BUSY if busy else State.READY, draft=draft.strip())
