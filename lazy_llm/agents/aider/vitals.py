"""The model and the size of the context, from the notes in a run's history."""

from __future__ import annotations

import re
from dataclasses import replace

from lazy_llm.agents.aider import replies
from lazy_llm.agents.aider.run import Run
from lazy_llm.api import Vitals

NOTES = re.compile(
    rb"> (?:(?:Main model|Model): (?P<model>\S+) with [\w-]+ edit format[^\n]*"
    rb"|Tokens: (?P<sent>[\d.]+k?) sent.*? (?P<received>[\d.]+k?) received\.(?:[^\n]*\nCost)?[^\n]*"
    rb"|\$ *[\d.]+ +(?P<total>[\d,]+) tokens total"
    rb"|(?P<window>[\d,]+) tokens max context window size"
    rb"|(?P<cleared>%s))  \n" % replies.CLEARED
)


def _count(digits: bytes) -> int:
    return round(float(digits.rstrip(b"k").replace(b",", b"")) * (1000 if b"k" in digits else 1))


class Gauge:
    """Only /tokens tells the size of the model's window."""

    def __init__(self, run: Run) -> None:
        self._run, self._end, self._window = run, 0, 0
        self._vitals = Vitals()

    def read(self, span: range, screen: str) -> Vitals:
        start, self._end = max(span.start, self._end if self._end <= span.stop else 0), span.stop
        for offset, note in reversed(list(self._run.journal.backwards(NOTES, start, span.stop))):
            # In a file that it shares, a note is its own if its screen shows it.
            if self._run.alone(offset) or note[0][2:30].strip().decode("latin-1") in screen:
                self._hear(note)
        tokens = self._vitals.tokens
        if tokens is None or not self._window:
            return self._vitals
        return replace(self._vitals, context=min(100, round(100 * tokens / self._window)))

    def _hear(self, note: re.Match[bytes]) -> None:
        model, tokens = self._vitals.model, self._vitals.tokens
        if note["model"]:
            model = note["model"].decode(errors="replace")
            self._window = self._window if model == self._vitals.model else 0
        elif note["window"]:
            self._window = _count(note["window"])
        elif note["sent"]:
            tokens = _count(note["sent"]) + _count(note["received"])
        else:
            tokens = _count(note["total"] or b"0")
        self._vitals = Vitals(model=model, tokens=tokens)
