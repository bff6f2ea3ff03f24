"""Gemini CLI's commands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from lazy_llm.api import commands, formats

BUILT_IN = {
    "/about": "Show the version",
    "/agents [subcommand]": "Manage subagents",
    "/auth": "Choose how to sign in",
    "/chat [subcommand]": "Browse conversations and manage checkpoints",
    "/clear": "Start a new conversation",
    "/commands [list|reload]": "Manage custom commands",
    "/compress": "Summarise the conversation to free context",
    "/copy": "Copy the last response",
    "/directory [add PATH|show]": "Manage the workspace's folders",
    "/docs": "Open the documentation in a browser",
    "/editor": "Choose the external editor",
    "/export-session <file>": "Export the conversation as JSON",
    "/extensions [subcommand]": "Manage extensions",
    "/help": "Show help",
    "/hooks [subcommand]": "Manage hooks",
    "/init": "Write a GEMINI.md for this project",
    "/mcp [subcommand]": "Manage MCP servers",
    "/memory <subcommand>": "Show or reload memory files",
    "/model": "Choose the model",
    "/permissions [subcommand]": "Manage folder trust",
    "/plan [description]": "Enter plan mode",
    "/policies <subcommand>": "Manage policies",
    "/quit": "Quit",
    "/resume": "Go back to an earlier conversation",
    "/rewind": "Go back to an earlier point",
    "/settings": "Open the settings",
    "/skills [subcommand]": "Manage skills",
    "/stats [session|model|tools]": "Show usage",
    "/tasks": "Show or hide background tasks",
    "/theme": "Choose the theme",
    "/tools [desc]": "List tools",
    "/vim": "Turn Vim mode on or off",
}


def _custom(folder: Path, source: str) -> Iterator[commands.Command]:
    """A file that is not TOML is listed too. Gemini CLI says what is wrong with it."""
    for path in commands.files(folder, ".toml"):
        fields = {
            key: value
            for key, value in formats.table(path, formats.toml).items()
            if isinstance(value, str)
        }
        prompt = fields.get("prompt", "")
        description = " ".join(
            (fields.get("description") or prompt.strip().partition("\n")[0]).split()
        )
        parts = (
            re.sub(r"[^A-Za-z0-9_.-]", "_", part)
            for part in path.relative_to(folder).with_suffix("").parts
        )
        name = ":".join(part if len(part) <= 50 else part[:47] + "..." for part in parts)
        hint = "arguments" if "{{args}}" in prompt else None
        yield commands.Command(f"/{name}", description, source, hint, prompt.strip())


def find(project: Path, user: Path) -> list[commands.Command]:
    """Gemini CLI renames a command or a skill that has a built-in's name, so the built-in wins."""
    roots = {"project": project, "user": user}
    return commands.merge(
        commands.built_in(BUILT_IN),
        *(_custom(root / ".gemini" / "commands", source) for source, root in roots.items()),
        *(
            commands.skills(root / folder / "skills", source, "/")
            for source, root in roots.items()
            for folder in (".agents", ".gemini")
        ),
    )
