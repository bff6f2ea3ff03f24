"""The keys that OpenCode's `keybinds` give to its actions."""

from __future__ import annotations

import re

from lazy_llm.agents.opencode.settings import Settings
from lazy_llm.api import LlmError, keys

ESCAPE = b"\x1b[27u"  # a bare escape byte would merge with a key that follows it
# Actions that take a key before the input box can submit with it.
RIVALS = {
    "leader": "ctrl+x",
    "input_newline": "shift+return,ctrl+return,alt+return,ctrl+j",
    "input_clear": "ctrl+c",
    "input_delete": "ctrl+d,delete,shift+delete",
    "app_exit": "ctrl+c,ctrl+d,<leader>q",
    "agent_cycle": "tab",
    "command_list": "ctrl+p",
    "terminal_suspend": "ctrl+z",
}
DEFAULTS = RIVALS | {
    "input_submit": "return",
    "prompt_submit": "none",
    "agent_cycle_reverse": "shift+tab",
    "input_backspace": "backspace",
    "session_interrupt": "escape",
    "diff_close": "escape,q",
    "dialog.select.submit": "return",
    "prompt.autocomplete.select": "return",
    "prompt.autocomplete.complete": "tab",
}
SPARE_SUBMIT = keys.encode("alt+return")  # built into the box, under every keybind
MODIFIERS = ("ctrl", "shift", "meta", "super", "hyper")
ALIASES = {"pgup": "pageup", "pgdown": "pagedown", "linefeed": "\n"}
NAMES = "|".join(
    sorted([*keys.BY_NAME.keys() - {"cr", "bs", "lt"}, *ALIASES], key=len, reverse=True)
)
MODIFIER = "|".join(name for name in [*keys.MODIFIERS, "hyper"] if len(name) > 1)
STROKE = re.compile(rf"<leader>|((?:(?:{MODIFIER})\+)*)({NAMES}|\S)")
LOOKALIKES = "hijm["  # with Ctrl, their traditional bytes are those of other keys


def unmerged(sent: bytes) -> bytes:
    """For keys that are pressed twice, or before others."""
    return re.sub(rb"\x1b(?=\x1b|\Z)", ESCAPE, sent)


def _stroke(modifiers: str, name: str) -> bytes:
    return unmerged(keys.unmistakable(modifiers + ALIASES.get(name, name), LOOKALIKES))


def _spellings(binding: object) -> list[str]:
    """A binding is false, "none", keys between commas, a table, or a list of these."""
    if isinstance(binding, list):
        return [spelling for one in binding for spelling in _spellings(one)]
    if isinstance(binding, dict) and "key" in binding:
        return [] if binding.get("event") == "release" else _spellings(binding["key"])
    if isinstance(binding, dict) and "name" in binding:
        return ["+".join([*filter(binding.get, MODIFIERS), str(binding["name"])])]
    if isinstance(binding, str) and binding != "none":
        return [one.strip() for one in binding.lower().split(",") if one.strip()]
    return []


class Keymap:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def _encode(self, spelling: str) -> bytes:
        sent = b""
        for stroke in STROKE.finditer(spelling):
            sent += self.key("leader") if stroke[2] is None else _stroke(stroke[1], stroke[2])
        return sent

    def keys(self, action: str) -> list[bytes]:
        """Without those that no terminal can send."""
        spellings = _spellings(self._settings.keybinds.get(action, DEFAULTS[action]))
        usable = (one for one in spellings if action != "leader" or "<leader>" not in one)
        return list(keys.sendable(usable, self._encode))

    def key(self, *actions: str) -> bytes:
        """The first key of these actions, any of which will do."""
        found = [key for action in actions for key in self.keys(action)]
        if not found:
            raise LlmError(f"{self.describe(actions[0])} leaves no key that can be pressed")
        return found[0]

    def describe(self, action: str) -> str:
        source = self._settings.sources.get(action)
        return f"OpenCode's keybind {action}" + (f" in {source}" if source else "")

    def rebound(self, *actions: str) -> str | None:
        return next((action for action in actions if action in self._settings.keybinds), None)

    def submit(self) -> bytes:
        taken = {key for action in RIVALS for key in self.keys(action)}
        free = [key for key in self.keys("input_submit") if key not in taken]
        free += self.keys("prompt_submit")
        free += {SPARE_SUBMIT} - taken
        if not free:
            action = self.rebound("input_submit", *RIVALS) or "input_submit"
            raise LlmError(f"{self.describe(action)} leaves no key that submits a prompt")
        return free[0]

    def interrupt(self) -> bytes:
        """If there is a choice, not one that also empties the box or quits."""
        risky = self.keys("input_clear") + self.keys("app_exit")
        safe = [key for key in self.keys("session_interrupt") if key not in risky]
        return safe[0] if safe else self.key("session_interrupt")

    def check_dialog_key(self, key: bytes) -> None:
        """A dialog's keys are fixed, but the leader takes its key first, and app_exit dismisses."""
        for action in ("leader", "app_exit"):
            if key in self.keys(action) and (action, key) != ("app_exit", ESCAPE):
                problem = f"{self.describe(action)} takes a key that its dialog needs"
                raise LlmError(f"{problem}; answer this in OpenCode itself (:Llm peek)")
