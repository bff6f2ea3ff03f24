"""From a session's messages, each made of parts, to its turns."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

from lazy_llm.agents.opencode import results, steps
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
UNNAMED = re.compile(r"New session - \d{4}-.*Z")
STRANDED = "The turn stopped before the model read this prompt. It gets it with the next one."
BETWEEN_STEPS_MS = 1000  # from the end of one reply to the start of the next, at most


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
    notice: str = ""  # of ours, in place of the message's steps


class Exchange(NamedTuple):
    turn: Turn
    milliseconds: int | None  # how long it took, which the screen shows under it


def chosen_title(title: object) -> str:
    return title if isinstance(title, str) and not UNNAMED.fullmatch(title) else ""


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


def _overtaken(prompt: Message, older: Iterator[Message]) -> Message | None:
    """The reply that was under way as this prompt was made, if one was."""
    reply = next((message for message in older if message.data["role"] == "assistant"), None)
    end = reply.data["time"].get("completed") if reply else None
    return reply if not end or prompt.created < end else None


def _gave_way(reply: Message, prompt: Message | None) -> bool:
    """Whether a prompt joined the turn after this reply's tool calls, and so began another."""
    end = reply.data["time"].get("completed")
    return bool(prompt and end and prompt.created < end + BETWEEN_STEPS_MS)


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

    def _unanswered(self, note: Note, reply: Message, newest: bool) -> Iterator[Entry[Note]]:
        """What became of a prompt that was made during this reply, and has none of its own."""
        if self._outcome(reply) in (Outcome.INTERRUPTED, Outcome.FAILED):
            yield Role.ASIDE, note._replace(notice=STRANDED), Outcome.INTERRUPTED
        elif not newest:  # the model read it along with the next
            yield Role.ASIDE, note, Outcome.DONE

    def _summary(self, message: Message, older: Iterator[Message]) -> Entry[Note]:
        """One that fails ends the turn that needed it."""
        failed = message.data.get("error") and self._under_way(older)
        return Role.ASIDE, Note(message.id, message, []), self._outcome(message) if failed else None

    def _entries(self) -> Iterator[Entry[Note]]:
        """A prompt that waits for the reply under way is left out, as that turn still grows."""
        with self._understanding():
            (messages,) = tee(self._messages(), 1)  # so that a copy of it can read ahead
            answered = False
            following: Message | None = None  # the prompt of the next turn
            while message := next(messages, None):
                data = message.data
                if data["role"] == "user":
                    parts = self._parts(message)
                    prompt = _prompt(parts)
                    note = Note(message.id, message, [prompt or ""], message.created / 1000)
                    if prompt and not answered and (reply := _overtaken(message, copy(messages))):
                        if following is None and not reply.data["time"].get("completed"):
                            continue
                        yield from self._unanswered(note, reply, newest=following is None)
                    if reports := results.reports(parts):
                        yield Role.ASIDE, note._replace(notice=join_blocks(reports)), None
                    if not self._continues(prompt, parts, copy(messages)):
                        yield Role.CUE if prompt is None else Role.PROMPT, note, None
                        answered, following = False, message
                elif data["role"] != "assistant":
                    raise ValueError("an unknown role")
                elif data.get("summary"):
                    yield self._summary(message, copy(messages))
                else:
                    texts = [text for text in _texts(self._parts(message)) if text.strip()]
                    settled = answered and data["time"].get("completed")
                    outcome = None if answered else self._outcome(message)
                    if not (answered or outcome) and _gave_way(message, following):
                        outcome = Outcome.DONE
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
        data = note.message.data
        completed, error = data["time"].get("completed"), data.get("error")
        if note.notice:
            yield Notice(turn, NoticeKind.INFO, note.notice)
        if data["role"] == "user":
            return
        if not data.get("summary"):
            for part in self._parts(note.message, tools=True):
                if not completed and "time" in part and "end" not in part["time"]:
                    return  # a tool can start before the text ahead of it is stored
                if not _is_added(part):
                    yield from steps.read(part, turn)
        elif completed and not error:
            summary = join_blocks(_texts(self._parts(note.message)))
            yield Notice(turn, NoticeKind.COMPACTION, summary)
        if error and error["name"] != ABORTED:
            yield steps.error(data, turn)
