"""Makes Linux act as macOS does where our code can tell.

As a program, it stands in for `python -I -c`.

`ps` is the real one. psutil's start times pass through a copy of its rule for clock steps, file
events come only when a writer closes, and kqueue is built on inotify and pidfds.
"""

import ctypes
import os
import select
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
from psutil import _pslinux
from watchdog import events
from watchdog.observers import Observer

LIBC = ctypes.CDLL(None, use_errno=True)
SYS_PIDFD_OPEN = 434
FILTERS = {"KQ_FILTER_READ": -1, "KQ_FILTER_VNODE": -4, "KQ_FILTER_PROC": -5}
FLAGS = {"KQ_EV_ADD": 1, "KQ_EV_CLEAR": 32, "KQ_NOTE_EXIT": 1 << 31}
NOTES = {"KQ_NOTE_DELETE": 1, "KQ_NOTE_WRITE": 2, "KQ_NOTE_EXTEND": 4, "KQ_NOTE_RENAME": 32}
IN_MODIFY, IN_ATTRIB, IN_ENTRIES, IN_MOVE_SELF = 0x2, 0x4, 0x3C0, 0x800


def kevent(ident, filter=-1, flags=1, fflags=0):
    return SimpleNamespace(ident=ident, filter=filter, flags=flags, fflags=fflags)


class Kqueue:
    def __init__(self):
        self.poll, self.events, self.inodes = select.epoll(), {}, {}

    def control(self, changes, count, timeout=None):
        for event in changes or ():
            handle = self._source(event)
            self.events[handle] = event
            self.poll.register(handle, select.EPOLLIN)
        found = []
        while count and not found:
            found = [self.events[handle] for handle, _ in self.poll.poll() if self._fires(handle)]
        return found

    def _source(self, event):
        if event.filter == select.KQ_FILTER_READ:
            return os.dup(event.ident)
        if event.filter == select.KQ_FILTER_PROC:
            if (handle := LIBC.syscall(SYS_PIDFD_OPEN, event.ident, 0)) < 0:
                raise ProcessLookupError
            return handle
        assert event.flags & select.KQ_EV_CLEAR, "it would fire for ever"
        path, handle = f"/proc/self/fd/{event.ident}", LIBC.inotify_init1(os.O_CLOEXEC)
        masks = {
            select.KQ_NOTE_WRITE: IN_ENTRIES if os.path.isdir(path) else IN_MODIFY,
            select.KQ_NOTE_DELETE: 0 if os.path.isdir(path) else IN_ATTRIB,  # its link count
            select.KQ_NOTE_RENAME: IN_MOVE_SELF,
        }
        mask = sum(mask for note, mask in masks.items() if event.fflags & note)
        LIBC.inotify_add_watch(handle, path.encode(), mask)
        self.inodes[handle] = os.fstat(event.ident).st_ino
        return handle

    def _fires(self, handle):
        """Closing a descriptor ends its events."""
        if handle not in self.inodes:
            return True
        os.read(handle, 1 << 16)
        try:
            return os.fstat(self.events[handle].ident).st_ino == self.inodes[handle]
        except OSError:
            return False

    def close(self):
        self.poll.close()
        for handle in self.events:
            os.close(handle)


def pretend(patch, step):
    """`patch` is like setattr. `step` gives the seconds by which the clock has been stepped."""
    booted, since_boot = psutil.boot_time(), _pslinux.Process.create_time
    schedule = Observer.schedule

    def create_time(process, monotonic=False):
        return booted + since_boot(process, monotonic=True) + (0 if monotonic else abs(step()))

    def on_close_only(observer, handler, path, event_filter, **options):
        kinds = [
            events.FileClosedEvent if kind is events.FileModifiedEvent else kind
            for kind in event_filter
        ]
        return schedule(observer, handler, path, event_filter=kinds, **options)

    patch(sys, "platform", "darwin")
    patch(psutil, "LINUX", False)
    patch(psutil, "OSX", True)
    patch(_pslinux.Process, "create_time", create_time)
    patch(Observer, "schedule", on_close_only)
    for name, value in (FILTERS | FLAGS | NOTES | {"kqueue": Kqueue, "kevent": kevent}).items():
        patch(select, name, value)


if __name__ == "__main__":
    import asyncio  # noqa: F401 - it must choose its selector first
    import sysconfig

    import pydantic  # noqa: F401 - it reads sysconfig, whose file is named for the platform
    import pynvim  # noqa: F401

    sysconfig.get_config_vars()
    clock, _, _, code, *arguments = sys.argv[1:]
    pretend(setattr, lambda: int(Path(clock).read_text() or 0))
    sys.argv = ["-c", *arguments]
    exec(code)
