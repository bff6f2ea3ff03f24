"""A mode is two of its settings: how it goes about a task, and whether it asks."""

from __future__ import annotations

import re
from collections.abc import Mapping

from lazy_llm.agents.copilot import display, sessions
from lazy_llm.api import Console, LlmError, Mode, Observation, Terminal, cycling, formats

MODES = (
    Mode("plan", "It plans before it changes anything", 0),
    Mode("interactive", "It asks before edits and commands", 1),
    Mode("allow-all", "It asks for no permission", 2),
    Mode("autopilot", "It asks for no permission, and goes on until the task is done", 3),
)
SHOWN = re.compile(r"(Interactive|Plan|Autopilot)(?: \(limited\))? · (Man|All|Ass)")
INTERACTIVE = {"Man": "interactive", "All": "allow-all", "Ass": "assisted"}


def _settings(seen: Observation) -> tuple[str | None, str]:
    found = SHOWN.search(display.footer(seen.screen))
    return (found[1].lower(), found[2]) if found else (None, "")


def shown(seen: Observation) -> str | None:
    manner, policy = _settings(seen)
    return INTERACTIVE[policy] if manner == "interactive" else manner


def in_vim(seen: Observation, mode: str) -> bool:
    return f"-- {mode} --" in display.footer(seen.screen)


def hides_vim(seen: Observation, env: Mapping[str, str]) -> bool:
    """At work in a narrow pane, its footer has no room for the Vim mode."""
    settings = formats.table(sessions.folder(env) / "settings.json", formats.jsonc)
    return settings.get("editorMode") == "vim" and not in_vim(seen, "NORMAL")


def to_insert(seen: Observation) -> bytes:
    """Vim's Normal mode drops a paste."""
    return b"i" if in_vim(seen, "NORMAL") else b""


def switch(terminal: Terminal, console: Console, goal: str, submit: bytes) -> None:
    """Autopilot that must ask would stop the next prompt at a dialog, so it is allowed all."""
    seen, free = console.look(), goal in ("allow-all", "autopilot")
    policy, command = ("All", "/allow-all on") if free else ("Man", "/allow-all off")
    if _settings(seen)[1] not in (policy, ""):
        if seen.draft:
            raise LlmError(f"{goal} mode needs its input box; submit or clear the draft")
        terminal.press(to_insert(seen))
        terminal.paste(command + " ")
        console.until_seen(lambda now: now.draft == command)
        terminal.press(submit)
        console.until_seen(lambda now: _settings(now)[1] == policy)
    manner = "interactive" if goal == "allow-all" else goal
    cycling.walk(terminal, console, lambda now: _settings(now)[0], manner)
