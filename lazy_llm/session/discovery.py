"""Agents that already run, whoever started them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path

from lazy_llm.agents import registry
from lazy_llm.agents.registry import Spec
from lazy_llm.config import Config
from lazy_llm.errors import LlmError
from lazy_llm.session.identity import identify
from lazy_llm.system import log
from lazy_llm.system.folders import project_root
from lazy_llm.system.processes import Process, one_table
from lazy_llm.terminals.base import Backend, Terminal
from lazy_llm.values import frozen


class Nearness(IntEnum):
    NAMED = 0  # by @AI_PANE_ID or $AI_PANE
    WINDOW = 1
    PROJECT = 2
    ELSEWHERE = 3


@frozen
class Found:
    spec: Spec
    terminal: Terminal
    process: Process
    cwd: Path
    nearness: Nearness
    foreign: bool = False  # it works in another project, however near its terminal is


def _nearness(terminal: Terminal, foreign: bool) -> Nearness:
    if terminal.hint is not None:
        return Nearness.NAMED
    if terminal.here:
        return Nearness.WINDOW
    return Nearness.ELSEWHERE if foreign else Nearness.PROJECT


@one_table()
def search(backends: Iterable[Backend], config: Config, cwd: Path) -> list[Found]:
    """Nearest first, and then oldest first."""
    terminals: list[Terminal] = []
    for backend in backends:
        with log.swallowing("listing terminals", LlmError):
            terminals += backend.terminals()
    found, root = [], project_root(cwd)
    known = registry.specs(config) if terminals else {}
    for terminal in terminals:
        identity = identify(terminal, config, known)
        terminal.mark(identity is not None)
        if identity:
            spec, process = identity
            folder = process.cwd() or cwd
            foreign = project_root(folder) != root
            found.append(
                Found(spec, terminal, process, folder, _nearness(terminal, foreign), foreign)
            )
    return sorted(found, key=lambda one: (one.nearness, one.process.start))


def nearest(found: Sequence[Found], name: str | None) -> list[Found]:
    """Those that tie for nearest.

    An agent of another project, in another window, is never taken unasked.
    """
    fitting = [
        one
        for one in found
        if one.nearness < Nearness.ELSEWHERE
        and (name in (None, one.spec.name) or one.nearness is Nearness.NAMED)
    ]
    best = min(((one.nearness, one.foreign) for one in fitting), default=None)
    return [one for one in fitting if (one.nearness, one.foreign) == best]
