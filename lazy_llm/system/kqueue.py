"""File events on macOS. FSEvents tells of an append only once the writer closes the file."""

from __future__ import annotations

import os
import select
import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from lazy_llm.system import log
from lazy_llm.system.files import newest_first

kernel: Any = select  # its kqueue names are unknown to a type checker on Linux

NEWEST_ENTRIES = 16  # each takes a descriptor, and macOS gives a process 256
OPEN_FLAGS = getattr(os, "O_EVTONLY", os.O_RDONLY) | os.O_NONBLOCK

Inode = tuple[int, int]


def _newest_files(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(newest_first(filter(os.path.isfile, folder.iterdir())))[:NEWEST_ENTRIES]
    return []


def _targets(paths: Iterable[Path]) -> dict[Inode, Path]:
    """A folder's own events are only for entries that come and go, so its files are watched too."""
    found = {}
    for path in paths:
        nearest = next(one for one in (path, *path.parents) if os.path.exists(one))
        for target in (nearest, *_newest_files(path)):
            with suppress(OSError):
                info = target.stat()
                found[info.st_dev, info.st_ino] = target
    return found


class FileQueue:
    """It follows files, not names: after each change, call `watch` again."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._handles: dict[Inode, int] = {}
        self._lock = threading.Lock()
        self._stopped = False
        self._queue = kernel.kqueue()
        self._bell, self._rope = os.pipe()  # closing the rope ends the thread
        self._queue.control([kernel.kevent(self._bell, kernel.KQ_FILTER_READ)], 0)
        threading.Thread(target=self._listen, name="kqueue", daemon=True).start()

    def watch(self, paths: Iterable[Path]) -> None:
        targets = _targets(paths)
        with self._lock:
            if self._stopped:
                return
            for inode in self._handles.keys() - targets.keys():
                os.close(self._handles.pop(inode))
            before = len(self._handles)
            for inode in targets.keys() - self._handles.keys():
                with log.swallowing("watching a file", OSError):  # output still prompts a look
                    self._handles[inode] = self._add(targets[inode])
            added = len(self._handles) > before
        if added:
            self._changed()  # it may have changed before the watch began

    def _add(self, path: Path) -> int:
        notes = (
            kernel.KQ_NOTE_WRITE
            | kernel.KQ_NOTE_EXTEND
            | kernel.KQ_NOTE_DELETE
            | kernel.KQ_NOTE_RENAME
        )
        flags = kernel.KQ_EV_ADD | kernel.KQ_EV_CLEAR
        handle = os.open(path, OPEN_FLAGS)
        try:
            self._queue.control([kernel.kevent(handle, kernel.KQ_FILTER_VNODE, flags, notes)], 0)
        except OSError:
            os.close(handle)
            raise
        return handle

    def _listen(self) -> None:
        with closing(self._queue):
            while all(event.ident != self._bell for event in self._queue.control(None, 64)):
                self._changed()
        os.close(self._bell)

    def stop(self) -> None:
        with self._lock:
            if not self._stopped:
                self._stopped = True
                for handle in (*self._handles.values(), self._rope):
                    os.close(handle)
