"""One turn's pieces, put in order: results and edits go under their calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lazy_llm.chat import markdown, pieces
from lazy_llm.chat.blocks import Block, gap, line
from lazy_llm.chat.pieces import Call, Changed, Piece, Result
from lazy_llm.conversation import following
from lazy_llm.conversation.following import LazyTurn, Source
from lazy_llm.conversation.steps import Outcome, Step, Text, Thinking
from lazy_llm.delivery.text import essence
from lazy_llm.system import log

ENDINGS = {
    Outcome.INTERRUPTED: ("· Interrupted", "Waiting"),
    Outcome.FAILED: ("✗ Failed", "Failed"),
}


class Look(NamedTuple):
    sign: str
    group: str
    words: str = ""


DONE, FAILED = Look("✓", "Done"), Look("✗", "Failed", " failed")
RUNS, WAITS = Look("•", "Running", " running"), Look("?", "Waiting", " waits for you")
UNKNOWN = Look("·", "Dim", " no result")
RESULTS = {True: DONE, False: FAILED, None: Look("·", "Dim", " ended, status unknown")}


class Now(NamedTuple):
    """What the agent does, for the calls that have no result."""

    working: bool = False
    asks: str | None = None  # while it waits, the command or file that it asks about, or ""
    in_turn: bool = False  # as it need not be while it shows a menu
    stopped: str | None = None  # a turn that was interrupted, whatever its record says


class _Record(NamedTuple):
    version: object
    pieces: list[Piece]
    said: str  # the essence of its text and thinking


def counts(added: int, removed: int) -> list[tuple[str, str]]:
    return [(f" +{added:,}", "Added"), (f" -{removed:,}", "Removed")]


def steps_of(turn: str, source: Source) -> Iterator[tuple[str, Step]]:
    """With their keys."""
    steps = enumerate(following.load(source))
    return ((f"{turn}/{hash(source.key):x}/{at}", step) for at, step in steps)


class DrawnTurn:
    def __init__(self, id: str, folder: Path) -> None:
        self.id, self._folder = id, folder
        self.blocks: list[Block] = []
        self.ending: list[Block] = []
        self.outcome: Outcome | None = None
        self.prompt = ""
        self._records: dict[Hashable, _Record] = {}
        self._drawn: object = None

    @property
    def rows(self) -> int:
        return sum(1 if block.fold else len(block.lines) for block in self.blocks + self.ending)

    def said(self) -> str:
        return "".join(record.said for record in self._records.values())

    def update(self, turn: LazyTurn, now: Now) -> None:
        """Only the records that have changed are loaded."""
        records = {source.key: self._load(source) for source in turn.sources}
        drawn = turn.prompt, turn.outcome, now, list(map(id, records.values()))
        if drawn == self._drawn:
            return
        self._records, self._drawn, self.prompt = records, drawn, turn.prompt.text
        every = [piece for record in records.values() for piece in record.pieces]
        self.blocks = pieces.prompt(self.id, following.storable(turn.prompt))
        self.blocks += self._arrange(every, now)
        told = turn.outcome is Outcome.FAILED and any(piece.is_error for piece in every)
        self.outcome = turn.outcome or (Outcome.INTERRUPTED if now.stopped == self.id else None)
        self.ending = []
        if self.outcome in ENDINGS and not (now.in_turn or told):
            ending = pieces.note(f"{self.id}/end", self.id, *ENDINGS[self.outcome])
            self.ending = [gap(ending), ending]

    def _load(self, source: Source) -> _Record:
        if (known := self._records.get(source.key)) and known.version == source.version:
            return known
        steps = list(steps_of(self.id, source))
        said = "".join(step.text for _, step in steps if isinstance(step, Text | Thinking))
        drawn: list[Piece] = []
        for key, step in steps:
            with log.swallowing("drawing a step", Exception):  # it costs only itself
                drawn.append(pieces.draw(key, step, self._folder))
        return _Record(source.version, drawn, essence(said))

    def _arrange(self, every: list[Piece], now: Now) -> Iterator[Block]:
        calls = [piece for piece in every if isinstance(piece, Call)]
        ids = {call.call for call in calls}
        under: dict[str | None, list[Piece]] = defaultdict(list)
        for piece in every:
            if piece.call in ids and not isinstance(piece, Call):
                under[piece.call].append(piece)
        unfinished = [c for c in calls if not any(isinstance(p, Result) for p in under[c.call])]
        asked = _asked(unfinished, now.asks)
        after_tool = False
        for piece in every:
            if isinstance(piece, Call):
                pending = WAITS if piece is asked else RUNS if now.working else UNKNOWN
                blocks = list(self._call(piece, under[piece.call], pending))
            elif piece.call in ids:
                continue
            else:
                blocks = list(self._edit(piece)) if isinstance(piece, Changed) else piece.blocks
            if blocks:
                is_tool = piece.call is not None
                yield from [] if is_tool and after_tool else [gap(blocks[0])]
                yield from blocks
                after_tool = is_tool

    def _call(self, call: Call, under: Sequence[Piece], pending: Look) -> Iterator[Block]:
        results = [piece for piece in under if isinstance(piece, Result)]
        edits = [piece for piece in under if isinstance(piece, Changed)]
        look = RESULTS[results[-1].ok] if results else pending
        named = call.path and self._folder / call.path
        own = edits[0] if len(edits) == 1 and self._folder / edits[0].path == named else None
        lines, marks = line(
            (f"{look.sign} ", look.group),
            (call.tool, "Tool"),
            *(markdown.inline(call.subject) if call.subject else []),
            *(counts(own.diff.added, own.diff.removed) if own else []),
            (look.words, look.group),
        )
        at = own.diff.line if own else None
        yield Block(call.key, lines, "call", self.id, marks, None, call.path, at, call.key)
        yield from call.blocks
        for edit in edits:
            yield from self._edit(edit, titled=edit is not own)
        # An edit's own output only says that it was made.
        for result in results if look is FAILED or not own else ():
            yield from result.blocks

    def _edit(self, edit: Changed, titled: bool = True) -> Iterator[Block]:
        diff = edit.diff
        if titled:
            lines, marks = line(
                ("✓ ", "Done"),
                ("Edit", "Tool"),
                *markdown.inline(pieces.short(edit.path, self._folder)),
                *(counts(diff.added, diff.removed) if edit.blocks else []),
            )
            yield Block(edit.key, lines, "call", self.id, marks, None, edit.path, diff.line)
        yield from (replace(block, path=edit.path, line=diff.line) for block in edit.blocks)


def _asked(unfinished: Sequence[Call], asks: str | None) -> Call | None:
    if asks is None or not unfinished:
        return None
    named = (call for call in unfinished if asks and asks in (call.subject, call.path))
    return next(named, unfinished[0])
