"""OpenCode's modes are its primary agents: Build, Plan and the user's own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.opencode import config, display
from lazy_llm.agents.opencode.database import Database
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.api import (
    LlmError,
    Look,
    Mode,
    NotUnderstood,
    Screen,
    Terminal,
    commands,
    dig,
    formats,
)

BUILT_IN = {
    "build": {"description": "Edits files and runs commands, as your permissions allow"},
    "plan": {"description": "Plans, and edits no files", "permission": {"edit": "deny"}},
    "general": {"mode": "subagent"},
    "explore": {"mode": "subagent"},
    "compaction": {"hidden": True},
    "summary": {"hidden": True},
    "title": {"hidden": True},
}
READS, EDITS, NEVER_ASKS = range(3)
FOLDERS = ("agents", "agent", "modes", "mode")
USED = "SELECT DISTINCT agent FROM session WHERE parent_id IS NULL AND agent IS NOT NULL"
AUTO = "auto"  # follows the agent's name while OpenCode approves every request


def word(name: str) -> str:
    return "-".join(name.lower().split())


def _in_files(folder: Path) -> Iterator[tuple[str, object]]:
    for path in commands.files(folder, ".md"):
        fields = None
        if head := commands.FRONT_MATTER.match(commands.read(path)):
            with suppress(ValueError, RecursionError):
                fields = formats.yaml(head[1])
        yield path.relative_to(folder).with_suffix("").as_posix(), fields


def _rank(layers: list[object]) -> int:
    def rule(tool: str) -> object:
        whole = formats.first(layers, "permission")
        if isinstance(whole, str):
            return whole
        return formats.first(layers, "permission", tool) or dig(whole, "*")

    if rule("edit") == "deny" or formats.first(layers, "tools", "edit") is False:
        return READS
    return NEVER_ASKS if rule("edit") == rule("bash") == "allow" else EDITS


def configured(project: Path, env: Mapping[str, str]) -> dict[str, Mode]:
    found: list[tuple[str, object]] = []
    for folder, _ in config.own_folders(project, env):
        found += (one for name in FOLDERS for one in _in_files(folder / name))
    found += config.entries("agent", project, env) + config.entries("mode", project, env)
    found += BUILT_IN.items()
    modes = {}
    for key in dict.fromkeys(["build", "plan", *sorted(key for key, _ in found)]):
        layers = [fields for other, fields in found if other == key]
        off = formats.first(layers, "disable") or formats.first(layers, "hidden")
        if not off and formats.first(layers, "mode") != "subagent":
            name = word(str(formats.first(layers, "name") or key))
            description = formats.first(layers, "description") or "An agent of your own"
            modes[name] = Mode(name, " ".join(str(description).split()), _rank(layers))
    return modes


def unlisted(name: str) -> Mode:
    return Mode(name, "An agent from a plugin", EDITS)


def find(project: Path, env: Mapping[str, str], database: Database) -> dict[str, Mode]:
    """No file lists the agents of a plugin, so those are known once they have been used."""
    modes = configured(project, env)
    if config.has_plugins(project, env):
        with suppress(NotUnderstood):
            for name in (word(name) for (name,) in database.rows(USED) if name not in BUILT_IN):
                modes.setdefault(name, unlisted(name))
    return modes


def shown(view: View, known: Mapping[str, Mode]) -> str | None:
    """The one that the box names. That need not be known: a plugin can add agents."""
    if view.kind is not Kind.BOX or "·" not in view.names[0]:
        return None
    edge = view.names[0].index("·")
    first, *rest = (word(row[:edge]) for row in view.names)
    if not any(rest):
        return first if first in known else first.removesuffix(f"-{AUTO}") or None
    # Its name and AUTO wrap side by side, at any letter, so only the letters can be compared.
    letters = _letters(first + "".join(rest))
    fitting = (name for name in known if letters in (_letters(name), _letters(name + AUTO)))
    return next(fitting, None)


def _letters(name: str) -> list[str]:
    return sorted(name.replace("-", ""))


def cycle_to(
    mode: str, terminal: Terminal, look: Look, key: bytes, named: Callable[[View], str | None]
) -> None:
    """Not by its picker, whose search is fuzzy. With no such agent, it ends where it began."""
    passed: list[tuple[str, ...]] = []

    def has_moved(screen: Screen) -> bool:
        view = display.read(screen)
        return view.kind is Kind.BOX and [view.names] != passed[-1:]

    while named(view := display.read(look(has_moved))) != mode:
        if view.names in passed:
            raise LlmError(f"this OpenCode has no agent {mode}; it reads its agents as it starts")
        if view.menu:
            raise LlmError("its completion menu is open, and would take the key")
        passed.append(view.names)
        terminal.press(key)
