"""Codex's commands and skills."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from lazy_llm.agents.codex.folder import codex_home
from lazy_llm.api import commands, folders, home

BUILT_IN = {
    "/clear": "Clear the screen and start a new conversation",
    "/compact": "Summarise the conversation to free context",
    "/config": "Open the settings",
    "/diff": "Show the git diff",
    "/exit": "Quit",
    "/export": "Export the conversation as Markdown",
    "/fork": "Carry on in a copy of this conversation",
    "/goal [goal]": "Set or show the goal of a long task",
    "/hooks": "Manage hooks",
    "/init": "Write an AGENTS.md for this project",
    "/mcp": "List MCP tools",
    "/memories": "Configure memory",
    "/model": "Choose the model and its reasoning effort",
    "/new": "Start a new conversation",
    "/permissions": "Choose what Codex may do",
    "/plan [description]": "Enter Plan mode",
    "/plugins": "Browse plugins",
    "/presets": "Run or save a reusable prompt",
    "/recap": "Summarise the conversation so far",
    "/rename [name]": "Name this conversation",
    "/resume": "Go back to an earlier conversation",
    "/review [instructions]": "Review the current changes",
    "/skills": "List skills",
    "/status": "Show settings and token usage",
    "/title": "Choose what the terminal title shows",
}


def find(project: Path, env: Mapping[str, str]) -> list[commands.Command]:
    """A project's skills are in any folder from this one up to the repository's root."""
    own = [
        folder / name / "skills"
        for folder in folders.up_to_root(project)
        for name in (".agents", ".codex")
    ]
    users = [home(env) / ".agents" / "skills", codex_home(env) / "skills"]
    return commands.merge(
        *(commands.skills(folder, "project", "$") for folder in own if folder not in users),
        *(commands.skills(folder, "user", "$") for folder in users),
        commands.built_in(BUILT_IN),
        commands.skills(codex_home(env) / "skills" / ".system", "built-in", "$"),
    )
