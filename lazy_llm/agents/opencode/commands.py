"""OpenCode's commands."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents import commands
from lazy_llm.agents.base import home

# Actions of the screen. They run only from the completion menu, and take no arguments.
ACTIONS = {
    "/agents": "Switch agent",
    "/connect": "Connect a provider",
    "/debug": "Show debugging information",
    "/diff": "Open the diff viewer",
    "/editor": "Write the prompt in an editor",
    "/exit": "Quit",
    "/help": "Show help",
    "/mcps": "Turn MCP servers on and off",
    "/models": "Choose the model",
    "/move": "Move to another project folder",
    "/new": "Start a new conversation",
    "/sessions": "Go back to an earlier conversation",
    "/skills": "List skills",
    "/status": "Show the status",
    "/themes": "Choose the theme",
}
SESSION_ACTIONS = {
    "/compact": "Summarise the conversation to free context",
    "/copy": "Copy the transcript",
    "/export": "Export the transcript",
    "/fork": "Fork the conversation",
    "/redo": "Restore what was undone",
    "/rename": "Name this conversation",
    "/thinking": "Show or hide thinking",
    "/timeline": "Jump to a message",
    "/timestamps": "Show or hide times",
    "/undo": "Take back the last prompt and its changes",
}
ALIASES = {
    "/clear": "/new",
    "/continue": "/sessions",
    "/quit": "/exit",
    "/resume": "/sessions",
    "/summarize": "/compact",
}
PROMPTS = {"/init [focus]": "Write an AGENTS.md for this project", "/review [commit|branch|pr]": "Review changes"}
JSONC_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
TRAILING_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[}\]])', re.DOTALL)


def _configured(text: str, source: str) -> Iterator[commands.Command]:
    """The `command` table of a config, which is JSON with comments and trailing commas."""
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        for name, entry in json.loads(TRAILING_COMMA.sub(r"\1", JSONC_EXTRAS.sub(r"\1", text)))["command"].items():
            hint = "arguments" if commands.PLACEHOLDER.search(entry["template"]) else None
            description = entry.get("description") or entry["template"].partition("\n")[0]
            yield commands.Command(f"/{name}", str(description), source, hint)


def _in_configs(folder: Path, source: str) -> Iterator[commands.Command]:
    for name in ("opencode.jsonc", "opencode.json"):
        yield from _configured(commands.read(folder / name), source)


def _up_to_root(project: Path) -> list[Path]:
    folders = [project, *project.parents]
    return folders[: next((at + 1 for at, folder in enumerate(folders) if (folder / ".git").exists()), len(folders))]


def find(project: Path, env: Mapping[str, str]) -> list[commands.Command]:
    def off(*names: str) -> bool:
        return any(env.get(f"OPENCODE_DISABLE_{name}", "").lower() in ("1", "true") for name in names)

    parents = [] if off("PROJECT_CONFIG") else _up_to_root(project)
    own = [(Path(folder), "user") for folder in [env.get("OPENCODE_CONFIG_DIR")] if folder]
    own += [(parent / ".opencode", "project") for parent in parents if parent != home(env)]
    own += [(home(env) / ".opencode", "user")]
    own += [(Path(env.get("XDG_CONFIG_HOME") or home(env) / ".config") / "opencode", "user")]
    shared = (
        [] if off("EXTERNAL_SKILLS") else [".agents"] + [".claude"] * (not off("CLAUDE_CODE", "CLAUDE_CODE_SKILLS"))
    )
    bases = [(parent, "project") for parent in _up_to_root(project) if parent != home(env)] + [(home(env), "user")]
    return commands.merge(
        _configured(env.get("OPENCODE_CONFIG_CONTENT", ""), "user"),
        *(commands.markdown_commands(f / name, source, "/") for f, source in own for name in ("commands", "command")),
        *(_in_configs(parent, "project") for parent in parents),
        *(_in_configs(folder, source) for folder, source in own),
        _configured(commands.read(Path(env["OPENCODE_CONFIG"])) if env.get("OPENCODE_CONFIG") else "", "user"),
        commands.built_in(dict(sorted((ACTIONS | SESSION_ACTIONS | PROMPTS).items()))),
        commands.built_in({alias: (ACTIONS | SESSION_ACTIONS)[name] for alias, name in ALIASES.items()}),
        *(commands.skills(folder / name, source, "/") for folder, source in own for name in ("skills", "skill")),
        *(commands.skills(base / name / "skills", source, "/") for base, source in bases for name in shared),
    )
