"""From a session's messages, each made of parts, to its turns."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

from lazy_llm.agents.opencode import steps
from lazy_llm.api import (
    Entry,
    Folded,
    Notice,
    NoticeKind,
    NotUnderstood,
    Opening,
    Outcome,
    Record,
    Role,
    Step,
    Turn,
    formats,
    join_blocks,
)

ABORTED = "MessageAbortedError"
# The errors of a tool call that end its turn.
REFUSALS = ("rejected permission to use this specific tool call.", "dismissed this question")


class Message(NamedTuple):
    id: str
    created: int  # milliseconds since the epoch
    data: Record


class Note(NamedTuple):
    key: str
    message: Message
    texts: list[str]
    time: float | None = None  # of a prompt
    change: object = None  # new at each read, while the message's parts may change


class Exchange(NamedTuple):
    turn: Turn
    milliseconds: int | None  # how long it took, which the screen shows under it


def _is_added(part: Record) -> bool:
    """By OpenCode for the model, or by a plugin for the screen."""
    return bool(part.get("synthetic") or part.get("ignored"))


def _authored(parts: list[Record], kind: str) -> list[Record]:
    return [part for part in parts if part["type"] == kind and not _is_added(part)]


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


class History(Folded[Note]):
    @abstractmethod
    def _place(self) -> Path: ...

    @abstractmethod
    def _messages(self) -> Iterator[Message]:
        """Newest first, without those that /undo hides: only the next prompt deletes them."""

    @abstractmethod
    def _parts(self, message: Message, tools: bool = False) -> list[Record]:
        """Tool calls may be left out, unless they are asked for."""

    @abstractmethod
    def _tools(self, message: Message) -> list[tuple[str, Record]]: ...

    def exchanges(self) -> Iterator[Exchange]:
        for draft in self._drafts():
            messages = (note.message.data for _, note, _ in draft.entries)
            replies = (m for m in messages if m["role"] == "assistant" and not m.get("summary"))
            with self._understanding():
                last, start = next(replies, None), draft.start.message.data
                end = last["time"].get("completed") if last and start else None
                took = end - start["time"]["created"] if end else None
            yield Exchange(self._turn(draft), took)

    @contextmanager
    def _understanding(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
            problem = "holds records in a form that is not known"
            raise NotUnderstood(f"its session {self.id} in {self._place()} {problem}") from error

    def _outcome(self, message: Message) -> Outcome | None:
        """How its turn ends with this reply, if it does."""
        if not message.data["time"].get("completed"):
            return None
        if error := message.data.get("error"):
            return Outcome.INTERRUPTED if formats.dig(error, "name") == ABORTED else Outcome.FAILED
        if message.data.get("finish") != "tool-calls":
            return Outcome.DONE
        errors = (str(part["state"].get("error")) for _, part in self._tools(message))
        return Outcome.INTERRUPTED if any(text.endswith(REFUSALS) for text in errors) else None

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
                return cut_short or not self._outcome(message)
        return False

    def _is_replay(self, prompt: str, older: Iterator[Message]) -> bool:
        """When a request overflows the context, OpenCode compacts it and repeats the prompt."""
        summary = next(older, None)
        if (
            summary is None
            or summary.data["role"] != "assistant"
            or not summary.data.get("summary")
        ):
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

    def _entries(self) -> Iterator[Entry[Note]]:
        with self._understanding():
            (messages,) = tee(self._messages(), 1)  # so that a copy of it can read ahead
            answered = False
            while message := next(messages, None):
                data = message.data
                if data["role"] == "user":
                    parts = self._parts(message)
                    prompt = _prompt(parts)
                    note = Note(message.id, message, [prompt or ""], message.created / 1000)
                    if not self._continues(prompt, parts, copy(messages)):
                        yield Role.CUE if prompt is None else Role.PROMPT, note, None
                        answered = False
                    elif _compaction(parts):
                        yield Role.ASIDE, note, None
                elif data["role"] != "assistant":
                    raise ValueError("an unknown role")
                elif not data.get("summary"):
                    texts = [text for text in _texts(self._parts(message)) if text.strip()]
                    settled = answered and data["time"].get("completed")
                    outcome = None if answered else self._outcome(message)
                    note = Note(message.id, message, texts, change=None if settled else object())
                    yield Role.TEXT if texts else Role.WORK, note, outcome
                    answered = True
        if answered:  # its beginning is lost
            yield Role.CUE, Note(f"{self.id}-start", Message("", 0, {}), [""]), Outcome.DONE

    def _opening(self, note: Note) -> Opening:
        return note.key, note.texts[0], note.time

    def _texts(self, note: Note) -> list[str]:
        return note.texts

    def _steps(self, note: Note, turn: str) -> Iterator[Step]:
        completed = note.message.data["time"].get("completed")
        for part in self._parts(note.message, tools=True):
            if not completed and "time" in part and "end" not in part["time"]:
                return  # a tool can start before the text ahead of it is stored
            if not _is_added(part):
                yield from steps.read(part, turn)
        error = note.message.data.get("error")
        if error and error["name"] != ABORTED:
            yield Notice(turn, NoticeKind.ERROR, str(error["data"].get("message", error["name"])))
