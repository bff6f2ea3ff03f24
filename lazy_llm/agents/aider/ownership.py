"""Which exchanges in a run's stretch of the file are its own.

Verdicts are kept, as the proof scrolls away.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice

from lazy_llm.agents.aider import pairing, sharing
from lazy_llm.agents.aider.display import Echoes
from lazy_llm.agents.aider.exchanges import WATCHED, Exchange, read
from lazy_llm.agents.aider.run import Run
from lazy_llm.api import frozen


@frozen
class Doubt:
    """Stands for a turn that may be another copy's, or whose reply may be."""

    offset: int
    prompt: str  # empty unless it is this copy's


class Ownership:
    def __init__(self, run: Run, encoding: str, echoes: Callable[[], Echoes]) -> None:
        self._run, self._encoding, self._echoes = run, encoding, echoes
        self._earlier = run.journal.fresh()
        self._owners: dict[int, bool] = {}
        self._answers: dict[int, Exchange] = {}

    def _prompts(self, exchanges: Sequence[Exchange]) -> dict[int, str]:
        return {
            one.offset: one.prompt.decode(self._encoding, "replace")
            for one in exchanges
            if one.prompt
        }

    def claim(self, offset: int) -> None:
        self._owners[offset] = True

    def attribute(self, exchanges: Sequence[Exchange], final: bool = False) -> dict[int, bool]:
        """Whose each prompt is, where that can be told.

        With `final` the screen is up to date, so absence is proof.
        """
        run, known, prompts = self._run, self._owners, self._prompts(exchanges)
        known |= {at: True for at in prompts if run.alone(at) and at not in run.unwatched}
        if prompts.keys() <= known.keys():
            return dict(known)
        verdicts = sharing.owners(prompts, known, self._echoes())
        for at in prompts.keys() - known.keys():
            if prompts[at] == WATCHED.decode():
                verdicts.pop(at, None)  # it never shows as entered
            # With no sign of another copy, a missing prompt is reason for doubt and no more.
            if run.alone(at) and verdicts.pop(at, True):
                verdicts[at] = True
        newest_own = max((at for at, own in verdicts.items() if own), default=0)
        known |= {at: own for at, own in verdicts.items() if own or final or at < newest_own}
        return known | verdicts

    def sift(self, exchanges: Sequence[Exchange], idle_at: int) -> Iterator[Exchange | Doubt]:
        """Newest first, from exchanges that are oldest first."""
        run, own, prompts = self._run, self.attribute(exchanges), self._prompts(exchanges)
        doubted = any(at in run.unwatched and at not in own for at in prompts)
        spans = [*run.shared, run.unwatched] if doubted else run.shared
        ends = [*(one.offset for one in exchanges[1:]), run.end]
        contested = {
            one.offset: one
            for one, end in zip(exchanges, ends, strict=False)
            if any(one.offset < span.stop and span.start < end for span in spans)
        }
        # An older copy may have been in the middle of a turn when this one began.
        older = (
            read(self._earlier, range(run.begin or 0))
            if any(run.begin in span for span in spans)
            else ()
        )
        outputs = cache(
            lambda: sharing.outputs(
                {at: prompts[at] for at in prompts if own.get(at)}, self._echoes()
            )
        )

        def by_screen(span: Sequence[Exchange], unsettled: bool) -> Exchange | None:
            at = span[0].offset
            if at not in self._answers and (
                found := pairing.shown(span, outputs().get(at, ""), unsettled)
            ):
                self._answers[at] = found
            return self._answers.get(at)

        answers = pairing.answered(
            [*islice(older, 1), *contested.values()], own, idle_at, by_screen
        )
        for one in reversed(exchanges):
            mine = own.get(one.offset)
            if mine and not (one.offset in contested and one.is_turn):
                yield one
            elif mine and one.offset in answers:
                yield answers[one.offset]
            elif mine is not False and one.prompt and one.is_turn:
                yield Doubt(one.offset, prompts[one.offset] if mine else "")
