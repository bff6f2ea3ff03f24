"""The settings of one running Claude Code. It reloads its files, so each question reads them."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from lazy_llm.agents.claude import store
from lazy_llm.api import formats, home

MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


def read(path: Path) -> formats.Table:
    """Strict JSON: Claude Code skips a BOM, but ignores a file that has a comment."""
    return formats.table(path, json.loads)


class Settings:
    def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self.words = [part for word in argv for part in _split(word)]
        self.folder = store.config_dir(env)
        self._cwd, self._env = cwd, env

    def option(self, flag: str) -> list[str]:
        return [value for name, value in pairwise(self.words) if name == flag]

    def _given(self, value: str) -> Any:
        with suppress(ValueError):
            return json.loads(value)
        return read(self._cwd / value)

    def layers(self) -> Iterator[Any]:
        """The one that wins comes first."""
        yield read(MANAGED / "managed-settings.json")
        yield from map(self._given, reversed(self.option("--settings")))
        yield read(self._cwd / ".claude" / "settings.local.json")
        yield read(self._cwd / ".claude" / "settings.json")
        yield read(self.folder / "settings.json")

    def value(self, *names: str) -> Any:
        return formats.first(self.layers(), *names)

    def switch(self, variable: str) -> bool:
        """The `env` table of the settings is laid over its environment."""
        value = self.value("env", variable)
        value = self._env.get(variable) if value is None else value
        return str(value).strip().lower() in formats.TRUE

    def vim_mode(self) -> bool:
        older = Path(self._env.get("CLAUDE_CONFIG_DIR") or home(self._env)) / ".claude.json"
        return (self.value("editorMode") or read(older).get("editorMode")) == "vim"

    def screen_reader(self) -> bool:
        if "--ax-screen-reader" in self.words:
            return True
        return self.switch("CLAUDE_AX_SCREEN_READER") or self.value("axScreenReader") is True


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]
