"""Linux's `script -c COMMAND`, which would take an appended argument for one of its own."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

Wrap = Callable[[Sequence[str]], list[str]]

OPTION = re.compile(r"(-[aefq]*c|--command=|--command$)(.*)", re.DOTALL)
SHELL_SYNTAX = re.compile(r"[;&|<>()$`~*?\[{#\n]|^\s*(\w+=|exec\s)")


def _words(text: str) -> list[str]:
    with suppress(ValueError):
        if not SHELL_SYNTAX.search(text) and (words := shlex.split(text)):
            return words
    return [os.environ.get("SHELL") or "sh", "-c", text]


def unwrap(command: Sequence[str]) -> tuple[list[str], Wrap]:
    """The command that `script` runs, and a way to put another there. Any other stays as it is."""
    if sys.platform != "linux" or Path(command[0]).name != "script":
        return list(command), list  # macOS's takes its command as the last arguments
    for at, word in enumerate(command):
        if word == "--":
            break
        if option := OPTION.fullmatch(word):
            before = [*command[:at], option[1].removesuffix("=")]
            text, *after = (
                [option[2], *command[at + 1 :]] if option[2] else command[at + 1 :] or [""]
            )
            return _words(text), _wrapper(before, after)
    return list(command), list


def _wrapper(before: Sequence[str], after: Sequence[str]) -> Wrap:
    return lambda inner: [*before, shlex.join(inner), *after]
