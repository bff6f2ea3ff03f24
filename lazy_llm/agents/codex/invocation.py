"""Codex's command line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from lazy_llm.api import shells

ELSEWHERE = ("--remote", "--cloud")
NEEDS_SERVER = {"agents", *ELSEWHERE}


def values(argv: Sequence[str], short: str, long: str) -> list[str]:
    """Each value of an option, however it is joined to the option's name."""
    words = list(takewhile(lambda word: word != "--", argv))
    found = []
    for before, word in pairwise(words):
        if before in (short, long):
            found.append(word)
        elif word.startswith(f"{long}="):
            found.append(word.partition("=")[2])
        elif word.startswith(short) and word != short:
            found.append(word.removeprefix(short).removeprefix("="))
    return found


def options(argv: Sequence[str]) -> dict[str, str]:
    """The settings that have an option of their own."""
    given = {
        "model": values(argv, "-m", "--model"),
        "sandbox_mode": values(argv, "-s", "--sandbox"),
    }
    found = {name: each[-1] for name, each in given.items() if each}
    if "--approve-for-me" in argv:
        found |= {"sandbox_mode": "workspace-write", "approvals_reviewer": "auto_review"}
    if {"--yolo", "--dangerously-bypass-approvals-and-sandbox"} & set(argv):
        found["sandbox_mode"] = "danger-full-access"
    return found


def server_option(argv: Sequence[str]) -> str | None:
    """The option by which its conversations may be on another machine."""
    return next((name for word in argv if (name := word.partition("=")[0]) in ELSEWHERE), None)


def _ends_in_script(command: Sequence[str]) -> bool:
    """A shell keeps further arguments from its script, or takes another `-c` for a second one."""
    if not any(Path(word).name in shells.SHELLS for word in command[:-2]):
        return False
    is_setting = re.match(r"[a-z_.]+=", command[-1])  # then the -c is Codex's own
    return bool(re.fullmatch(r"-[a-z]*c", command[-2])) and not is_setting


def takes_override(command: Sequence[str]) -> bool:
    """Whether a `-c` for the title can go at its end. With one, Codex runs without a server."""
    words = {word.partition("=")[0] for word in command[1:]}
    return not (words & {*NEEDS_SERVER, "--", "tui.terminal_title"} or _ends_in_script(command))
