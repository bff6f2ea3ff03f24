"""Where OpenCode keeps its settings, and its screen's: `tui.json`, which it reads only at start."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lazy_llm.api import expand, formats, home

VARIABLE = re.compile(r"\{env:([^}]+)\}")
INCLUSION = re.compile(r"\{file:([^}]+)\}")
# A wrong type in one field makes OpenCode skip the whole file.
TYPES = {"theme": str, "keybinds": dict, "mouse": bool, "plugin": list, "leader_timeout": int}


@dataclass
class Settings:
    keybinds: formats.Table = field(default_factory=dict)
    sources: dict[str, Path] = field(default_factory=dict)  # the file of each keybind
    mouse: bool = True


def is_set(env: Mapping[str, str], name: str) -> bool:
    return env.get(name, "").lower() in ("1", "true")


def config_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CONFIG_HOME") or home(env) / ".config") / "opencode"


def data_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_DATA_HOME") or home(env) / ".local/share") / "opencode"


def cache_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CACHE_HOME") or home(env) / ".cache") / "opencode"


def storage_folder(env: Mapping[str, str]) -> Path:
    return data_folder(env) / "storage"


def named(variable: str, project: Path, env: Mapping[str, str]) -> list[Path]:
    """The path in this variable, if it is set."""
    return [project / env[variable]] if env.get(variable) else []


def _files(project: Path, env: Mapping[str, str]) -> list[Path]:
    """A later one wins. Of `.opencode` folders, that is the outermost."""

    def within(*folders: Path) -> list[Path]:
        return [folder / name for folder in folders for name in ("tui.json", "tui.jsonc")]

    parents = [] if is_set(env, "OPENCODE_DISABLE_PROJECT_CONFIG") else [project, *project.parents]
    hidden = [parent / ".opencode" for parent in (*parents, home(env))]
    return [
        *within(config_folder(env)),
        *named("OPENCODE_TUI_CONFIG", project, env),
        *within(*reversed(parents)),
        *within(*dict.fromkeys(hidden + named("OPENCODE_CONFIG_DIR", project, env))),
    ]


def _read(path: Path, env: Mapping[str, str]) -> formats.Table:
    def include(match: re.Match[str]) -> str:
        file = expand(match[1], path.parent, env)
        with suppress(OSError):
            return json.dumps(file.read_text("utf-8-sig", "replace").strip())[1:-1]
        return ""

    def parse(text: str) -> object:
        text = VARIABLE.sub(lambda match: env.get(match[1], ""), text)
        return formats.jsonc(INCLUSION.sub(include, text))

    table = formats.table(path, parse)
    nested = table.get("tui")
    table = (nested if isinstance(nested, dict) else {}) | table
    valid = all(isinstance(table[name], kind) for name, kind in TYPES.items() if name in table)
    return table if valid else {}


def load(project: Path, env: Mapping[str, str]) -> Settings:
    """Call it once OpenCode has started: by then it has moved `keybinds` out of `opencode.json`."""
    found = Settings()
    for path in _files(project, env):
        table = _read(path, env)
        keybinds = table.get("keybinds", {})
        found.keybinds |= keybinds
        found.sources |= dict.fromkeys(keybinds, path)
        found.mouse = table.get("mouse", found.mouse)
    found.mouse = found.mouse and not is_set(env, "OPENCODE_DISABLE_MOUSE")
    return found
