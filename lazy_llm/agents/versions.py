"""Asking a program for its version."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.manifest import INTERPRETER, Manifest
from lazy_llm.agents.unusable import Unusable
from lazy_llm.system.processes import Process

PATIENCE_SECONDS = 20
WAY_OUT = "Force a send from :Llm queue; pull the screen with :Llm scrape"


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
    match = re.search(rb"\d+\.\d+\w*(\.\w+)*", result.stdout)
    return match[0].decode() if match else None


def drift(manifest: Manifest, adapter: Adapter, problem: str) -> str:
    """An adapter reads the version from the screen or a file, which may be what has changed."""
    if isinstance(adapter, Unusable):
        return problem
    running = adapter.version() or (manifest.tested and _asked(adapter.seat.process))
    tested = f", tested with {manifest.tested}" if manifest.tested else ""
    return f"{problem} ({manifest.title} {running or 'of unknown version'}{tested}). {WAY_OUT}"


@cache
def _asked(process: Process) -> str | None:
    argv = process.argv()
    if argv and INTERPRETER.fullmatch(Path(argv[0]).name):
        argv = [argv[0], *[word for word in argv[1:] if not word.startswith("-")][:1]]
    else:
        argv = argv[:1]
    return printed_by([*argv, "--version"], process.environ()) if argv else None
