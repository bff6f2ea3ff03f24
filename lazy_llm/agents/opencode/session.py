"""One of the sessions in OpenCode's database, where messages and their parts are stored as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lazy_llm.agents.opencode.database import Database
from lazy_llm.agents.opencode.history import History, Message, chosen_title
from lazy_llm.api import Record, dig

FIRST_PAGE, LARGEST_PAGE = 4, 256  # messages to a query
KEPT_REPLIES = 2048
RECENT = 12  # messages, of which one should have counted its tokens
MESSAGES = """SELECT id, time_created, data FROM message \
WHERE session_id = ? AND (time_created, id) < (?, ?)
    ORDER BY time_created DESC, id DESC LIMIT ?"""
# Tool output is most of a session's size. These tests only save parsing: each part's type is
# checked again.
PARTS = """SELECT data FROM part WHERE message_id = ? AND data NOT LIKE '{"type":"tool",%'
    AND data NOT LIKE '%"type":"step-start"}' AND data NOT LIKE '{"reason":%"type":"step-finish"%'
    ORDER BY id"""
ALL_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
TOOLS = (
    """SELECT id, data FROM part WHERE message_id = ? AND data LIKE '%"type":"tool"%' ORDER BY id"""
)


class Call(NamedTuple):
    """A tool call that has begun and not ended."""

    id: str
    tool: str
    input: Record
    by_subagent: bool
    folder: str = ""
    root: str = ""  # of its worktree
    began: float | None = None  # None where it may have waited for another call of its message


class Usage(NamedTuple):
    tokens: int  # in the context
    provider: str
    model: str


class Session(History):
    def __init__(self, database: Database, name: str) -> None:
        self.id, self._database = name, database
        self._settled: dict[str, list[Record]] = {}

    def title(self) -> str:
        rows = self._database.rows("SELECT title FROM session WHERE id = ?", self.id)
        return chosen_title(rows[0][0] if rows else None)

    def usage(self) -> Usage | None:
        """Counted as OpenCode's screen counts it."""
        with self._understanding():
            for _, _, data in islice(self._messages(), RECENT):
                if dig(data, "tokens", "output"):
                    used = data["tokens"]
                    counts = used["input"], used["output"], used["reasoning"]
                    tokens = int(sum(counts) + sum(used["cache"].values()))
                    return Usage(tokens, str(data["providerID"]), str(data["modelID"]))
        return None

    def calls(self) -> list[Call]:
        """Its own, and those of its subagents, whose dialogs it shows."""
        with self._understanding():
            return list(self._calls(by_subagent=False))

    def children(self) -> list[Session]:
        """Its subagents' sessions."""
        rows = self._database.rows(
            "SELECT id FROM session WHERE parent_id = ? ORDER BY id", self.id
        )
        return [Session(self._database, name) for (name,) in rows]

    def undone(self) -> str | None:
        """Its record of an /undo that can still be redone."""
        rows = self._database.rows("SELECT revert FROM session WHERE id = ?", self.id)
        return rows[0][0] if rows else None

    def _place(self) -> Path:
        return self._database.path

    def _messages(self) -> Iterator[Message]:
        before: tuple[Any, Any] = (2**62, "")
        if revert := self.undone():
            query = "SELECT time_created, id FROM message WHERE id = ?"
            before = next(iter(self._database.rows(query, json.loads(revert)["messageID"])), before)
        size = FIRST_PAGE
        while page := self._database.rows(MESSAGES, self.id, *before, size):
            yield from (Message(name, created, json.loads(data)) for name, created, data in page)
            before, size = (page[-1][1], page[-1][0]), min(size * 2, LARGEST_PAGE)

    def _parts(self, message: Message, tools: bool = False) -> list[Record]:
        """A long turn is read again at each step, so the text of its finished replies is kept."""
        if not tools and (kept := self._settled.get(message.id)) is not None:
            return kept
        rows = self._database.rows(ALL_PARTS if tools else PARTS, message.id)
        parts = [json.loads(data) for (data,) in rows]
        if not tools and dig(message.data, "time", "completed"):
            if len(self._settled) >= KEPT_REPLIES:
                self._settled.clear()
            self._settled[message.id] = parts
        return parts

    def _tools(self, message: Message) -> list[tuple[str, Record]]:
        parts = ((name, json.loads(data)) for name, data in self._database.rows(TOOLS, message.id))
        return [(name, part) for name, part in parts if part["type"] == "tool"]

    def _calls(self, by_subagent: bool) -> Iterator[Call]:
        last = next(
            (message for message in self._messages() if message.data["role"] == "assistant"), None
        )
        data = last.data if last else {}
        folder, root = (str(dig(data, "path", key) or "") for key in ("cwd", "root"))
        tools = self._tools(last) if last else []
        for name, part in tools:
            if part["state"]["status"] == "running":
                given, start = dict(part["state"]["input"]), dig(part, "state", "time", "start")
                began = start / 1000 if start and len(tools) == 1 else None
                yield Call(name, part["tool"], given, by_subagent, folder, root, began)
        for child in self.children():
            yield from child._calls(by_subagent=True)
