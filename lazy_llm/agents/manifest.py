"""Enough of an agent to list, recognise and complete it, without loading its adapter."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

from lazy_llm.agents.contract import Adapter
from lazy_llm.config import AgentOptions
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Terminal
from lazy_llm.values import frozen

API_VERSION = 2  # rises with each addition to lazy_llm.api, from which nothing is taken away
INTERPRETER = re.compile(r"(node|nodejs|bun|deno|[Pp]ython[\d.]*)")


def _program_at(argv: Sequence[str]) -> int:
    """The place of the program, which may follow an interpreter and its flags."""
    if not (argv and INTERPRETER.fullmatch(argv[0].rpartition("/")[2])):
        return 0
    return next((at for at, word in enumerate(argv) if at and word[:1] != "-"), len(argv))


@frozen
class ProcessRule:
    """Tells the interactive program from a server, a headless run or a helper of it."""

    program: str  # a pattern for the end of its path, less an extension such as .js
    headless: str = ""  # a pattern for the flags with which it is not interactive
    subcommands: str = ""  # those that are not interactive, between spaces
    valued: str | None = None  # a pattern for flags with a value; None if subcommands come first

    @cached_property
    def _named(self) -> re.Pattern[str]:
        return re.compile(rf"(^|/)({self.program})(\.(exe|[cm]?js|py))?$")

    def arguments(self, argv: Sequence[str]) -> list[str] | None:
        """None unless `argv` runs the program, directly or through an interpreter."""
        start = _program_at(argv)
        if start < len(argv) and self._named.search(argv[start]):
            return [word for word in argv[start + 1 :] if word]
        return None

    def operands(self, argv: Sequence[str]) -> list[str]:
        words = self.arguments(argv) or []
        if (valued := self.valued) is None:
            return words
        pairs = pairwise(["", *words])
        return [
            word for before, word in pairs if word[0] != "-" and not re.fullmatch(valued, before)
        ]

    def __call__(self, argv: Sequence[str], options: AgentOptions | None = None) -> bool:
        words = self.arguments(argv)
        if words is None or set(self.operands(argv)[:1]) & set(self.subcommands.split()):
            return False
        flags = (word.partition("=")[0] for word in words if word[0] == "-")
        return not any(re.fullmatch(self.headless, flag) for flag in flags)


@frozen
class Manifest:
    name: str  # its key under the `agents` option
    title: str
    tested: str | None  # the release that the conformance suite pins
    process: Callable[[Sequence[str], AgentOptions], bool]  # as a rule, a ProcessRule
    load: Callable[[], type[Adapter]]
    command: Sequence[str] = ()  # by default, its name
    finder: Callable[[Terminal, AgentOptions], Process | None] | None = None  # instead of `process`
    own_files: Sequence[str] = ()  # what it keeps in a project for itself, as in .gitignore
    hides_arguments: bool = False  # it renames itself, so `process` cannot tell a headless run
    api: int | None = None  # the API version that it needs; one from outside must say

    def locate(self, terminal: Terminal, options: AgentOptions) -> Process | None:
        if self.finder:
            return self.finder(terminal, options)
        return next(
            (one for one in terminal.root.family() if self.process(one.argv(), options)), None
        )


def lazily(package: str | None, name: str) -> Callable[[], type[Adapter]]:
    """Loads the class of this name from the package's adapter.py."""
    return lambda: getattr(importlib.import_module(".adapter", package), name)
