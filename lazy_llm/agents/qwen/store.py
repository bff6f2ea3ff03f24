"""Where Qwen Code keeps its settings, conversations and commands."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path

from lazy_llm.api import Command, Process, built_in, commands, expand, formats, frozen, home

START_SECONDS = 2.0  # how inexact a process's start time may be
BUILT_IN = {
    "/approval-mode [mode]": "Choose what it may do without asking",
    "/branch": "Go on in a copy of the conversation",
    "/btw question": "Ask something on the side",
    "/clear": "Start a new conversation",
    "/compress": "Summarise the conversation",
    "/context": "Show what fills the context",
    "/init": "Write a QWEN.md for the project",
    "/mcp": "Manage MCP servers",
    "/model": "Choose the model",
    "/plan [task]": "Enter plan mode",
    "/quit": "Exit",
    "/rename name": "Name the conversation",
    "/review [target]": "Review changes",
    "/stats": "Show usage",
    "/status": "Show its version and account",
}


@frozen
class Store:
    project: Path
    env: Mapping[str, str]

    @property
    def folder(self) -> Path:
        return expand(self.env.get("QWEN_HOME") or "~/.qwen", self.project, self.env)

    def setting(self, *names: str) -> object:
        layers = (
            self.env.get("QWEN_CODE_SYSTEM_SETTINGS_PATH", "/etc/qwen-code/settings.json"),
            self.project / ".qwen/settings.json",
            self.folder / "settings.json",
            self.env.get("QWEN_CODE_SYSTEM_DEFAULTS_PATH", "/etc/qwen-code/system-defaults.json"),
        )
        return formats.first((formats.table(Path(one), formats.jsonc) for one in layers), *names)

    def runtime(self) -> Path:
        moved = self.env.get("QWEN_RUNTIME_DIR") or self.setting("advanced", "runtimeOutputDir")
        return expand(moved or self.folder, self.project, self.env)

    def chats(self) -> Path:
        name = re.sub(r"[^a-zA-Z0-9]", _dashes, str(self.project))
        return self.runtime() / "projects" / name / "chats"

    def session(self, process: Process) -> tuple[str, str] | None:
        """Its conversation's id and folder. The file holds a token too, which goes no further."""
        entry = formats.table(self.folder / "sessions" / f"{process.pid}.json", json.loads)
        began = entry.get("startedAt")
        # A copy that was killed leaves its file, and another process may get its id.
        if isinstance(began, int) and began / 1000 > process.started_at() - START_SECONDS:
            return str(entry.get("sessionId")), str(entry.get("cwd") or self.project)
        return None

    def commands(self) -> list[Command]:
        own, user = self.project / ".qwen", self.folder
        return commands.merge(
            commands.markdown_commands(own / "commands", "project", ":"),
            commands.markdown_commands(user / "commands", "user", ":"),
            built_in(BUILT_IN),
            commands.skills(own / "skills", "project", "/"),
            commands.skills(self.project / ".agents/skills", "project", "/"),
            commands.skills(user / "skills", "user", "/"),
            commands.skills(home(self.env) / ".agents/skills", "user", "/"),
        )


def _dashes(character: re.Match[str]) -> str:
    return "--" if ord(character[0]) > 0xFFFF else "-"  # it counts in UTF-16
