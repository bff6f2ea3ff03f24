"""OpenCode's SQLite file, which all its copies share.

It holds credentials too, so three tables alone can be read.
"""

from __future__ import annotations

import sqlite3
import threading
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from lazy_llm.agents.opencode import settings
from lazy_llm.api import NotUnderstood

TABLES = ("session", "message", "part")
# SQLITE_SELECT, _FUNCTION and _RECURSIVE, not all of which Python 3.10 names.
READING = (21, 31, 33)
LOCK_SECONDS = 2.0


def locate(env: Mapping[str, str]) -> Path:
    data = settings.data_folder(env)
    if name := env.get("OPENCODE_DB"):
        return data / name
    usual = data / "opencode.db"
    if usual.exists() or env.get("OPENCODE_DISABLE_CHANNEL_DB") in ("1", "true"):
        return usual
    # A build of another release channel has its own.
    return min(data.glob("opencode-*.db"), default=usual)


def _authorise(action: int, table: str | None, *_: str | None) -> int:
    allowed = table in TABLES if action == sqlite3.SQLITE_READ else action in READING
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


class Database:
    """One connection serves all threads.

    It stays open, as opening one touches the files and would wake a watcher.
    """

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._close: Callable[[], object] = lambda: None

    @property
    def path(self) -> Path:
        return locate(self._env)

    def not_yet_used(self) -> bool:
        """Whether there are only the JSON files of older releases."""
        return not self.path.exists() and (settings.storage_folder(self._env) / "session").is_dir()

    def rows(self, query: str, *values: object) -> list[Any]:
        """All at once, as an open cursor stops OpenCode emptying its log. No file, no rows."""
        path = self.path
        with self._lock:
            try:
                return self._connect(path).execute(query, values).fetchall()
            except FileNotFoundError:
                return []
            except (sqlite3.Error, OSError) as error:
                self._disconnect()
                raise NotUnderstood(f"its database {path} cannot be read: {error}") from error

    def close(self) -> None:
        """A later read opens it again."""
        with self._lock:
            self._disconnect()

    def _connect(self, path: Path) -> sqlite3.Connection:
        inode = path.stat().st_ino
        if self._connection is None or inode != self._inode:
            self._disconnect()
            address = f"{path.absolute().as_uri()}?mode=ro"
            connection = sqlite3.connect(
                address, uri=True, timeout=LOCK_SECONDS, check_same_thread=False
            )
            connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
            connection.set_authorizer(_authorise)
            self._connection, self._inode, self._close = (
                connection,
                inode,
                weakref.finalize(self, connection.close),
            )
        return self._connection

    def _disconnect(self) -> None:
        self._close()
        self._connection = None
