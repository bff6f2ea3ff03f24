"""File events, for files and folders that may not exist yet."""

from __future__ import annotations

import select
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from lazy_llm.system import log
from lazy_llm.system.kqueue import FileQueue

# Opens and closes are left out, or our own reads would wake us.
CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._paths: frozenset[Path] = frozenset()
        self._watches: dict[Path, ObservedWatch] = {}
        self._observer = Observer()
        self._queue = FileQueue(changed) if hasattr(select, "kqueue") else None
        if not self._queue:
            self._observer.start()

    def watch(self, paths: Iterable[Path]) -> None:
        """Report changes to these files, and to the entries of these folders, and to no others.

        A missing path is reported when its next ancestor appears: call again then, to follow it
        down.
        """
        self._paths = frozenset(path.resolve() for path in paths)
        if self._queue:
            self._queue.watch(self._paths)
            return
        folders = {
            next(folder for folder in (path, *path.parents) if folder.is_dir())
            for path in self._paths
        }
        for folder in self._watches.keys() - folders:
            with suppress(KeyError):
                self._observer.unschedule(self._watches.pop(folder))
        for folder in folders - self._watches.keys():
            with log.swallowing("watching a folder", OSError):  # output still prompts a look
                self._watches[folder] = self._observer.schedule(
                    self, str(folder), event_filter=CHANGES
                )
                self._changed()  # it may have changed before the watch began

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        touched = [Path(str(name)) for name in (event.src_path, event.dest_path) if name]
        if any(
            path.is_relative_to(name) or name.parent == path
            for path in self._paths
            for name in touched
        ):
            self._changed()

    def stop(self) -> None:
        (self._queue or self._observer).stop()
