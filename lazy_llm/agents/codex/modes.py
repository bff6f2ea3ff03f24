"""Plan mode and the choices of /permissions, as one list. Plan mode hides the choice under it."""

from __future__ import annotations

import re
from collections.abc import Callable

from lazy_llm.agents.codex import display, sidebar
from lazy_llm.agents.codex.keymap import Keymap
from lazy_llm.agents.codex.settings import Settings
from lazy_llm.api import Console, LlmError, Mode, Observation, Record, Screen, State, Terminal, dig

PLAN, READ_ONLY, DEFAULT, AUTO, FULL = "plan", "read-only", "default", "auto", "full-access"
MODES = (
    Mode(PLAN, "Plan mode: it only plans", 0),
    Mode(READ_ONLY, "Read Only: it asks before any edit", 1),
    Mode(DEFAULT, "Ask for approval: it edits and runs commands within the workspace", 2),
    Mode(AUTO, "Approve for me: it asks only about what seems unsafe", 3),
    Mode(FULL, "Full Access: any file and the network, with no sandbox and no approval", 4),
)
LABELS = {
    READ_ONLY: "Read Only",
    DEFAULT: "Ask for approval",
    AUTO: "Approve for me",
    FULL: "Full Access",
}
COMMAND, MENU = "/permissions", "Update Model Permissions"
CONFIRMATION = "› 1. Yes, continue anyway"
CHOSEN = re.compile(r"^• Permission selection requested:\s+(\S.*(?:\n\w.*)?)", re.MULTILINE)
SHIFT_TAB = b"\x1b[Z"  # it cannot be rebound


def _named(sandbox: object, reviewer: object) -> str:
    if sandbox in ("danger-full-access", "read-only"):
        return READ_ONLY if sandbox == "read-only" else FULL
    return DEFAULT if reviewer in (None, "user") else AUTO


def recorded(settings: Record) -> str:
    """The permissions in a thread's settings. A profile of the user's own is its nearest kin."""
    files = dig(settings, "permission_profile", "file_system") or {}
    if files.get("type") != "restricted":
        return FULL
    writes = any(entry["access"] == "write" for entry in files["entries"])
    return _named(None if writes else "read-only", settings.get("approvals_reviewer"))


def configured(settings: Settings) -> str | None:
    """The permissions that it starts with. None for a profile of the user's own."""
    profile = str(settings.value("default_permissions") or ":")
    if not (sandbox := settings.value("sandbox_mode")) and not profile.startswith(":"):
        return None
    return _named(sandbox or profile[1:], settings.value("approvals_reviewer"))


def announced(screen: Screen) -> str | None:
    """The permissions that it last said were chosen."""
    said = [" ".join(one.split()) for one in CHOSEN.findall(sidebar.without(screen).text)]
    return next((mode for mode, label in LABELS.items() if said[-1:] == [label]), None)


def shows_plan(screen: Screen) -> bool:
    return "Plan mode" in display.footer(screen).rpartition("\n")[2]


def _menu(screen: Screen) -> str:
    _, title, rest = sidebar.without(screen).text.rpartition(MENU)
    return rest if title and display.is_dialog(screen) else ""


def _is_loaded(screen: Screen) -> bool:
    """It first shows a menu with no choices."""
    return bool(re.search(r"^› \d\. ", _menu(screen), re.MULTILINE))


def _warns(seen: Observation) -> bool:
    return seen.state is not State.READY and CONFIRMATION in seen.screen.text


def _digit(number: str, keymap: Keymap) -> bytes:
    if keymap.uses(number.encode(), "list"):
        raise LlmError(f"its key {number} is rebound; choose the mode in Codex with {COMMAND}")
    return number.encode()


def choose(
    mode: str,
    terminal: Terminal,
    console: Console,
    keymap: Keymap,
    done: Callable[[Observation], bool],
) -> None:
    """In the menu that is opening. The command takes a profile's name, but AUTO has none."""
    menu = _menu(console.until(_is_loaded))
    row = re.search(rf"^[› ] (\d)\. {LABELS[mode]}(?! \(disabled)", menu, re.MULTILINE)
    try:
        if not row:
            raise LlmError(f"its {COMMAND} does not offer {LABELS[mode]}")
        terminal.press(_digit(row[1], keymap))
    except LlmError:
        terminal.press(keymap.key("list.cancel"))
        console.until(display.has_box)
        raise
    if mode == FULL:  # a setting hides its warning
        seen = console.until_seen(lambda seen: done(seen) or _warns(seen))
        if not done(seen):
            terminal.press(_digit("1", keymap))
    console.until_seen(done)
