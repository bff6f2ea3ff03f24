"""The model keeps its to-do list by SQL, and only the statements are on record."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress

from lazy_llm.api import Record, Todo, dig

SCHEMA = """
CREATE TABLE todos (id PRIMARY KEY, title, description, status DEFAULT 'pending', created_at,
                    updated_at);
CREATE TABLE todo_deps (todo_id, depends_on);
"""
CHANGE = re.compile(r"\b(INTO|UPDATE|DELETE\s+FROM)\s+todos\b", re.I)
ROWS = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE, sqlite3.SQLITE_READ)
ALLOWED = (*ROWS, sqlite3.SQLITE_SELECT, sqlite3.SQLITE_TRANSACTION)
FUNCTIONS = ("datetime", "current_timestamp", "like")
MOST_STEPS = 100_000


def query(call: Record) -> str:
    """Empty unless the call changes the list."""
    text = str(dig(call, "arguments", "query"))
    return text if call["name"] == "sql" and CHANGE.search(text) else ""


def _authorize(action: int, _: str | None, name: str | None, *place: str | None) -> int:
    known = action in ALLOWED or (action == sqlite3.SQLITE_FUNCTION and name in FUNCTIONS)
    return sqlite3.SQLITE_OK if known else sqlite3.SQLITE_DENY


def after(last: Record, calls: Iterable[Record]) -> tuple[Todo, ...]:
    """Replays them up to `last`, in memory, where they can touch nothing but those rows."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(SCHEMA)
        database.set_authorizer(_authorize)
        database.set_progress_handler(lambda: 1, MOST_STEPS)
        for call in calls:
            with suppress(sqlite3.Error, ValueError):
                database.executescript(query(call))
            if call == last:
                break
        with suppress(sqlite3.Error):
            rows = database.execute("SELECT title, status FROM todos ORDER BY rowid")
            return tuple(
                Todo(str(title), "completed" if status == "done" else str(status))
                for title, status in rows
            )
    return ()
