"""The functions of process_linux.py where there is no /proc: through psutil, `ps` and kqueue."""

from __future__ import annotations

import os
import select
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing

import psutil

# psutil 7 lets SystemError or a bare OSError out for a process that it may not read.
UNREADABLE: tuple[type[Exception], ...] = (
    psutil.Error,
    OSError,
    SystemError,
    IndexError,
    ValueError,
)


def _ps(pid: int, *columns: str) -> list[str]:
    """For what psutil cannot tell. Empty for a process that has gone."""
    options = [word for column in columns for word in ("-o", f"{column}=")]
    argv = ["ps", *options, "-p", str(pid)]
    result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return os.fsdecode(result.stdout).split()


def pids() -> list[int]:
    return psutil.pids()


def parent(pid: int) -> int:
    return psutil.Process(pid).ppid()


def start(pid: int) -> int | None:
    """In hundredths of a second since the epoch. None for one that has exited."""
    process = psutil.Process(pid)
    if process.status() == psutil.STATUS_ZOMBIE:
        return None
    # create_time() shifts after a clock step. The kernel's own figure has no public name.
    _, seconds = process._ident  # type: ignore[attr-defined]
    return None if seconds is None else int(seconds * 100)


def started_at(start: int) -> float:
    return start / 100


def argv(pid: int) -> list[str]:
    return psutil.Process(pid).cmdline()


def environ(pid: int) -> dict[str, str]:
    return psutil.Process(pid).environ()


def cwd(pid: int) -> str:
    return psutil.Process(pid).cwd()


def standard_input(pid: int) -> str:
    return "/dev/" + _ps(pid, "tty")[0]


def job(pid: int) -> list[str]:
    return _ps(pid, "state", "pgid", "tpgid")


def wait(pid: int, alive: Callable[[], bool]) -> None:
    if sys.platform != "linux":  # for mypy, to which Linux has no kqueue
        with closing(select.kqueue()) as queue:
            exits = select.kevent(pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
            queue.control([exits], 0)
            if alive():  # or else the id may be another's by now
                queue.control(None, 1)
