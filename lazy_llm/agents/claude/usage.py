"""The model and the size of its context, from the end of the transcript."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import islice

from lazy_llm.agents.claude import steps
from lazy_llm.agents.claude.messages import Kind, Note, Stop, Tag
from lazy_llm.api import Log, NotUnderstood, Record, Vitals, dig

LOOK_NOTES = 200
TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
MODEL_ID = re.compile(r"claude-([a-z]+)-(\d+)(?:-(\d{1,2}))?(?:-\d{8})?")
CHOSEN = re.compile(r"Set model to `?([^`(\n]+?)(?:`| \(| and | for | with |$)")
WINDOW = re.compile(r"Context usage.*?/([\d.]+)([km]) tokens \(", re.DOTALL | re.IGNORECASE)


def _name(model: object) -> str | None:
    """As its own screen spells it."""
    if not isinstance(model, str):
        return None
    if known := MODEL_ID.fullmatch(model):
        return f"{known[1].title()} {'.'.join(filter(None, known.groups()[1:]))}"
    return model


def _tokens(record: Record) -> int | None:
    counts = [dig(record, "message", "usage", name) for name in TOKENS]
    counts.append(dig(record, "compactMetadata", "postTokens"))
    return sum(count for count in counts if isinstance(count, int)) or None


def _is_reply(note: Note) -> bool:
    return note.message is not None and note.kind is not Kind.END and note.stop is not Stop.FAILED


class Usage:
    """Only what /context prints has the window's size, which is then kept for that model."""

    def __init__(self) -> None:
        self._read: tuple[list[Note], Vitals] | None = None
        self._windows: dict[str | None, float] = {}

    def of(self, log: Log[Note], banner: str | None) -> Vitals:
        """`banner` is the model that the screen names, for a conversation that does not yet."""
        notes: list[Note] = []
        with suppress(OSError, NotUnderstood):
            for note in islice(log.newest_first(), LOOK_NOTES):
                if _is_reply(note) or note.tag in (Tag.OUTPUT, Tag.COMPACTION):
                    notes.append(note)
                if _is_reply(note):
                    break
            if not (notes and self._read and self._read[0] == notes):
                self._read = notes, self._sum_up(log, notes, banner)
        return self._read[1] if self._read else Vitals()

    def _sum_up(self, log: Log[Note], notes: list[Note], model: str | None) -> Vitals:
        tokens = None
        for note in reversed(notes):
            record = log.load(note.span)
            if note.tag is not Tag.OUTPUT:
                model = _name(dig(record, "message", "model")) or model
                tokens = _tokens(record)
            elif chosen := CHOSEN.match(text := steps.printed(record).lstrip()):
                model = chosen[1]
            elif size := WINDOW.match(text):
                self._windows[model] = float(size[1]) * (1e3 if size[2] == "k" else 1e6)
        window = self._windows.get(model)
        percent = min(100, round(100 * tokens / window)) if tokens and window else None
        return Vitals(model=model, tokens=tokens, context=percent)
