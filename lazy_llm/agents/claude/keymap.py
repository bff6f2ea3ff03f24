"""The keys that Claude Code's keybindings.json gives its actions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.claude import settings
from lazy_llm.api import LlmError, dig, keys

Chord = tuple[bytes, ...]
Bindings = dict[Chord, object]

CTRL_C = b"\x03"  # it cannot be rebound. It stops a turn; with none, it empties the box
CHAT = {"enter": "chat:submit", "ctrl+x enter": "chat:queueSubmit", "escape": "chat:cancel"}
CYCLE = {"shift+tab": "chat:cycleMode"}
DIALOG = {"escape": "cancel"}
DECLINES = ("cancel", "confirm:no", "select:cancel")
RESERVED = {"ctrl+c", "ctrl+d", "ctrl+m"}


def _chord(name: str) -> Chord:
    return tuple(keys.encode(key.lower()) for key in name.split())


def _sendable(chord: Chord) -> tuple[bool, bool]:
    """Sorts first those that need neither a newer keyboard protocol nor a second key."""
    return any(map(keys.is_extended, chord)), len(chord) > 1


class Keymap:
    def __init__(self, config: Path) -> None:
        self.path = config / "keybindings.json"

    def _own(self, contexts: tuple[str, ...]) -> Iterator[tuple[str, object]]:
        blocks = settings.read(self.path).get("bindings")
        for block in blocks if isinstance(blocks, list) else ():
            table = dig(block, "bindings")
            if dig(block, "context") in (*contexts, "Global") and isinstance(table, dict):
                yield from (pair for pair in table.items() if pair[0].lower() not in RESERVED)

    def _bindings(self, defaults: dict[str, str], *contexts: str) -> Bindings:
        """A later binding of a key wins, and a key that begins a chord does nothing by itself."""
        found: Bindings = {}
        for name, action in (*defaults.items(), *self._own(contexts)):
            with suppress(keys.UnknownKey):
                found[_chord(name)] = action
        begun = {chord[:1] for chord, action in found.items() if action and len(chord) > 1}
        return {chord: action for chord, action in found.items() if chord and chord not in begun}

    @staticmethod
    def _keys(bindings: Bindings, *actions: str) -> list[bytes]:
        chords = [chord for action in actions for chord in bindings if bindings[chord] == action]
        return [b"".join(chord) for chord in sorted(chords, key=_sendable)]

    def submit(self) -> bytes:
        bindings = self._bindings(CHAT, "Chat")
        if bindings.get((keys.ENTER,), "a chord") is None:
            return keys.ENTER  # with no action, the box itself takes it
        if found := self._keys(bindings, "chat:submit") or self._keys(bindings, "chat:queueSubmit"):
            return found[0]
        raise LlmError(f"{self.path} leaves no key for chat:submit")

    def interrupt(self, vim_mode: bool) -> bytes:
        """In Vim mode an Esc may only leave Insert mode."""
        found = self._keys(self._bindings(CHAT, "Chat"), "chat:cancel")
        return next((key for key in found if not (vim_mode and key == keys.ESCAPE)), CTRL_C)

    def cycle(self) -> bytes:
        if found := self._keys(self._bindings(CYCLE, "Chat"), "chat:cycleMode"):
            return found[0]
        raise LlmError(f"{self.path} leaves no key for chat:cycleMode")

    def decline(self) -> bytes:
        """The key that closes a dialog, choosing nothing."""
        if found := self._keys(self._bindings(DIALOG, "Confirmation", "Select"), *DECLINES):
            return found[0]
        problem = f"{self.path} leaves no key to close a dialog"
        raise LlmError(f"{problem}, so answer in Claude Code itself (:Llm peek)")

    def first_option(self) -> bytes:
        if self._bindings({}, "Confirmation", "Select").get((b"1",)):
            raise LlmError(
                f"{self.path} rebinds the key 1, so answer in Claude Code itself (:Llm peek)"
            )
        return b"1"
