"""Aider's options, from the places that it reads them, and the copies of it that share a history file."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import psutil

from lazy_llm.agents.base import arguments, home
from lazy_llm.agents.commands import read
from lazy_llm.system.processes import Process

HISTORY_NAME = ".aider.chat.history.md"
SHORTEST = {"chat-history-file": "--chat-h", "restore-chat-history": "--res"}  # it takes abbreviated options
VALUE = r"""[ \t]*(?:"(.*?)"|'(.*?)'|(.*?))[ \t]*(?:[ \t]#.*)?$"""


def own_arguments(argv: Sequence[str]) -> list[str] | None:
    return arguments(argv, "aider", "aider.main")


def _git_root(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


def _last(pattern: str, path: Path) -> str | None:
    found = re.findall(pattern + VALUE, read(path), re.MULTILINE)
    return "".join(found[-1]) if found else None


class Settings:
    def __init__(self, words: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self._words, self._cwd, self._env = words, cwd, env

    @cached_property
    def _root(self) -> Path:
        """Files named on the command line may belong to another repository than the folder does."""
        named = (word for before, word in pairwise(["", *self._words]) if before[:1] != "-" or before == "--file")
        paths = [Path(os.path.realpath(self._cwd / word)) for word in named if os.path.exists(self._cwd / word)]
        return next(filter(None, map(_git_root, [*paths[:1], self._cwd])), self._cwd)

    def _argument(self, name: str) -> str | None:
        found = None
        for word, following in pairwise([*self._words, ""]):
            flag, equals, value = word.partition("=")
            flag = "--config" if flag == "-c" else flag
            if flag.startswith(SHORTEST.get(name, f"--{name}")) and f"--{name}".startswith(flag):
                found = value if equals else following
        return found

    def _values(self, name: str) -> Iterator[str | None]:
        """Below the command line, strongest first. A .env file overrides the environment."""
        variable = "AIDER_" + name.upper().replace("-", "_")
        folders = (self._cwd, self._root, home(self._env))
        for path in [self._cwd / (self._argument("env-file") or ".env"), *(folder / ".env" for folder in folders)]:
            value = _last(rf"^[ \t]*(?:export[ \t]+)?{variable}[ \t]*=", path)
            yield value and re.sub(r"\$\{(\w+)\}", lambda match: self._env.get(match[1], ""), value)
        yield self._env.get(variable)
        configs = [folder / ".aider.conf.yml" for folder in folders]
        for path in [self._cwd / (self._argument("config") or configs[0]), *configs]:
            yield _last(rf"^{name}[ \t]*:", path)

    def text(self, name: str) -> str | None:
        return self._argument(name) or next(filter(None, self._values(name)), None)

    def switch(self, name: str, default: bool) -> bool:
        for word in reversed(self._words):
            if word == f"--no-{name}":
                return False
            if word.startswith(SHORTEST.get(name, f"--{name}")) and f"--{name}".startswith(word):
                return True
        value = next(filter(None, self._values(name)), None)
        return default if value is None else value.lower() in ("true", "yes", "on", "1")

    @cached_property
    def history(self) -> Path:
        return Path(os.path.realpath(self._cwd / (self.text("chat-history-file") or self._root / HISTORY_NAME)))

    @property
    def encoding(self) -> str:
        with suppress(LookupError):
            return codecs.lookup(self.text("encoding") or "utf-8").name
        return "utf-8"


def numbered(history: Path, number: int) -> Path:
    """The file for the second copy in a folder, the third and so on."""
    return history if number == 1 else history.with_name(f"{history.stem}.{number}{history.suffix}")


def writers(history: Path) -> list[Process]:
    """Every running Aider, headless ones too, that appends to this file."""
    found = []
    for process in filter(None, map(Process.find, psutil.pids())):
        words = own_arguments(process.argv())
        if words is not None and (cwd := process.cwd()) and Settings(words, cwd, process.environ()).history == history:
            found.append(process)
    return found
