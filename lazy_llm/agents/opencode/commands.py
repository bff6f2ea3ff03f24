"""OpenCode's commands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from lazy_llm.agents.opencode import config, settings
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


def _configured(layer: object, source: str) -> Iterator[commands.Command]:
    table = formats.dig(layer, "command")
    for name, entry in table.items() if isinstance(table, dict) else ():
        if isinstance(template := formats.dig(entry, "template"), str):
            hint = "arguments" if commands.PLACEHOLDER.search(template) else None
            description = entry.get("description") or template.partition("\n")[0]
            yield commands.Command(f"/{name}", str(description), source, hint, template)


def find(project: Path, env: Mapping[str, str]) -> list[commands.Command]:
    def off(*names: str) -> bool:
        return any(settings.is_set(env, f"OPENCODE_DISABLE_{name}") for name in names)

    upward = folders.up_to(project, folders.repository(project))
    own = config.own_folders(project, env)
    shared = (
        []
        if off("EXTERNAL_SKILLS")
        else [".agents"] + [".claude"] * (not off("CLAUDE_CODE", "CLAUDE_CODE_SKILLS"))
    )
    bases = [(parent, "project") for parent in upward if parent != home(env)] + [
        (home(env), "user")
    ]
    return commands.merge(
        _configured(config.in_variable(env), "user"),
        *(
            commands.markdown_commands(f / name, source, "/")
            for f, source in own
            for name in ("commands", "command")
        ),
        *(_configured(table, source) for table, source in config.in_files(project, env)),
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
