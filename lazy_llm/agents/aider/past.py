"""The runs that are on record in a history file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from lazy_llm.agents.aider.exchanges import read
from lazy_llm.agents.aider.journal import Journal, stored
from lazy_llm.agents.aider.told import Exchanges, Told
from lazy_llm.api import NotUnderstood, parse_time

OVERLAP = "two copies of Aider were at work at once, so this may answer another prompt"
ASKED = re.compile(rb"\n#### (?![/!]|<blank>)(.*)|\n> Tokens: ")
HEAD_BYTES = 1 << 20  # a run with no prompt in this much has none
TITLE_BYTES = 64 * 1024


def refusal(journal: Journal, begin: int) -> NotUnderstood:
    stamp = next((stamp for _, stamp in journal.headers(begin, begin + 1)), None)
    run = f"the run that started at {stamp}" if stamp else "its first run"
    return NotUnderstood(f"{journal.path}: {run} holds records in a form that is not known")


def first_prompt(journal: Journal, span: range, encoding: str) -> str:
    """Its first line. Aider gives no titles, and a run often opens with commands such as /add."""
    head = journal.read(span.start, min(span.stop, span.start + TITLE_BYTES))
    words = next(filter(None, ASKED.findall(head)), b"")
    return words.decode(encoding, "replace").strip()


class Recorded(Exchanges):
    """One run's stretch of the file, whoever wrote it, or the part of that between two clears."""

    def __init__(
        self, journal: Journal, span: range, encoding: str, started: float | None, header: int
    ) -> None:
        self.header = header  # the offset of its run's
        self.id, self.started = f"{journal.path.name}:{span.start}", started
        self.journal, self.span, self._encoding = journal, span, encoding

    def told(self) -> Iterator[Told]:
        prompted = False
        try:
            for exchange, before in pairwise(chain(read(self.journal, self.span), [None])):
                prompted = prompted or bool(exchange and exchange.prompt)
                if exchange and (turn := exchange.turn(self._encoding)) and exchange.is_told:
                    overlaps = before and before.is_turn and not before.records
                    caveat = OVERLAP if overlaps else None
                    yield (
                        replace(turn, time=self.started, done=True, caveat=caveat),
                        exchange,
                        False,
                    )
        except NotUnderstood:
            prompted = False
        if not prompted:
            raise refusal(self.journal, self.span.start)


def runs(journal: Journal, end: int, encoding: str) -> Iterator[Recorded]:
    """Those before an offset that have a prompt, newest first.

    A file that was deleted in mid-run has no header.
    """
    journal, end = stored(journal, end)
    for offset, stamp in chain(journal.headers(0, end), [(0, "")]):
        for gap in chain(journal.clears(offset, end), [range(offset, offset)]):
            if ASKED.search(journal.read(gap.stop, min(end, gap.stop + HEAD_BYTES))):
                span = range(gap.stop, end)
                yield Recorded(journal.fresh(), span, encoding, parse_time(stamp), offset)
            end = gap.start


def restored(journal: Journal, end: int, encoding: str) -> Iterator[Told]:
    return joined(runs(journal, end, encoding))


def joined(newest_first: Iterable[Recorded]) -> Iterator[Told]:
    """The turns of them all. An unreadable run is reported last, so that it hides no other."""
    problem = None
    for run in newest_first:
        caveat = f"newer turns are missing, as {problem}" if problem else None
        try:
            for turn, exchange, _ in run.told():
                yield replace(turn, caveat=turn.caveat or caveat), exchange, False
        except NotUnderstood as error:
            problem = problem or error
    if problem:
        raise problem
