"""Gemini CLI's settings files."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lazy_llm.agents.gemini.store import user_dir
from lazy_llm.api import formats


def _files(project: Path, env: Mapping[str, str]) -> list[Path]:
    """The one that wins comes first."""
    folder = (
        "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
    )
    system = Path(env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{folder}/settings.json")
    defaults = Path(
        env.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json")
    )
    own = [root / ".gemini" / "settings.json" for root in (project, project / user_dir(env))]
    return [system, *own, defaults]


def value(name: str, project: Path, env: Mapping[str, str]) -> Any:
    """Of a setting such as `ui.theme`; None where no file has it."""
    layers = (formats.table(path, formats.jsonc) for path in _files(project, env))
    return formats.first(layers, *name.split("."))
