"""Codex's command line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from lazy_llm.agents.base import arguments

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
NEEDS_SERVER = {"agents", "--remote", "--cloud"}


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


def takes_override(command: Sequence[str]) -> bool:
    """Whether a `-c` for the title can go at its end. With one, Codex runs without a server."""
    words = {word.partition("=")[0] for word in command[1:]}
    return not words & {*NEEDS_SERVER, "--", "tui.terminal_title"}
