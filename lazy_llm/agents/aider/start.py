"""Becomes the Aider command in its arguments, with a history file no other running Aider writes.

It runs in Aider's place because only there are the folder and environment Aider's own.
"""

from __future__ import annotations

import fcntl
import hashlib
import itertools
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.aider import shell
from lazy_llm.agents.aider.manifest import PROCESS
from lazy_llm.agents.aider.settings import Settings, numbered, writers
from lazy_llm.api import LlmError, describe, shells, storage


def _claim(history: Path) -> bool:
    """The lock lasts as long as the process, and settles two launches yet to see each other."""
    name = hashlib.sha256(os.fsencode(history)).hexdigest()[:16]
    handle = os.open(storage.runtime_dir() / f"aider-{name}.lock", os.O_CREAT | os.O_WRONLY, 0o600)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    if os.fstat(handle).st_nlink == 0:
        return _claim(history)  # swept just now, as an unheld lock
    free = not writers(history)
    os.set_inheritable(handle, free)
    return free


def with_own_history(command: list[str]) -> list[str]:
    """The variable gets through any wrapper.

    Only the argument outranks a .env file, or an earlier argument.
    """
    shell_line = PROCESS.arguments(command) is None and shells.runs_line(command)
    settings = Settings([] if shell_line else command[1:], Path.cwd(), os.environ)
    if settings.unrecorded:
        return command
    free = next(
        filter(_claim, (numbered(settings.history, number) for number in itertools.count(1)))
    )
    if free == settings.history:
        return command
    os.environ["AIDER_CHAT_HISTORY_FILE"] = str(free)
    return command if shell_line else [*command, "--chat-history-file", str(free)]


def note_statuses(command: list[str]) -> None:
    """A wrapper must take the stand-in itself.

    It may hide that file from Aider, which would then run commands with no shell at all.
    """
    with suppress(LlmError, OSError):
        history = Settings(command[1:], Path.cwd(), os.environ).history
        variables = shell.variables(os.environ, history)
        os.environ.update(variables)
        if variables and Path(command[0]).name == "aider":
            os.environ["SHELL"] = variables[shell.STAND_IN]


def main(command: list[str]) -> None:
    try:
        command = with_own_history(command)
        note_statuses(command)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited
        os.execvp(command[0], command)
    except (LlmError, OSError) as error:
        sys.exit(f"{command[0]} could not be started: {describe(error)}")
