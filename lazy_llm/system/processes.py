"""Processes, identified by id and start time so that a reused id is never mistaken for them."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TypeVar

from lazy_llm.values import frozen

if sys.platform == "linux":
    from lazy_llm.system import process_linux as kernel
else:
    from lazy_llm.system import process_macos as kernel

T = TypeVar("T")
Children = Mapping[int, Sequence[int]]


def _ask(question: Callable[[int], T], about: int, unknown: T) -> T:
    try:
        return question(about)
    except kernel.UNREADABLE:
        return unknown


def _start(pid: int) -> int | None:
    """A number that no change of the clock moves. Stored files hold it, so its unit must stay."""
    return _ask(kernel.start, pid, None)


def _read_table() -> Children:
    """Unlike psutil's children(), this is not lost to one process that cannot be read."""
    children = defaultdict(list)
    for pid in kernel.pids():
        if (parent := _ask(kernel.parent, pid, pid)) != pid:
            children[parent].append(pid)
    return children


_table: ContextVar[Callable[[], Children]] = ContextVar("table", default=_read_table)


@contextmanager
def one_table() -> Iterator[None]:
    """Meanwhile this thread lists the machine's processes once at most, and misses later ones."""
    read = _table.get()
    token = _table.set(cache(read) if read is _read_table else read)
    try:
        yield
    finally:
        _table.reset(token)


@frozen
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

    @staticmethod
    def all() -> list[Process]:
        return list(filter(None, map(Process.find, kernel.pids())))

    def alive(self) -> bool:
        return _start(self.pid) == self.start

    def argv(self) -> list[str]:
        return _ask(kernel.argv, self.pid, [])

    def environ(self) -> dict[str, str]:
        return _ask(kernel.environ, self.pid, {})

    def cwd(self) -> Path | None:
        folder = _ask(kernel.cwd, self.pid, "")
        return Path(folder) if folder else None

    def started_at(self) -> float:
        """Seconds since the epoch, right to within a second."""
        return _ask(kernel.started_at, self.start, 0.0)

    def children(self) -> list[Process]:
        return list(filter(None, map(Process.find, _table.get()().get(self.pid, ()))))

    def family(self) -> list[Process]:
        """This process and its descendants, each after its parent."""
        family = [self] if self.alive() else []
        with one_table():
            for process in family:
                family += [child for child in process.children() if child.pid != self.pid]
        return family

    def input(self) -> str:
        """The name of what it reads: a terminal's path, if it reads one."""
        return _ask(kernel.standard_input, self.pid, "")

    def reads_from(self, tty: str) -> bool:
        """Whether its input is this terminal: not a pipe, nor a terminal inside this one."""
        return self.input() == tty

    def _job(self) -> tuple[bool, int, int]:
        """Whether it runs, its process group, and its terminal's group (below 1 without one)."""
        try:
            state, group, foreground = kernel.job(self.pid)
            return state[:1] not in ("T", "Z"), int(group), int(foreground)
        except kernel.UNREADABLE:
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
                kernel.wait(self.pid, self.alive)
            except OSError:
                if self.alive():
                    return  # a kernel without exit events: the terminal's output and end still tell
            callback()

        threading.Thread(target=wait, name=f"exit-{self.pid}", daemon=True).start()
