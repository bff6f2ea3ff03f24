"""Telling a shell, and a command that goes through one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from lazy_llm.lazy import regex

SHELLS = {"sh", "bash", "zsh", "fish", "dash", "ksh", "csh", "tcsh", "nu"}
RUNS_LINE = regex(r"-[a-zA-Z]*c[a-zA-Z]*|--command(=.*)?", re.DOTALL)


def runs_line(command: Sequence[str]) -> bool:
    """As `zsh -ic NAME` does.

    The shell takes further arguments for `$0` and `$1`, so they may be lost.
    """
    return any(
        Path(word).name in SHELLS and any(map(RUNS_LINE.fullmatch, command[at + 1 :]))
        for at, word in enumerate(command)
    )
