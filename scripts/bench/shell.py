"""The shell commands, and finding an agent on a crowded machine."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator
from statistics import median
from typing import Any

import psutil

from lazy_llm.agents.registry import PREFERENCE
from scripts.bench import agents, history
from scripts.bench.rows import milliseconds, ratio

RUNS, FIRST_SENDS = 15, 5
PANES, PROCESSES = 60, 700


def _pull(world: Any, name: str) -> tuple[float, float]:
    """The first run, which may compile, is left out."""
    env = world.inside(world.panes()[0])

    def start() -> None:
        subprocess.run([sys.executable, "-c", "pass"], env=env, check=True)

    runs = [
        (history.timed(world, history.command("pull", "-t", name), env), milliseconds(start))
        for _ in range(RUNS + 1)
    ]
    ours, python = map(median, zip(*runs[1:], strict=True))
    return ours, python


def pulls(world: Any) -> Iterator[str]:
    editor = agents.editor_for_all(world)
    for name in PREFERENCE:
        agents.open_and_ask(editor, name)
        ours, python = _pull(world, name)
        yield ratio(f"`llm-pull` from a running agent, {name}", ours, "`python -c pass`", python, 8)
        editor.command("Llm close")
        editor.wait_state("CLOSED")


def _fill(world: Any) -> None:
    """The further processes all run in panes, where each must be asked what it is."""
    panes = PANES - len(world.panes())
    each = -((len(psutil.pids()) - PROCESSES) // panes)
    jobs = "sleep 600 & " * (each - 1)
    for _ in range(panes):
        world.tmux("new-window", "-d", "-c", world.project, f"{jobs} wait")
    world.until(lambda: len(psutil.pids()) >= PROCESSES - panes)


def _finding(world: Any, options: dict[str, Any]) -> tuple[float, float]:
    """The time of a listing, and of a new editor's first send."""
    env, listing = world.inside(world.panes()[0]), history.command("state", "list")
    lists, sends = [history.timed(world, listing, env) for _ in range(RUNS)], []
    for _ in range(FIRST_SENDS):
        editor = world.editor(options=options)
        editor.request("queue.list")
        sends.append(agents.timed_send(world, editor))
        editor.kill()
    return median(lists), median(sends)


def crowd(world: Any) -> Iterator[str]:
    editor, options, _ = history.claude(world, 1)
    editor.kill()
    few_panes = len(world.panes())
    few = _finding(world, options)
    _fill(world)
    beside = f"{few_panes} panes"
    many = _finding(world, options)
    what = f"`llm-state list` with {PANES} panes and {PROCESSES} processes"
    yield ratio(what, many[0], beside, few[0], 2)
    yield ratio("The first `:LlmSend` there, to the model's request", many[1], beside, few[1], 2)
