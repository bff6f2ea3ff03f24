"""Becomes the Aider command in its arguments, with a history file that no other running Aider writes to.

It runs in Aider's place because only there are the folder and environment Aider's own.
"""

from __future__ import annotations

import fcntl
import hashlib
import itertools
import os
import signal
import sys
from pathlib import Path

from lazy_llm.agents.aider.settings import Settings, numbered, writers
from lazy_llm.errors import LlmError, describe
from lazy_llm.system import storage


def _claim(history: Path) -> bool:
    """The lock lasts as long as the process, and settles two launches that cannot see each other yet."""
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


def main(command: list[str]) -> None:
    try:
        usual = Settings(command[1:], Path.cwd(), os.environ).history
        if not usual.is_char_device():
            free = next(filter(_claim, (numbered(usual, number) for number in itertools.count(1))))
            command = command if free == usual else [*command, "--chat-history-file", str(free)]
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
        os.execvp(command[0], command)
    except (LlmError, OSError) as error:
        sys.exit(f"{command[0]} could not be started: {describe(error)}")
