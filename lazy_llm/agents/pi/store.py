"""pi's files: settings, keys, sessions, commands, and the report of our extension."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from lazy_llm.api import (
    Command,
    LlmError,
    Table,
    commands,
    expand,
    folders,
    formats,
    home,
    jsonl,
    keys,
)

Env = Mapping[str, str]
EXTENSION = Path(__file__).with_name("lazy-llm.js")
HEADER_BYTES = 16 * 1024
BUILT_IN = {
    "/new": "Start a new session",
    "/resume": "Resume another session",
    "/compact [instructions]": "Summarise the conversation",
    "/tree": "Go to another point of the session",
    "/fork": "Start a new session from an earlier prompt",
    "/clone": "Copy the session",
    "/name <name>": "Name the session",
    "/session": "Show the session's file and usage",
    "/model": "Choose the model",
    "/thinking": "Set the thinking level",
    "/scoped-models": "Choose the models to cycle through",
    "/settings": "Change settings",
    "/export [path]": "Export the session",
    "/import <path>": "Import a session",
    "/share": "Upload the session to share it",
    "/copy": "Copy the last reply",
    "/trust": "Decide whether to trust the project",
    "/login": "Sign in to a provider",
    "/logout": "Sign out of a provider",
    "/reload": "Reload keys, extensions, skills and prompts",
    "/hotkeys": "Show the keys",
    "/changelog": "Show the changelog",
    "/quit": "Quit",
}


def user_dir(env: Env, project: Path = Path()) -> Path:
    return expand(env.get("PI_CODING_AGENT_DIR") or "~/.pi/agent", project, env)


def report_file(pid: int, env: Env) -> Path:
    state = Path(env.get("XDG_STATE_HOME") or home(env) / ".local" / "state")
    return state / "lazy-llm" / "pi" / f"{pid}.json"


def _settings(folder: Path) -> Table:
    return formats.table(folder / "settings.json", json.loads)


def session_dir(project: Path, env: Env) -> Path:
    user = user_dir(env, project)
    layers = map(_settings, (project / ".pi", user))
    chosen = env.get("PI_CODING_AGENT_SESSION_DIR") or formats.first(layers, "sessionDir")
    if chosen and isinstance(chosen, str):
        return expand(chosen, project, env)
    return user / "sessions" / "--{}--".format(re.sub(r"[/\\:]", "-", str(project)[1:]))


@cache
def _folder(session: Path) -> object:
    with session.open("rb") as file:
        return (jsonl.decode(file.readline(HEADER_BYTES)) or {})["cwd"]


def began_in(session: Path, project: Path) -> bool:
    """Projects can share a folder of sessions."""
    with suppress(OSError, KeyError):
        return _folder(session) == str(project)
    return False


def bound_key(user: Path, action: str) -> bytes | None:
    path = user / "keybindings.json"
    bound = formats.table(path, json.loads).get(action)
    if not isinstance(bound, str | list):
        return None
    names = [bound] if isinstance(bound, str) else map(str, bound)
    if key := next(keys.sendable(names, keys.unmistakable), None):
        return key
    raise LlmError(f"{path} leaves no key for {action} that can be pressed")


def own_commands(project: Path, env: Env) -> Iterator[Command]:
    shared = [folder / ".agents" for folder in folders.up_to_root(project) if folder != home(env)]
    for source, own, others in (
        ("project", project / ".pi", shared),
        ("user", user_dir(env, project), [home(env) / ".agents"]),
    ):
        templates = commands.markdown_commands(own / "prompts", source, "/")
        yield from (one for one in templates if one.name.count("/") == 1)
        for folder in (own, *others):
            groups = {path.parent.parent for path in commands.files(folder / "skills", "SKILL.md")}
            for group in sorted(groups):
                yield from commands.skills(group, source, "/skill:")
