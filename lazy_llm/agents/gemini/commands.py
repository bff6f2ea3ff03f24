"""Gemini CLI's commands."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents import commands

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
# Not a TOML parser: Python 3.10 has none, and a file that one would refuse is listed all the same.
# Every string is matched whole, so that a line inside the prompt is never taken for a key.
STRING_FIELD = re.compile(
    r"""^[ \t]*["']?([\w-]+)["']?[ \t]*=[ \t]*"""
    r'''(?:"""((?:\\.|[^\\])*?)(?:"""(?!")|\Z)|"((?:\\.|[^"\\\n])*)'''
    r"""|'''(.*?)(?:'''(?!')|\Z)|'([^'\n]*))""",
    re.MULTILINE | re.DOTALL,
)


def _unescape(match: re.Match[str]) -> str:
    with suppress(ValueError, OverflowError):
        return chr(int(match[0][2:], 16)) if match[0][1] in "uU" else str(json.loads(f'"{match[0]}"'))
    return "" if match[0][1].isspace() else match[0]


def _description(text: str) -> str:
    fields: dict[str, str] = {}
    for key, *forms in STRING_FIELD.findall(text):
        basic = re.sub(r"\\(u\w{4}|U\w{8}|\s+|.)", _unescape, "".join(forms[:2]))
        fields.setdefault(key, (basic + "".join(forms[2:])).strip())
    found = fields.get("description") or fields.get("prompt", "").partition("\n")[0]
    return " ".join(found.encode("utf-8", "replace").decode().split())


def _custom(folder: Path, source: str) -> Iterator[commands.Command]:
    for path in commands.files(folder, ".toml"):
        text = commands.read(path)
        parts = (re.sub(r"[^A-Za-z0-9_.-]", "_", part) for part in path.relative_to(folder).with_suffix("").parts)
        name = ":".join(part if len(part) <= 50 else part[:47] + "..." for part in parts)
        yield commands.Command(f"/{name}", _description(text), source, "arguments" if "{{args}}" in text else None)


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
