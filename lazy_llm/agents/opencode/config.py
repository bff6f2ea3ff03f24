"""Where OpenCode's `opencode.json` files are, and the folders that hold agents and commands."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.opencode import settings
from lazy_llm.api import folders, formats, home

NAMES = ("opencode.jsonc", "opencode.json")


def _parents(project: Path, env: Mapping[str, str]) -> list[Path]:
    if settings.is_set(env, "OPENCODE_DISABLE_PROJECT_CONFIG"):
        return []
    return folders.up_to(project, folders.repository(project))


def own_folders(project: Path, env: Mapping[str, str]) -> list[tuple[Path, str]]:
    """Each with "user" or "project". An earlier one wins."""
    own = [(Path(folder), "user") for folder in [env.get("OPENCODE_CONFIG_DIR")] if folder]
    own += [(one / ".opencode", "project") for one in _parents(project, env) if one != home(env)]
    return [*own, (home(env) / ".opencode", "user"), (settings.config_folder(env), "user")]


def in_files(project: Path, env: Mapping[str, str]) -> list[tuple[formats.Table, str]]:
    """As `own_folders`."""
    places = [(parent, "project") for parent in _parents(project, env)] + own_folders(project, env)
    paths = [(folder / name, source) for folder, source in places for name in NAMES]
    paths += [(path, "user") for path in settings.named("OPENCODE_CONFIG", project, env)]
    return [(formats.table(path, formats.jsonc), source) for path, source in paths]


def in_variable(env: Mapping[str, str]) -> object:
    """It wins over every file."""
    with suppress(ValueError, RecursionError):  # OpenCode reports that
        return formats.jsonc(env.get("OPENCODE_CONFIG_CONTENT", ""))
    return None


def _layers(project: Path, env: Mapping[str, str]) -> list[object]:
    return [in_variable(env), *(table for table, _ in in_files(project, env))]


def has_plugins(project: Path, env: Mapping[str, str]) -> bool:
    local = (any(folder.glob("plugin*/*")) for folder, _ in own_folders(project, env))
    return any(formats.dig(layer, "plugin") for layer in _layers(project, env)) or any(local)


def entries(name: str, project: Path, env: Mapping[str, str]) -> list[tuple[str, formats.Table]]:
    """Those of one table, such as `agent`, from every layer. An earlier one wins."""
    layers = _layers(project, env)
    tables = (table for layer in layers if isinstance(table := formats.dig(layer, name), dict))
    return [(key, one) for table in tables for key, one in table.items() if isinstance(one, dict)]
