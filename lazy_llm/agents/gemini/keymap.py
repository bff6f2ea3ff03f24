"""Gemini CLI's keys. It reads `keybindings.json` once, as it starts, and only the user's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lazy_llm.api import LlmError, files, formats, keys

DEFAULTS = {
    "app.cycleApprovalMode": ("shift+tab",),
    "app.toggleYolo": ("ctrl+y",),
    "basic.confirm": ("enter",),
    "basic.cancel": ("escape", "ctrl+["),
    "edit.deleteLeft": ("backspace",),
    "edit.deleteLeftAll": ("ctrl+u",),
    "input.submit": ("enter",),
    "input.newline": ("ctrl+enter", "cmd+enter", "alt+enter", "shift+enter", "ctrl+j"),
    "nav.dialog.up": ("up",),
    "nav.dialog.down": ("down",),
}
BEFORE_CONFIRM = ("nav.dialog.up", "nav.dialog.down", "basic.cancel")
# A turn stops at any key named Escape, and that cannot be rebound. Only a bare one is also taken by
# Vim mode and by menus, and clears the draft when pressed twice.
INTERRUPTS = ("ctrl+escape", "ctrl+shift+escape", "cmd+escape")
MODIFIER = re.compile(r"(ctrl|shift|alt|option|opt|cmd|meta)\+", re.IGNORECASE)
SYNONYMS = {"option": "alt", "opt": "alt", "meta": "cmd"}
TYPED = re.compile(r"(shift\+)?(.|space)")


def _spelling(key: str) -> str:
    """One for each key."""
    name, modifiers = key.strip(), set()
    while found := MODIFIER.match(name):
        name, word = name[found.end() :], found[1].lower()
        modifiers.add(SYNONYMS.get(word, word))
    if len(name) == 1 and name.isupper():
        modifiers.add("shift")
    return "+".join([*sorted(modifiers), name.lower()])


def _encode(key: str) -> bytes:
    """Alt with a letter, sent as Esc and the letter, is typed into the box."""
    if re.fullmatch(r"alt\+[a-z]", key):
        return b"\x1b[%d;3u" % ord(key[-1])
    return keys.unmistakable(key)


def _changes(entries: Any) -> list[tuple[str, str]]:
    """Each command and key. One malformed entry makes Gemini CLI ignore the whole file."""
    changes = []
    for entry in entries if isinstance(entries, list) else ():
        if not isinstance(entry, dict) or not isinstance(more := entry.get("keys", []), list):
            return []
        command, named = (
            entry.get("command", 0),
            [*([entry["key"]] if "key" in entry else []), *more],
        )
        if not named or not all(isinstance(word, str) for word in (command, *named)):
            return []
        changes += [(command, _spelling(key)) for key in reversed(named)]
    return changes


class Keymap:
    def __init__(self, user: Path) -> None:
        self.path = user / ".gemini" / "keybindings.json"
        self._bound = {command: list(bound) for command, bound in DEFAULTS.items()}
        entries = None
        with suppress(LlmError):  # it too keeps its defaults, and says why
            entries = formats.load(self.path, formats.jsonc)
        for command, key in _changes(entries):
            name = command.removeprefix("-")
            others = [other for other in self._bound.get(name, ()) if other != key]
            self._bound[name] = others if command.startswith("-") else [key, *others]

    def changed_since(self, moment: float) -> bool:
        return files.modified(self.path) > moment

    def _usable(self, command: str, rivals: tuple[str, ...]) -> Iterator[bytes]:
        """Its default first. A key that types a character could land in a text field."""
        taken = {key for rival in rivals for key in self._bound[rival]}
        bound = sorted(self._bound[command], key=lambda key: key not in DEFAULTS[command])
        free = (key for key in bound if key not in taken and not TYPED.fullmatch(key))
        return keys.sendable(free, _encode)

    def _key(self, command: str, *rivals: str, never: tuple[bytes, ...] = ()) -> bytes:
        """`rivals` are the commands that get a key before this one does."""
        if key := next((key for key in self._usable(command, rivals) if key not in never), None):
            return key
        clash = (
            f", as {' or '.join(rivals)} takes a key first"
            if rivals and self._bound[command]
            else ""
        )
        raise LlmError(f"{self.path} leaves {command} no key that can be sent{clash}")

    def submit(self) -> bytes:
        return self._key("input.submit", "input.newline")

    def interrupt(self) -> bytes:
        taken = {key for bound in self._bound.values() for key in bound}
        return keys.encode(next((key for key in INTERRUPTS if key not in taken), "escape"))

    def cycle(self) -> bytes:
        return self._key("app.cycleApprovalMode", "app.toggleYolo", "input.submit", "input.newline")

    def yolo(self) -> bytes:
        return self._key("app.toggleYolo", "input.submit", "input.newline")

    def erase(self, count: int) -> bytes:
        """Keys that delete a line of this many characters, from its end."""
        with suppress(LlmError):
            return self._key("edit.deleteLeftAll", "input.submit", "input.newline")
        return self._key("edit.deleteLeft") * count

    # In a list, Enter and Ctrl-J take the entry that has the focus, whatever is bound.

    def up(self) -> bytes:
        return self._key("nav.dialog.up", "basic.cancel")

    def down(self) -> bytes:
        return self._key("nav.dialog.down", "nav.dialog.up", "basic.cancel")

    def cancel(self) -> bytes:
        return self._key("basic.cancel", "basic.confirm", never=(keys.ENTER, b"\n"))

    def confirm(self) -> bytes:
        return self._key("basic.confirm", *BEFORE_CONFIRM)

    def choose(self) -> bytes:
        enter_is_taken = any("enter" in self._bound[command] for command in BEFORE_CONFIRM)
        return self.confirm() if enter_is_taken else keys.ENTER
