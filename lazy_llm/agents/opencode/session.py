"""One of OpenCode's sessions: messages, each made of parts, both stored as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from lazy_llm.agents.opencode.database import Database
from lazy_llm.conversation.jsonl import Record
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn, join_blocks

FIRST_PAGE, LARGEST_PAGE = 4, 256  # messages to a query
REFUSALS = ("rejected permission to use this specific tool call.", "dismissed this question")  # these end a turn
MESSAGES = """SELECT id, time_created, data FROM message WHERE session_id = ? AND (time_created, id) < (?, ?)
    ORDER BY time_created DESC, id DESC LIMIT ?"""
# Tool output is most of a session's size. These tests only save parsing: each part's type is checked again.
PARTS = """SELECT data FROM part WHERE message_id = ? AND data NOT LIKE '{"type":"tool",%' ORDER BY id"""
TOOLS = """SELECT id, data FROM part WHERE message_id = ? AND data LIKE '%"type":"tool"%' ORDER BY id"""


class Message(NamedTuple):
    id: str
    created: int  # milliseconds since the epoch
    data: Record


class Exchange(NamedTuple):
    turn: Turn
    milliseconds: int | None  # how long it took, which the screen shows under it


class Call(NamedTuple):
    """A tool call that has begun and not ended."""

    id: str
    tool: str
    input: Record
    by_subagent: bool


def _prompt(parts: list[Record]) -> str | None:
    """None for what OpenCode says in the user's name: a compaction, its "continue", a shell command's heading."""
    texts = [part["text"] for part in parts if part["type"] == "text" and not part.get("synthetic")]
    texts += [part["prompt"] for part in parts if part["type"] == "subtask"]
    texts = texts or [f"[{part.get('filename', 'file')}]" for part in parts if part["type"] == "file"]
    if not texts and any(part["type"] not in ("text", "compaction", "agent") for part in parts):
        raise ValueError("a prompt of an unknown kind")
    return join_blocks(texts) if texts else None


def _texts(message: Message, parts: list[Record]) -> list[str]:
    texts = [p["text"] for p in parts if p["type"] == "text" and not p.get("synthetic") and not p.get("ignored")]
    if not texts and any("text" in part and part["type"] not in ("text", "reasoning") for part in parts):
        raise ValueError(f"text of an unknown kind in {message.id}")
    return texts


class Session(Conversation):
    def __init__(self, database: Database, name: str) -> None:
        self.id, self._database = name, database

    def turns(self) -> Iterator[Turn]:
        return (exchange.turn for exchange in self.exchanges())

    def exchanges(self) -> Iterator[Exchange]:
        try:
            yield from self._exchanges()
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
            raise self._alien() from error

    def calls(self) -> list[Call]:
        """Its own, and those of its subagents, whose dialogs it shows."""
        try:
            return list(self._calls(by_subagent=False))
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
            raise self._alien() from error

    def undone(self) -> str | None:
        """Its record of an /undo that can still be redone."""
        rows = self._database.rows("SELECT revert FROM session WHERE id = ?", self.id)
        return rows[0][0] if rows else None

    def _alien(self) -> NotUnderstood:
        return NotUnderstood(f"its database {self._database.path} holds records in a form that is not known")

    def _messages(self) -> Iterator[Message]:
        """Newest first, without those that /undo hides: they are deleted only with the next prompt."""
        before: tuple[Any, Any] = (2**62, "")
        if revert := self.undone():
            query = "SELECT time_created, id FROM message WHERE id = ?"
            before = next(iter(self._database.rows(query, json.loads(revert)["messageID"])), before)
        size = FIRST_PAGE
        while page := self._database.rows(MESSAGES, self.id, *before, size):
            yield from (Message(name, created, json.loads(data)) for name, created, data in page)
            before, size = (page[-1][1], page[-1][0]), min(size * 2, LARGEST_PAGE)

    def _parts(self, message: Message) -> list[Record]:
        return [json.loads(data) for (data,) in self._database.rows(PARTS, message.id)]

    def _tools(self, message: Message) -> list[tuple[str, Record]]:
        parts = ((name, json.loads(data)) for name, data in self._database.rows(TOOLS, message.id))
        return [(name, part) for name, part in parts if part["type"] == "tool"]

    def _ends_turn(self, message: Message) -> bool:
        if not message.data["time"].get("completed"):
            return False
        if message.data.get("error") or message.data.get("finish") != "tool-calls":
            return True
        return any(str(part["state"].get("error")).endswith(REFUSALS) for _, part in self._tools(message))

    def _exchanges(self) -> Iterator[Exchange]:
        texts: list[str] = []  # newest first
        last: Message | None = None
        newest = True
        for message in self._messages():
            if message.data["role"] == "assistant":
                if not message.data.get("summary"):
                    last = last or message
                    texts += reversed(_texts(message, self._parts(message)))
            elif message.data["role"] != "user":
                raise ValueError("an unknown role")
            elif (prompt := _prompt(self._parts(message))) is not None:
                done = not newest or (last is not None and self._ends_turn(last))
                turn = Turn(message.id, prompt, join_blocks(reversed(texts)), message.created / 1000, done)
                end = last.data["time"].get("completed") if last else None
                yield Exchange(turn, end - message.data["time"]["created"] if end else None)
                texts, last, newest = [], None, False
        if response := join_blocks(reversed(texts)):
            yield Exchange(Turn(f"{self.id}-start", "", response), None)

    def _calls(self, by_subagent: bool) -> Iterator[Call]:
        last = next((message for message in self._messages() if message.data["role"] == "assistant"), None)
        for name, part in self._tools(last) if last else ():
            if part["state"]["status"] == "running":
                yield Call(name, part["tool"], dict(part["state"]["input"]), by_subagent)
        for (child,) in self._database.rows("SELECT id FROM session WHERE parent_id = ? ORDER BY id", self.id):
            yield from Session(self._database, child)._calls(by_subagent=True)
