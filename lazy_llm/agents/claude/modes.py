"""Claude Code's permission modes. One key goes round them, and only plan mode has a command."""

from __future__ import annotations

import re

from lazy_llm.agents.claude import display
from lazy_llm.agents.claude.settings import Settings
from lazy_llm.api import Mode, Screen

# In the order of the key.
CYCLE = (
    Mode("manual", "Asks before edits and commands", 1),
    Mode("accept-edits", "Edits files without asking", 2),
    Mode("plan", "Only reads and plans", 0),
    Mode("bypass", "Never asks", 4),
    Mode("auto", "A classifier decides what to ask about", 3),
)
LABELS = {
    "manual": "manual",
    "accept": "accept-edits",
    "plan": "plan",
    "bypass": "bypass",
    "auto": "auto",
    "don't": "dont-ask",  # only a flag or a setting gives it, and the key leaves it for manual
}
FOOTER = re.compile(rf"\s*(?:-- [A-Z ]+ --\s*)?(?:⏸|⏵⏵) ({'|'.join(LABELS)})\b")
PLAIN = re.compile(rf"(?:-- [A-Z ]+ --\s*)?({'|'.join(LABELS)}) \w+ on\b")
PLAIN_ROWS = 4
BYPASS_FLAGS = ("--dangerously-skip-permissions", "--allow-dangerously-skip-permissions")


def shown(screen: Screen, screen_reader: bool) -> str | None:
    if screen_reader:
        pattern, rows = PLAIN, display.above_plain_box(screen)[-PLAIN_ROWS:]
    else:
        pattern, rows = FOOTER, display.footer(screen)
    # The last, as the user's status line stands above it.
    return next((LABELS[found[1]] for row in reversed(rows) if (found := pattern.match(row))), None)


def offered(settings: Settings, seen: set[str]) -> list[Mode]:
    """One that has been seen is on offer, whatever the settings now say."""
    chosen = (*settings.option("--permission-mode"), settings.value("permissions", "defaultMode"))
    asked = "bypassPermissions" in chosen or any(flag in settings.words for flag in BYPASS_FLAGS)
    no_auto = (settings.value("disableAutoMode"), settings.value("permissions", "disableAutoMode"))
    off = {
        "bypass": not asked
        or settings.value("permissions", "disableBypassPermissionsMode") == "disable",
        "auto": "disable" in no_auto,
    }
    return [mode for mode in CYCLE if mode.name in seen or not off.get(mode.name)]


def passed(start: str | None, goal: str, modes: list[Mode]) -> list[str]:
    """The modes that the key goes through. From an unknown one, it may be any."""
    names = [mode.name for mode in modes]
    if start == goal:
        return []
    if start is None or goal not in names:
        return [name for name in names if name != goal]
    after = names.index(start) + 1 if start in names else 0
    ahead = names[after:] + names[:after]
    return ahead[: ahead.index(goal)]
