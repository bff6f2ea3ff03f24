"""Copilot CLI's commands and skills."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from lazy_llm.agents.copilot import sessions
from lazy_llm.api import Command, built_in, commands, home

BUILT_IN = {
    "/agent": "Choose a custom agent",
    "/ask [question]": "Ask a side question",
    "/clear": "Leave this session and start a new one",
    "/compact [instructions]": "Summarise the conversation",
    "/context": "Show how full the context is",
    "/diff": "Review the changes in this folder",
    "/exit": "Close this session",
    "/fork": "Go on in a copy of this session",
    "/help": "List its commands and keys",
    "/init": "Write instructions for this repository",
    "/mcp": "Manage MCP servers",
    "/model": "Choose the model",
    "/new": "Start a session beside this one",
    "/permissions": "Choose when it asks",
    "/plan [task]": "Plan before coding",
    "/rename [name]": "Name this session",
    "/resume": "Switch to another session",
    "/review [instructions]": "Review the changes",
    "/rewind": "Go back to an earlier turn",
    "/settings": "Change its settings",
    "/skills": "Manage skills",
    "/tasks": "Show subagents and background commands",
    "/usage": "Show what this session has used",
}


def find(project: Path, env: Mapping[str, str]) -> list[Command]:
    places = [(project / name, "project") for name in (".github", ".agents", ".claude")]
    places += [(sessions.folder(env), "user"), (home(env) / ".agents", "user")]
    skills = (commands.skills(folder / "skills", source, "/") for folder, source in places)
    own = commands.markdown_commands(project / ".claude/commands", "project", "/")
    top_level = (one for one in own if "/" not in one.name[1:])
    return commands.merge(built_in(BUILT_IN), *skills, top_level)
