"""Processes, identified by id and start time so that a reused id is never mistaken for them."""

from __future__ import annotations

import ctypes
import os
import select
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import psutil

SYS_PIDFD_OPEN = 434
# On macOS, psutil 7 lets SystemError or a bare OSError out for a process that it may not read.
UNREADABLE = (psutil.Error, OSError, SystemError)


def _proc_stat(pid: int) -> list[bytes]:
    """The fields of Linux's /proc/PID/stat from the third on."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def _pidfd(pid: int) -> int:
    """By number, as Pythons built for an old C library, such as conda's, have no os.pidfd_open."""
    handle: int = ctypes.CDLL(None, use_errno=True).syscall(
        *map(ctypes.c_long, (SYS_PIDFD_OPEN, pid, 0))
    )
    if handle < 0:
        raise OSError(ctypes.get_errno(), "pidfd_open")
    return handle


def _ps(pid: int, *columns: str) -> list[str]:
    """For what psutil cannot tell where there is no /proc. Empty for a process that has gone."""
    options = [word for column in columns for word in ("-o", f"{column}=")]
    argv = ["ps", *options, "-p", str(pid)]
    result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return os.fsdecode(result.stdout).split()


def _start(pid: int) -> int | None:
    """A number that no change of the clock moves. Stored files hold it, so its unit must stay."""
    try:
        if sys.platform == "linux":  # ticks since boot
            fields = _proc_stat(pid)
            return None if fields[0] in (b"Z", b"X") else int(fields[19])
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        # create_time() shifts after a clock step. The kernel's own figure has no public name.
        _, seconds = process._ident
        return None if seconds is None else int(seconds * 100)
    except (*UNREADABLE, IndexError):
        return None


@lru_cache(maxsize=256)
def _first_estimate(process: Process) -> float:
    """Linux dates a start from the boot time, which a clock step moves. Agents' records stay."""
    return psutil.Process(process.pid).create_time()


def children_by_parent() -> defaultdict[int, list[int]]:
    """Unlike psutil's children(), this is not lost to one process that cannot be read."""
    children = defaultdict(list)
    for pid in psutil.pids():
        with suppress(*UNREADABLE, IndexError):
            linux = sys.platform == "linux"
            parent = int(_proc_stat(pid)[1]) if linux else psutil.Process(pid).ppid()
            if parent != pid:
                children[parent].append(pid)
    return children


@dataclass(frozen=True)
class Process:
    """Questions about one that has gone get an empty answer, not an error."""

    pid: int
    start: int

    @staticmethod
    def find(pid: int) -> Process | None:
        start = _start(pid)
        return None if start is None else Process(pid, start)

    @staticmethod
    def current() -> Process:
        return Process(os.getpid(), _start(os.getpid()) or 0)

    def alive(self) -> bool:
        return _start(self.pid) == self.start

    def argv(self) -> list[str]:
        with suppress(*UNREADABLE):
            return psutil.Process(self.pid).cmdline()
        return []

    def environ(self) -> dict[str, str]:
        with suppress(*UNREADABLE):
            return psutil.Process(self.pid).environ()
        return {}

    def cwd(self) -> Path | None:
        with suppress(*UNREADABLE):
            if folder := psutil.Process(self.pid).cwd():
                return Path(folder)
        return None

    def started_at(self) -> float:
        """Seconds since the epoch, right to within a second."""
        if not psutil.LINUX:
            return self.start / 100
        with suppress(*UNREADABLE):
            return _first_estimate(self)
        return 0.0

    def family(self) -> list[Process]:
        """This process and its descendants, each after its parent."""
        if not self.alive():
            return []
        children, pids = children_by_parent(), [self.pid]
        for pid in pids:
            pids += children.pop(pid, [])
        return [self, *filter(None, map(Process.find, pids[1:]))]

    def input(self) -> str:
        """The name of what it reads: a terminal's path, if it reads one."""
        with suppress(OSError, IndexError):
            if sys.platform == "linux":
                return os.readlink(f"/proc/{self.pid}/fd/0")
            return "/dev/" + _ps(self.pid, "tty")[0]
        return ""

    def reads_from(self, tty: str) -> bool:
        """Whether its input is this terminal: not a pipe, nor a terminal inside this one."""
        return self.input() == tty

    def _job(self) -> tuple[bool, int, int]:
        """Whether it runs, its process group, and its terminal's group (below 1 without one)."""
        try:
            if sys.platform == "linux":
                fields = _proc_stat(self.pid)
                state, group, foreground = (fields[at].decode() for at in (0, 2, 5))
            else:
                state, group, foreground = _ps(self.pid, "state", "pgid", "tpgid")
            return state[:1] not in ("T", "Z"), int(group), int(foreground)
        except (OSError, IndexError, ValueError):
            return False, 0, 0

    def in_foreground(self) -> bool:
        """Whether keys typed at its terminal would reach it: not if suspended or backgrounded."""
        runs, group, foreground = self._job()
        return runs and group == foreground

    def leads_session(self) -> bool:
        with suppress(OSError):
            return os.getsid(self.pid) == self.pid
        return False

    def leads_terminal(self) -> bool:
        """A terminal's first process does not just after its fork, nor as it exits."""
        _, group, foreground = self._job()
        return group == self.pid and foreground > 0

    def resume_without_shell(self, root: Process) -> None:
        """Only one in the group of its terminal's first process: a shell's job is for `fg`."""
        with suppress(OSError):
            if self._job()[1] == root.pid and self.alive():
                os.killpg(root.pid, signal.SIGCONT)  # it may be only the launcher of a child

    def on_exit(self, callback: Callable[[], None]) -> None:
        def wait() -> None:
            try:
                self._wait()
            except OSError:
                if self.alive():
                    return  # a kernel without exit events: the terminal's output and end still tell
            callback()

        threading.Thread(target=wait, name=f"exit-{self.pid}", daemon=True).start()

    def _wait(self) -> None:
        if sys.platform == "linux":
            with open(_pidfd(self.pid), "rb", buffering=0) as handle:
                if self.alive():
                    select.select([handle], [], [])
        else:
            with closing(select.kqueue()) as queue:
                exits = select.kevent(self.pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
                queue.control([exits], 0)
                if self.alive():  # or else the id may be another's by now
                    queue.control(None, 1)
