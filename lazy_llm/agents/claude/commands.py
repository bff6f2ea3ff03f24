"""Claude Code's commands."""

from __future__ import annotations

from pathlib import Path

from lazy_llm.agents import commands

BUILT_IN = {
    "/add-dir <path>": "Add a working directory",
    "/auto-mode-setup": "Describe your environment to auto mode",
    "/autocompact": "Set when the conversation is summarised",
    "/background": "Move this session to the background",
    "/batch <instruction>": "Split a large change among background agents",
    "/branch [name]": "Branch the conversation here",
    "/btw <question>": "Ask a question on the side",
    "/bug [report]": "Report a bug",
    "/cd <path>": "Change the working directory",
    "/changelog": "Show the release notes",
    "/claude-api [task]": "Get help with the Claude API",
    "/clear": "Start a new conversation",
    "/code-review [target]": "Review the changes or a pull request",
    "/color [colour]": "Colour the input box",
    "/compact [instructions]": "Summarise the conversation to free context",
    "/config": "Open the settings",
    "/context": "Show what fills the context",
    "/copy [number]": "Copy a response to the clipboard",
    "/dataviz [task]": "Get help with charts",
    "/debug [problem]": "Log and investigate a problem of Claude Code",
    "/deep-research <question>": "Research a question on the web",
    "/diff": "Show or hide uncommitted changes",
    "/doctor": "Check the installation",
    "/effort [level]": "Set the reasoning effort",
    "/exit": "Quit",
    "/export [file]": "Export the conversation",
    "/fast": "Switch fast mode",
    "/feedback [report]": "Send feedback",
    "/fewer-permission-prompts": "Allow read-only commands that you often approve",
    "/focus": "Switch the focus view",
    "/fork": "Copy the conversation to a background session",
    "/goal [goal]": "Set a goal to reach before stopping",
    "/help": "Show help",
    "/hooks": "Show hooks",
    "/ide": "Manage IDE connections",
    "/init": "Write a CLAUDE.md for this project",
    "/insights": "Report on your sessions",
    "/keybindings": "Edit key bindings",
    "/list-agents": "List subagents and other sessions",
    "/login": "Sign in",
    "/logout": "Sign out",
    "/loop [interval] <prompt>": "Repeat a prompt",
    "/mcp": "Manage MCP servers",
    "/memory": "Edit memory files",
    "/mobile": "Get the mobile app",
    "/model [model]": "Choose the model",
    "/output-style [style]": "Choose the output style",
    "/permissions": "Manage tool permissions",
    "/plan [description]": "Enter plan mode",
    "/plugin": "Manage plugins",
    "/plugin-authoring [task]": "Write a plugin",
    "/powerup": "Take short lessons",
    "/radio": "Play music",
    "/recap": "Sum up the session in a line",
    "/reload-plugins": "Load changed plugins",
    "/reload-skills": "Load changed skills",
    "/rename [name]": "Name this conversation",
    "/resume [conversation]": "Go back to an earlier conversation",
    "/rewind": "Go back to an earlier point",
    "/run": "Start this project's app",
    "/run-skill-generator": "Write a skill that starts this project's app",
    "/sandbox": "Configure the sandbox",
    "/scroll-speed": "Set the mouse wheel's speed",
    "/security-review": "Review pending changes for security",
    "/simplify": "Tidy the changed code",
    "/skills": "List skills",
    "/status": "Show version, model and account",
    "/statusline": "Configure the status line",
    "/stickers": "Order stickers",
    "/subtask <task>": "Give a task to a subagent",
    "/tasks": "Manage background work",
    "/team-onboarding": "Write a guide for teammates",
    "/terminal-setup": "Make Shift-Enter a newline",
    "/theme": "Choose the theme",
    "/tui [renderer]": "Choose the classic or the fullscreen display",
    "/update-config <change>": "Have the settings changed",
    "/usage": "Show cost and usage",
    "/verify": "Check that a change works",
    "/workflow-authoring": "Get help with workflow scripts",
    "/workflows": "List workflows",
}
ALIASES = {
    "/bashes": "/tasks",
    "/checkpoint": "/rewind",
    "/continue [conversation]": "/resume",
    "/cost": "/usage",
    "/new": "/clear",
    "/plugins": "/plugin",
    "/quit": "/exit",
    "/release-notes": "/changelog",
    "/reset": "/clear",
    "/review [target]": "/code-review",
    "/settings": "/config",
    "/stats": "/usage",
    "/undo": "/rewind",
}


def _project_folders(project: Path) -> list[Path]:
    """From the working directory up to the root of its repository."""
    chain = [project, *project.parents]
    return chain[: next((at for at, folder in enumerate(chain) if (folder / ".git").exists()), 0) + 1]


def find(project: Path, config: Path) -> list[commands.Command]:
    """Of two with one name, Claude Code runs a skill before a command, and the user's before the project's."""
    folders = [("user", config), *(("project", folder / ".claude") for folder in _project_folders(project))]
    return commands.merge(
        *(commands.skills(folder / "skills", source, "/") for source, folder in folders),
        *(commands.markdown_commands(folder / "commands", source, ":") for source, folder in folders),
        commands.built_in(BUILT_IN | {alias: f"The same as {name}" for alias, name in ALIASES.items()}),
    )
