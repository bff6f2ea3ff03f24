"""Records grouped by the prompt that they follow."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from itertools import takewhile

from lazy_llm.agents.aider.journal import Journal
from lazy_llm.agents.aider.records import Kind, Record, is_command
from lazy_llm.api import NotUnderstood, Turn, frozen, join_blocks

THINKING = re.compile(
    r"\A<(?:thinking-content-\w+|think)>.*?(?:</(?:thinking-content-\w+|think)>\s*|\Z)", re.DOTALL
)
CLEARED = (b"All chat history cleared.", b"All files dropped and chat history cleared.")
WATCHED = b"Processing your request..."  # all that is logged for an AI comment in a watched file
LAST_NOTE = re.compile(rb"You can use /undo|Run shell command.*: n\Z")
SILENT = (b"", b"<blank>", b"/exit", b"/quit")
CHAT_COMMAND = re.compile(rb"/\S+\s+(.*)", re.DOTALL)


@frozen
class Exchange:
    offset: int
    prompt: bytes
    records: list[Record]  # oldest first

    def count(self, kind: Kind) -> int:
        return sum(record.kind is kind for record in self.records)

    @property
    def is_turn(self) -> bool:
        return bool(self.prompt and not is_command(self.prompt)) or bool(
            self.replies or self.count(Kind.PROMPT)
        )

    @property
    def is_local(self) -> bool:
        """A command that has asked no model."""
        return bool(self.prompt) and not self.is_turn

    @property
    def is_told(self) -> bool:
        return self.is_turn or not (self.prompt.strip() in SILENT or self.clears)

    @property
    def owed(self) -> int:
        """Requests less outcomes: negative where an earlier prompt's reply has landed here."""
        return bool(self.prompt and self.is_turn) + self.count(Kind.PROMPT) - self.outcomes

    @property
    def at_rest(self) -> bool:
        """Whether no further reply can follow, as one does after a confirm or a failed edit."""
        ending = list(takewhile(lambda record: record.kind is not Kind.HEADER, self.records))[-1:]
        return any(
            last.kind in (Kind.USAGE, Kind.FAILURE) or LAST_NOTE.match(last.body) for last in ending
        )

    @property
    def clears(self) -> bool:
        return is_command(self.prompt) and any(record.body in CLEARED for record in self.records)

    @property
    def replies(self) -> list[bytes]:
        """Without those that broke off and were asked for again."""
        found: list[bytes] = []
        whole = 0
        for record in self.records:
            if record.kind is Kind.REPLY:
                found.append(record.body)
            elif record.kind is Kind.USAGE:
                whole = len(found)
            elif record.body.startswith(b"Retrying in "):
                del found[whole:]
        return found

    @property
    def outcomes(self) -> int:
        """How many requests to the model ended here, well or badly."""
        retries = sum(record.body.startswith(b"Retrying in ") for record in self.records)
        return max(len(self.replies), self.count(Kind.USAGE) + self.count(Kind.FAILURE) - retries)

    def turn(self, encoding: str) -> Turn:
        if self.count(Kind.ALIEN):
            raise NotUnderstood("its history holds records in a form that is not known")
        response = join_blocks(
            THINKING.sub("", reply.decode(encoding, "replace")) for reply in self.replies
        )
        typed = b"" if self.prompt == WATCHED else self.prompt
        prompt = re.sub(r"\A (?=[/!])", "", typed.decode(encoding, "replace"))
        return Turn(str(self.offset), prompt, response, done=self.outcomes > 0)


def _split(newest_first: Iterable[Record]) -> Iterator[Exchange]:
    following: list[Record] = []
    for record in newest_first:
        if record.kind is Kind.PROMPT or (record.kind is Kind.NOTE and record.body == WATCHED):
            yield Exchange(record.offset, record.body, following[::-1])
            following = []
        else:
            following.append(record)
    if following:
        yield Exchange(following[-1].offset, b"", following[::-1])


def _continues(older: Exchange, newer: Exchange) -> bool:
    """Aider logs as prompts what it passes on: /ask's words, an architect's plan for the editor."""
    command = CHAT_COMMAND.fullmatch(older.prompt) if not older.records else None
    passed = [command[1]] if command else older.replies[-1:]
    words = newer.prompt.split()
    if not (passed and words):
        return False
    plan = THINKING.sub("", passed[0].decode("latin-1")).encode("latin-1")
    confirmed = any(record.body.startswith(b"Edit the files?") for record in older.records)
    return plan.split() == words and (bool(command) or confirmed or len(words) > 1)


def read(journal: Journal, span: range, sent: Container[int] = ()) -> Iterator[Exchange]:
    """Newest first. What precedes the first prompt comes last, with an empty one.

    `sent` has the offsets of ours.
    """
    newer = None
    for older in _split(
        takewhile(lambda record: record.offset >= span.start, journal.newest_first(span))
    ):
        if newer and newer.offset not in sent and _continues(older, newer):
            passed = Record(Kind.PROMPT, newer.offset, b"")
            older = Exchange(older.offset, older.prompt, [*older.records, passed, *newer.records])
        elif newer:
            yield newer
        newer = older
    if newer:
        yield newer
