"""Aider's options, from wherever it reads them, and the copies of it that share a history file."""

from __future__ import annotations

import codecs
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

from lazy_llm.agents.aider.manifest import PROCESS
from lazy_llm.api import Process, folders, formats, home

HISTORY_NAME = ".aider.chat.history.md"
# It takes abbreviated options.
SHORTEST = {"chat-history-file": "--chat-h", "restore-chat-history": "--res"}
INPUTS_NAME = ".aider.input.history"
STREAMS = ("/dev/std", "/dev/fd/", "/proc/self/")  # each process has its own
NULLS = ("", "~", "null", "Null", "NULL")


def _names(flag: str, name: str) -> bool:
    return flag.startswith(SHORTEST.get(name, f"--{name}")) and f"--{name}".startswith(flag)


def _variable(name: str) -> str:
    return "AIDER_" + name.upper().replace("-", "_")


class Settings:
    def __init__(self, words: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self._words, self.cwd, self._env = words, cwd, env

    @cached_property
    def _root(self) -> Path:
        """Files named on the command line may belong to another repository than the folder does."""
        named = (
            word
            for before, word in pairwise(["", *self._words])
            if before[:1] != "-" or before == "--file"
        )
        paths = [
            Path(os.path.realpath(self.cwd / word))
            for word in named
            if os.path.exists(self.cwd / word)
        ]
        return next(filter(None, map(folders.repository, [*paths[:1], self.cwd])), self.cwd)

    @property
    def repository(self) -> Path | None:
        return folders.repository(self._root) if self.switch("git", True) else None

    def _argument(self, name: str) -> str | None:
        found = None
        for word, following in pairwise([*self._words, ""]):
            flag, equals, value = word.partition("=")
            flag = "--config" if flag == "-c" else flag
            if _names(flag, name):
                found = value if equals else following
        return found

    def _usual(self, name: str) -> list[Path]:
        """Strongest first."""
        return list(
            dict.fromkeys(folder / name for folder in (self.cwd, self._root, home(self._env)))
        )

    @cached_property
    def _config(self) -> dict[str, str]:
        paths = self._usual(".aider.conf.yml")
        if chosen := self._argument("config"):
            paths.insert(0, self.cwd / chosen)
        return {
            str(name).removeprefix("--"): value
            for path in reversed(paths)
            for name, value in formats.table(path, formats.yaml).items()
            if isinstance(value, str) and value not in NULLS
        }

    @cached_property
    def _variables(self) -> dict[str, str]:
        """A .env file overrides the environment."""
        paths = [*self._usual(".env"), home(self._env) / ".aider" / "oauth-keys.env"]
        chosen = (
            self._argument("env-file")
            or self._env.get(_variable("env-file"))
            or self._config.get("env-file")
        )
        found = dict(self._env)
        for path in reversed([self.cwd / chosen, *paths] if chosen else paths):
            found |= formats.table(path, partial(formats.dotenv, env=found))
        return found

    def _stored(self, name: str) -> str | None:
        """What stands below the command line."""
        return self._variables.get(_variable(name), self._config.get(name))

    def text(self, name: str) -> str | None:
        given = self._argument(name)
        return self._stored(name) if given is None else given

    def switch(self, name: str, default: bool) -> bool:
        for word in reversed(self._words):
            if word == f"--no-{name}":
                return False
            if _names(word, name):
                return True
        value = self._stored(name) or self._config.get(f"no-{name}")
        return value.lower() in formats.TRUE if value else default

    def _file(self, name: str, usual: str) -> Path:
        chosen = self.text(name)
        path = self._root / usual if chosen is None or "\0" in chosen else self.cwd / chosen
        return path if str(path).startswith(STREAMS) else Path(os.path.realpath(path))

    @cached_property
    def history(self) -> Path:
        return self._file("chat-history-file", HISTORY_NAME)

    @property
    def inputs(self) -> Path:
        return self._file("input-history-file", INPUTS_NAME)

    @property
    def unrecorded(self) -> str | None:
        """Why its history cannot be read, if its settings are the cause."""
        path = self.history
        if str(path).startswith(STREAMS) or (os.path.exists(path) and not os.path.isfile(path)):
            return f"it keeps no history, as its chat-history-file is {path}"
        if self.encoding.startswith(("utf-16", "utf-32")):
            return f"its history cannot be read, as its encoding is {self.encoding}"
        return None

    @property
    def encoding(self) -> str:
        with suppress(LookupError, ValueError):
            return codecs.lookup(self.text("encoding") or "utf-8").name
        return "utf-8"


def numbered(history: Path, number: int) -> Path:
    """The file for the second copy in a folder, the third and so on."""
    return history if number == 1 else history.with_name(f"{history.stem}.{number}{history.suffix}")


def writers(history: Path) -> list[Process]:
    """Every running Aider, headless ones too, that appends to this file."""
    found = []
    for process in Process.all():
        words = PROCESS.arguments(process.argv())
        if (
            words is not None
            and (cwd := process.cwd())
            and Settings(words, cwd, process.environ()).history == history
        ):
            found.append(process)
    return found
