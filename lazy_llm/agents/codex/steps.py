"""The steps in the records of one turn."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from lazy_llm.agents.codex import outputs
from lazy_llm.agents.codex.records import Kind, Note, text_of
from lazy_llm.agents.codex.traffic import Traffic
from lazy_llm.api import Notice, NoticeKind, Record, Step, Text, Thinking, tool_input

# The steps of these depend on the ones before.
JOINED = (Kind.CALL, Kind.RESULT, Kind.ACTIVITY, Kind.END, Kind.STEERED)


def read(kind: Kind, body: Record, turn: str) -> Iterator[Step]:
    """Of a record that stands alone."""
    if kind is Kind.TEXT:
        yield Text(turn, text_of(body))
    elif kind is Kind.THINKING:
        parts = body["summary"] or body.get("content") or ()  # local models have no summary
        yield Thinking(turn, "\n\n".join(part["text"] for part in parts))
    elif kind is Kind.SUMMARY:
        yield Notice(turn, NoticeKind.COMPACTION)


class Replay:
    """Reads a turn's JOINED records in order, each once, whichever is asked for first."""

    def __init__(
        self, body: Callable[[Note], Record], report: Callable[[Note, str], str], turn: str
    ) -> None:
        self._body, self._report, self._turn = body, report, turn
        self._traffic = Traffic(turn)
        self._steps: dict[Hashable, list[Step]] = {}
        self._lock = threading.Lock()

    def steps(self, notes: Sequence[Note], at: int) -> list[Step]:
        with self._lock:
            start = at + 1
            while start and notes[start - 1].key not in self._steps:
                start -= 1
            for note in notes[start : at + 1]:
                self._steps[note.key] = self._load(note, self._body(note))
            return self._steps[notes[at].key]

    def _load(self, note: Note, body: Record) -> list[Step]:
        steps: list[Step] = []
        with suppress(*tool_input.MALFORMED):  # it costs only its own steps
            steps.extend(self._read(note, body))
        return steps

    def _read(self, note: Note, body: Record) -> Iterator[Step]:
        if note.kind in (Kind.END, Kind.STEERED):
            yield from self._traffic.leave(over=True)
            if note.kind is Kind.END and body.get("error"):
                text = outputs.error(str(body["error"]["message"]))
                yield Notice(self._turn, NoticeKind.ERROR, text)
        elif note.kind is Kind.CALL:
            yield from self._traffic.call(body)
        elif "agent_path" in body:
            yield from self._traffic.subagent(body, partial(self._report, note))
        elif "output" in body:
            yield from self._traffic.output(body)
        else:
            yield from self._traffic.item(body)
