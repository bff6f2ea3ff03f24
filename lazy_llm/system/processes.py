"""Processes, identified by id and start time so that a reused id is never mistaken for them."""

from __future__ import annotations

import ctypes
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SYS_PIDFD_OPEN = 434


def _proc_stat(pid: int) -> list[bytes]:
    """The fields of Linux's /proc/PID/stat from the third on."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def _pidfd(pid: int) -> int:
    """By number, as Pythons built for an old C library, such as conda's, have no os.pidfd_open."""
    handle: int = ctypes.CDLL(None, use_errno=True).syscall(*map(ctypes.c_long, (SYS_PIDFD_OPEN, pid, 0)))
    if handle < 0:
        raise OSError(ctypes.get_errno(), "pidfd_open")
    return handle


def _start(pid: int) -> int | None:
    try:
        if sys.platform == "linux":  # ticks since boot: unlike psutil's time, they ignore clock changes
            fields = _proc_stat(pid)
            return None if fields[0] in (b"Z", b"X") else int(fields[19])
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else int(process.create_time() * 100)
    except (OSError, IndexError, psutil.Error):
        return None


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
        with suppress(psutil.Error):
            return psutil.Process(self.pid).cmdline()
        return []

    def environ(self) -> dict[str, str]:
        with suppress(psutil.Error, OSError):
            return psutil.Process(self.pid).environ()
        return {}

    def cwd(self) -> Path | None:
        with suppress(psutil.Error, OSError):
            return Path(psutil.Process(self.pid).cwd())
        return None

    def started_at(self) -> float:
        """Seconds since the epoch, right to within a second."""
        with suppress(psutil.Error):
            return psutil.Process(self.pid).create_time()
        return 0.0

    def family(self) -> list[Process]:
        """This process and its descendants, each after its parent."""
        with suppress(psutil.Error):
            children = psutil.Process(self.pid).children(recursive=True)
            return [self, *filter(None, (Process.find(child.pid) for child in children))]
        return []

    def reads_from(self, tty: str) -> bool:
        """Whether its input is this terminal: not a pipe, nor a terminal that runs inside this one."""
        with suppress(OSError):
            if sys.platform == "linux":
                return os.readlink(f"/proc/{self.pid}/fd/0") == tty
            ps = ["ps", "-o", "tty=", "-p", str(self.pid)]
            return tty == "/dev/" + subprocess.run(ps, capture_output=True, text=True, check=False).stdout.strip()
        return False

    def _job(self) -> tuple[bool, int, int]:
        """Whether it runs, its process group, and the group that has its terminal, which is below 1 without one."""
        try:
            if sys.platform == "linux":
                fields = _proc_stat(self.pid)
                state, group, foreground = fields[0], fields[2], fields[5]
            else:
                ps = ["ps", "-o", "state=", "-o", "pgid=", "-o", "tpgid=", "-p", str(self.pid)]
                state, group, foreground = subprocess.run(ps, capture_output=True, check=False).stdout.split()
            return state[:1] not in (b"T", b"Z"), int(group), int(foreground)
        except (OSError, IndexError, ValueError):
            return False, 0, 0

    def in_foreground(self) -> bool:
        """Whether keys typed at its terminal would reach it: not so once it is suspended or backgrounded."""
        runs, group, foreground = self._job()
        return runs and group == foreground

    def leads_terminal(self) -> bool:
        """A terminal's first process does not just after its fork, nor as it exits."""
        _, group, foreground = self._job()
        return group == self.pid and foreground > 0

    def resume_without_shell(self, root: Process) -> None:
        """Only one that shares the group of its terminal's first process: a shell's job is for `fg` to resume."""
        with suppress(OSError):
            if self._job()[1] == root.pid and self.alive():
                os.kill(self.pid, signal.SIGCONT)

    def on_exit(self, callback: Callable[[], None]) -> None:
        def wait() -> None:
            try:
                self._wait()
            except OSError:
                if self.alive():
                    return  # a kernel without exit events: the terminal's own output and end still tell
            callback()

        threading.Thread(target=wait, name=f"exit-{self.pid}", daemon=True).start()

    def _wait(self) -> None:
        if sys.platform == "linux":
            with open(_pidfd(self.pid), "rb", buffering=0) as handle:
                if self.alive():
                    select.select([handle], [], [])
        else:
            queue = select.kqueue()
            queue.control([select.kevent(self.pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)], 1)
            queue.close()
