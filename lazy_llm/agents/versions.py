"""Asking a program for its version."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from lazy_llm.agents.base import INTERPRETER, Agent
from lazy_llm.system.processes import Process

PATIENCE_SECONDS = 20


def printed_by(argv: Sequence[str], env: Mapping[str, str] | None = None) -> str | None:
    try:
        result = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=env,
            timeout=PATIENCE_SECONDS,
            start_new_session=True,  # a wrapper such as `zsh -ic` would take the user's terminal
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    match = re.search(rb"\d+\.\d+[\w.]*", result.stdout)
    return match[0].decode() if match else None


def running(agent: Agent) -> str | None:
    """An adapter reads it from the screen or a file, which is just what fails when the program has changed."""
    return agent.version() or (_asked(agent.seat.process) if agent.tested else None)


@cache
def _asked(process: Process) -> str | None:
    argv = process.argv()
    if argv and INTERPRETER.fullmatch(Path(argv[0]).name):
        argv = [argv[0], *[word for word in argv[1:] if not word.startswith("-")][:1]]
    else:
        argv = argv[:1]
    return printed_by([*argv, "--version"], process.environ()) if argv else None
