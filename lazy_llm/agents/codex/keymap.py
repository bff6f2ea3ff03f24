"""The keys of `tui.keymap`."""

from __future__ import annotations

from lazy_llm.agents.codex.settings import Settings
from lazy_llm.api import LlmError, keys

DEFAULTS = {
    "composer.submit": "enter",
    "chat.interrupt_turn": "esc",
    "global.leader": "ctrl-x",
    "list.accept": "enter",
    "list.cancel": "esc",
    "vim_normal.enter_insert": "i",
    "vim_normal.append_after_cursor": "a",
    "vim_normal.enter_replace_mode": "shift-r",
}
FALLBACKS = {"composer.submit": "global.submit"}
NAMES = {"spacebar": "space", "pgup": "pageup", "pgdn": "pagedown", "minus": "-"}


def _stroke(spec: str) -> bytes:
    spec = spec.lower().replace("page-", "page")
    modifiers, dash, name = spec.rpartition("-")
    return keys.encode(modifiers + dash + NAMES.get(name, name))


class Keymap:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def _configured(self, action: str) -> list[str] | None:
        """An empty list unbinds the action."""
        value = self._settings.tui("keymap", *action.split("."))
        if value is None:
            return self._configured(FALLBACKS[action]) if action in FALLBACKS else None
        return [str(spec) for spec in value] if isinstance(value, list) else [str(value)]

    def _chord(self, spec: str) -> bytes:
        first, *rest = spec.split() or [""]
        lead = self.key("global.leader") if rest and first.lower() == "leader" else _stroke(first)
        return lead + b"".join(map(_stroke, rest))

    def key(self, action: str) -> bytes:
        """Raises LlmError where the settings leave none."""
        specs = self._configured(action)
        found = list(keys.sendable([DEFAULTS[action]] if specs is None else specs, self._chord))
        if not found:
            raise LlmError(f"its setting tui.keymap.{action} has no key that can be pressed")
        return min(found, key=keys.is_extended)

    def uses(self, key: bytes, context: str) -> set[str]:
        """The actions of this context that the user has put on the key."""
        actions = self._settings.tui("keymap", context)
        return {
            action
            for action in (actions if isinstance(actions, dict) else ())
            if key in keys.sendable(self._configured(f"{context}.{action}") or [], self._chord)
        }
