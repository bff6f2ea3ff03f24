"""Codex's command line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from lazy_llm.agents.base import arguments
from lazy_llm.system.shells import SHELLS

RELEASE_BINARY = re.compile(r"codex-(x86_64|aarch64)-[\w-]+")
NOT_INTERACTIVE = frozenset(
    """
    a app app-server apply archive cloud completion debug delete doctor e exec exec-server features help login logout
    mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control review sandbox unarchive update
    """.split()  # noqa: SIM905 - as a list it would take a line for each word
)
TAKES_VALUE = re.compile(
    r"-[aCcimps]|--(add-dir|ask-for-approval|cd|config|disable|enable|env|image|local-provider|model|profile"
    r"|remote|remote-auth-token-env|sandbox)"
)
ELSEWHERE = ("--remote", "--cloud")
NEEDS_SERVER = {"agents", *ELSEWHERE}


def interactive(argv: Sequence[str]) -> bool:
    release = argv and RELEASE_BINARY.fullmatch(Path(argv[0]).name)
    words = list(argv[1:]) if release else arguments(argv, "codex")
    if words is None or {"-h", "--help", "-V", "--version"} & set(words):
        return False
    if any(word.startswith("--codex-run-as") for word in words):
        return False
    pairs = zip(["", *words], words, strict=False)
    first = next((word for before, word in pairs if not word.startswith("-") and not TAKES_VALUE.fullmatch(before)), "")
    return first not in NOT_INTERACTIVE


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


def server_option(argv: Sequence[str]) -> str | None:
    """The option by which its conversations may be on another machine."""
    return next((name for word in argv if (name := word.partition("=")[0]) in ELSEWHERE), None)


def _ends_in_script(command: Sequence[str]) -> bool:
    """A shell keeps further arguments from its script, or takes another `-c` for a second script."""
    if not any(Path(word).name in SHELLS for word in command[:-2]):
        return False
    is_setting = re.match(r"[a-z_.]+=", command[-1])  # then the -c is Codex's own
    return bool(re.fullmatch(r"-[a-z]*c", command[-2])) and not is_setting


def takes_override(command: Sequence[str]) -> bool:
    """Whether a `-c` for the title can go at its end. With one, Codex runs without a server."""
    words = {word.partition("=")[0] for word in command[1:]}
    return not (words & {*NEEDS_SERVER, "--", "tui.terminal_title"} or _ends_in_script(command))
