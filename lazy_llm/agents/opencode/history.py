"""From a session's messages, each made of parts, to its turns."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

from lazy_llm.conversation.jsonl import Record
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn, join_blocks

# The errors of a tool call that end its turn.
REFUSALS = ("rejected permission to use this specific tool call.", "dismissed this question")


class Message(NamedTuple):
    id: str
    created: int  # milliseconds since the epoch
    data: Record


class Exchange(NamedTuple):
    turn: Turn
    milliseconds: int | None  # how long it took, which the screen shows under it


def _authored(parts: list[Record], kind: str) -> list[Record]:
    """Without what OpenCode adds for the model, and what plugins add for the screen."""
    return [p for p in parts if p["type"] == kind and not p.get("synthetic") and not p.get("ignored")]


def _prompt(parts: list[Record]) -> str | None:
    """None for what OpenCode says in the user's name, such as a background task's result."""
    texts = [part["text"] for part in _authored(parts, "text")]
    texts += [part["prompt"] for part in _authored(parts, "subtask")]
    texts = texts or [f"[{part.get('filename', 'file')}]" for part in _authored(parts, "file")]
    known = ("text", "file", "compaction", "agent")
    if not texts and any(part["type"] not in known for part in parts):
        raise ValueError("a prompt of an unknown kind")
    return join_blocks(texts) if texts else None


def _texts(parts: list[Record]) -> list[str]:
    texts = [part["text"] for part in _authored(parts, "text")]
    if not texts and any("text" in p and p["type"] not in ("text", "reasoning") for p in parts):
        raise ValueError("text of an unknown kind")
    return texts


def _compaction(parts: list[Record]) -> Record | None:
    return next((part for part in parts if part["type"] == "compaction"), None)


class History(Conversation):
    @abstractmethod
    def _place(self) -> Path: ...

    @abstractmethod
    def _messages(self) -> Iterator[Message]:
        """Newest first, without those that /undo hides: they are deleted only with the next prompt."""

    @abstractmethod
    def _parts(self, message: Message) -> list[Record]:
        """Tool calls may be left out."""

    @abstractmethod
    def _tools(self, message: Message) -> list[tuple[str, Record]]: ...

    def turns(self) -> Iterator[Turn]:
        return (exchange.turn for exchange in self.exchanges())

    def exchanges(self) -> Iterator[Exchange]:
        with self._understanding():
            yield from self._exchanges()

    @contextmanager
    def _understanding(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
            problem = "holds records in a form that is not known"
            raise NotUnderstood(f"its session {self.id} in {self._place()} {problem}") from error

    def _ends_turn(self, message: Message) -> bool:
        if not message.data["time"].get("completed"):
            return False
        if message.data.get("error") or message.data.get("finish") != "tool-calls":
            return True
        errors = (str(part["state"].get("error")) for _, part in self._tools(message))
        return any(error.endswith(REFUSALS) for error in errors)

    def _under_way(self, older: Iterator[Message]) -> bool:
        """Whether a turn was still open after these messages, which are newest first."""
        compacted = False
        for message in older:
            if message.data["role"] == "user":
                parts = self._parts(message)
                if _prompt(parts) is not None:
                    return True
                if compaction := _compaction(parts):
                    if compaction.get("auto") is False:
                        return False
                    compacted = True
            elif not message.data.get("summary"):
                cut_short = compacted and message.data.get("finish") != "stop"
                return cut_short or not self._ends_turn(message)
        return False

    def _is_replay(self, prompt: str, older: Iterator[Message]) -> bool:
        """When a request overflows the context, OpenCode compacts it and writes the prompt again."""
        summary = next(older, None)
        if summary is None or summary.data["role"] != "assistant" or not summary.data.get("summary"):
            return False
        asked = (self._parts(message) for message in older if message.data["role"] == "user")
        compaction, original = [*islice(asked, 2), [], []][:2]
        if not (_compaction(compaction) or {}).get("overflow"):
            return False
        words = _prompt(original)
        return words is not None and prompt.startswith(words)  # it names attachments after the text

    def _continues(self, prompt: str | None, parts: list[Record], older: Iterator[Message]) -> bool:
        """Whether a message in the user's name belongs to the turn before it."""
        if prompt is not None:
            return self._is_replay(prompt, older)
        return _compaction(parts) is not None or self._under_way(older)

    def _exchanges(self) -> Iterator[Exchange]:
        texts: list[str] = []  # newest first
        last: Message | None = None
        newest = True
        (messages,) = tee(self._messages(), 1)  # so that a copy of it can read ahead
        while message := next(messages, None):
            if message.data["role"] == "assistant":
                if not message.data.get("summary"):
                    last = last or message
                    texts += reversed(_texts(self._parts(message)))
                continue
            if message.data["role"] != "user":
                raise ValueError("an unknown role")
            parts = self._parts(message)
            prompt = _prompt(parts)
            if self._continues(prompt, parts, copy(messages)):
                continue
            response = join_blocks(reversed(texts))
            if prompt is not None or response:  # a `!` command has neither
                done = not newest or (last is not None and self._ends_turn(last))
                turn = Turn(message.id, prompt or "", response, message.created / 1000, done)
                end = last.data["time"].get("completed") if last else None
                yield Exchange(turn, end - message.data["time"]["created"] if end else None)
                newest = False
            texts, last = [], None
        if response := join_blocks(reversed(texts)):
            yield Exchange(Turn(f"{self.id}-start", "", response), None)
