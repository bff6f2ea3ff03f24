"""OpenCode's commands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.opencode import settings
from lazy_llm.api import commands, folders, formats, home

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
PROMPTS = {
    "/init [focus]": "Write an AGENTS.md for this project",
    "/review [commit|branch|pr]": "Review changes",
}
CONFIGS = ("opencode.jsonc", "opencode.json")


def _configured(config: object, source: str) -> Iterator[commands.Command]:
    table = formats.dig(config, "command")
    for name, entry in table.items() if isinstance(table, dict) else ():
        if isinstance(template := formats.dig(entry, "template"), str):
            hint = "arguments" if commands.PLACEHOLDER.search(template) else None
            description = entry.get("description") or template.partition("\n")[0]
            yield commands.Command(f"/{name}", str(description), source, hint)


def _in_variable(env: Mapping[str, str]) -> Iterator[commands.Command]:
    with suppress(ValueError, RecursionError):  # OpenCode reports that
        yield from _configured(formats.jsonc(env.get("OPENCODE_CONFIG_CONTENT", "")), "user")


def find(project: Path, env: Mapping[str, str]) -> list[commands.Command]:
    def off(*names: str) -> bool:
        return any(settings.is_set(env, f"OPENCODE_DISABLE_{name}") for name in names)

    upward = folders.up_to(project, folders.repository(project))
    parents = [] if off("PROJECT_CONFIG") else upward
    own = [(Path(folder), "user") for folder in [env.get("OPENCODE_CONFIG_DIR")] if folder]
    own += [(parent / ".opencode", "project") for parent in parents if parent != home(env)]
    own += [(home(env) / ".opencode", "user"), (settings.config_folder(env), "user")]
    shared = (
        []
        if off("EXTERNAL_SKILLS")
        else [".agents"] + [".claude"] * (not off("CLAUDE_CODE", "CLAUDE_CODE_SKILLS"))
    )
    bases = [(parent, "project") for parent in upward if parent != home(env)] + [
        (home(env), "user")
    ]
    places = [(parent, "project") for parent in parents] + own
    configs = [(folder / name, source) for folder, source in places for name in CONFIGS]
    configs += [(path, "user") for path in settings.named("OPENCODE_CONFIG", project, env)]
    return commands.merge(
        _in_variable(env),
        *(
            commands.markdown_commands(f / name, source, "/")
            for f, source in own
            for name in ("commands", "command")
        ),
        *(_configured(formats.table(path, formats.jsonc), source) for path, source in configs),
        commands.built_in(dict(sorted((ACTIONS | SESSION_ACTIONS | PROMPTS).items()))),
        commands.built_in(
            {alias: (ACTIONS | SESSION_ACTIONS)[name] for alias, name in ALIASES.items()}
        ),
        *(
            commands.skills(folder / name, source, "/")
            for folder, source in own
            for name in ("skills", "skill")
        ),
        *(
            commands.skills(base / name / "skills", source, "/")
            for base, source in bases
            for name in shared
        ),
    )
