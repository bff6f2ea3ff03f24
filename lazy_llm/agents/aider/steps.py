"""The steps in Aider's history. It records neither a command's output nor its status."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterator
from functools import partial

from lazy_llm.agents.aider.exchanges import THINKING, Exchange
from lazy_llm.agents.aider.records import Kind, Record
from lazy_llm.api import (
    Conversation,
    Edit,
    LazyTurn,
    Notice,
    NoticeKind,
    Outcome,
    PromptStep,
    Source,
    Step,
    Text,
    Thinking,
    Turn,
    tools,
)

TAGS = re.compile(r"</?think[\w-]*>")
APPLIED, RUNNING = "Applied edit to ", "Running "
# A file's name stands just before the fence, or just inside it.
BLOCK = re.compile(
    r"^(?P<path>[^`\n]+)\n(?:```.*\n)?<{5,9} SEARCH\n"
    r"(?P<old>(?s:.*?))^={5,9}\n(?P<new>(?s:.*?))^>{5,9} REPLACE",
    re.MULTILINE,
)

Told = tuple[Turn, Exchange, bool]  # with whether Aider may still add to it


def _edits(path: str, reply: str, turn: str) -> list[Edit]:
    """Only the path is known where the reply is in another of Aider's edit formats."""
    blocks = (block for block in BLOCK.finditer(reply) if block["path"].strip() == path)
    edits = [Edit(turn, "", path, block["old"], block["new"]) for block in blocks]
    return edits or [Edit(turn, "", path)]


def _read(record: Record, reply: bytes, encoding: str, turn: str) -> Iterator[Step]:
    text = record.body.decode(encoding, "replace")
    if record.kind is Kind.REPLY:
        thought = match[0] if (match := THINKING.match(text)) else ""
        yield Thinking(turn, TAGS.sub("", thought).strip())
        yield Text(turn, text.removeprefix(thought))
    elif record.kind is Kind.FAILURE and not text.startswith("^C"):
        yield Notice(turn, NoticeKind.ERROR, text)
    elif text.startswith(APPLIED):
        yield from _edits(text.removeprefix(APPLIED), reply.decode(encoding, "replace"), turn)
    elif text.startswith(RUNNING):
        yield from tools.called(turn, record.offset, "run", {"command": text.removeprefix(RUNNING)})


def _outcome(exchange: Exchange) -> Outcome:
    ends = [record for record in exchange.records if record.kind in (Kind.USAGE, Kind.FAILURE)]
    if ends and ends[-1].kind is Kind.FAILURE:
        return Outcome.INTERRUPTED if ends[-1].body.startswith(b"^C") else Outcome.FAILED
    return Outcome.INTERRUPTED if exchange.prompt and not exchange.outcomes else Outcome.DONE


class Exchanges(Conversation):
    """Aider's records come in exchanges, as it takes a whole one to tell which copy wrote it."""

    _encoding: str

    @abstractmethod
    def told(self) -> Iterator[Told]:
        """Newest first."""

    def turns(self) -> Iterator[Turn]:
        return (turn for turn, _, _ in self.told())

    def _sources(self, exchange: Exchange, turn: str) -> Iterator[Source]:
        reply, kept = b"", exchange.replies
        for record in exchange.records:
            reply = record.body if record.kind is Kind.REPLY else reply
            if record.kind is not Kind.REPLY or reply in kept:
                yield Source(
                    record.offset, record, partial(_read, record, reply, self._encoding, turn)
                )

    def _lazy_turns(self) -> Iterator[LazyTurn]:
        for turn, exchange, underway in self.told():
            prompt = PromptStep(turn.id, turn.prompt, turn.time)
            outcome = None if underway else _outcome(exchange)
            yield LazyTurn(prompt, self._sources(exchange, turn.id), outcome)
