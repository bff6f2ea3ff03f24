"""What Linux's /proc says of a process. Not through psutil, whose import would slow each pull."""

from __future__ import annotations

import os
import select
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile

SYS_PIDFD_OPEN = 434
UNREADABLE: tuple[type[Exception], ...] = (OSError, IndexError, ValueError)
DELETED = " (deleted)"
CHUNK_BYTES = 64 * 1024


def _read(path: str) -> bytes:
    handle = os.open(path, os.O_RDONLY)  # at half the cost of a file object
    try:
        data = chunk = os.read(handle, CHUNK_BYTES)
        while len(chunk) == CHUNK_BYTES:  # these files come short only at their end
            chunk = os.read(handle, CHUNK_BYTES)
            data += chunk
        return data
    finally:
        os.close(handle)


def _stat(pid: int) -> list[bytes]:
    """The fields from the third to the start time."""
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split(maxsplit=20)


def pids() -> list[int]:
    return sorted(int(name) for name in os.listdir("/proc") if name.isdigit())


def parent(pid: int) -> int:
    return int(_stat(pid)[1])


def start(pid: int) -> int | None:
    """In ticks since boot. None for one that has exited."""
    fields = _stat(pid)
    return None if fields[0] in (b"Z", b"X") else int(fields[19])


@lru_cache(maxsize=256)
def started_at(start: int) -> float:
    """The first estimate is kept: a clock step moves the boot time, but not agents' records."""
    booted = _read("/proc/stat").partition(b"\nbtime ")[2].partition(b"\n")[0]
    return int(booted) + start / os.sysconf("SC_CLK_TCK")


def argv(pid: int) -> list[str]:
    """A program that has renamed itself may have left one string, with spaces between the words."""
    line = os.fsdecode(_read(f"/proc/{pid}/cmdline"))
    if not line.endswith("\0"):
        return line.removesuffix(" ").split(" ") if line else []
    return line[:-1].split("\0" if "\0" in line[:-1] else " ")


def environ(pid: int) -> dict[str, str]:
    entries = os.fsdecode(_read(f"/proc/{pid}/environ")).split("\0")
    pairs = (entry.partition("=") for entry in takewhile(bool, entries))
    return {name: value for name, equals, value in pairs if name and equals}


def cwd(pid: int) -> str:
    folder = os.readlink(f"/proc/{pid}/cwd")
    return folder if os.path.exists(folder) else folder.removesuffix(DELETED)


def standard_input(pid: int) -> str:
    return os.readlink(f"/proc/{pid}/fd/0")


def job(pid: int) -> list[str]:
    """Its state, its process group and its terminal's group."""
    fields = _stat(pid)
    return [fields[at].decode() for at in (0, 2, 5)]


def wait(pid: int, alive: Callable[[], bool]) -> None:
    """The call is by number, as Pythons built for an old C library have no os.pidfd_open."""
    import ctypes

    arguments = map(ctypes.c_long, (SYS_PIDFD_OPEN, pid, 0))
    if (number := ctypes.CDLL(None, use_errno=True).syscall(*arguments)) < 0:
        raise OSError(ctypes.get_errno(), "pidfd_open")
    with open(number, "rb", buffering=0) as handle:
        if alive():  # or else the id may be another's by now
            select.select([handle], [], [])
