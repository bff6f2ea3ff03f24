"""Agents that already run, whoever started them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from lazy_llm.agents.registry import Spec
from lazy_llm.config import Config
from lazy_llm.errors import LlmError
from lazy_llm.link.identity import identify
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Backend, Terminal


class Nearness(IntEnum):
    NAMED = 0  # by @AI_PANE_ID or $AI_PANE
    WINDOW = 1
    PROJECT = 2
    ELSEWHERE = 3


@dataclass(frozen=True)
class Found:
    spec: Spec
    terminal: Terminal
    process: Process
    cwd: Path
    nearness: Nearness


def project_root(folder: Path) -> Path:
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)


def search(backends: Iterable[Backend], config: Config, cwd: Path) -> list[Found]:
    """Nearest first, and then oldest first."""
    terminals: list[Terminal] = []
    for backend in backends:
        with suppress(LlmError):
            terminals += backend.terminals()
    found, root = [], project_root(cwd)
    for terminal in terminals:
        if identity := identify(terminal, config):
            folder = identity[1].cwd() or cwd
            facts = (terminal.hint is not None, terminal.here, project_root(folder) == root, True)
            found.append(Found(identity[0], terminal, identity[1], folder, Nearness(facts.index(True))))
    return sorted(found, key=lambda one: (one.nearness, one.process.start))


def nearest(found: Sequence[Found], name: str | None) -> list[Found]:
    """Those that tie for nearest. An agent of another project, in another window, is never taken unasked."""
    fitting = [
        one
        for one in found
        if one.nearness < Nearness.ELSEWHERE and (name in (None, one.spec.name) or one.nearness is Nearness.NAMED)
    ]
    return [one for one in fitting if one.nearness == fitting[0].nearness]
