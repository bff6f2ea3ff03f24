"""Searches, whose matches and progress are pushed to the editor as they come."""

from __future__ import annotations

import time
from functools import partial

from lazy_llm.conversation import export, search
from lazy_llm.editor.bridge import Bridge
from lazy_llm.editor.context import Context
from lazy_llm.service import archive
from lazy_llm.service.pull import Source

MAX_HITS = 5000
MAX_CHARS = 50_000_000  # the editor keeps the text around each hit, to open it without waiting
REPORT_GAP_SECONDS = 0.15
REPORT_PASSAGES = 200  # more in one message would cost memory on both sides
LINE_CHARS = 300
LEAD_CHARS = 60


def _excerpt(hit: search.Hit) -> str:
    start = 0 if hit.column < LINE_CHARS - LEAD_CHARS else hit.column - LEAD_CHARS
    return ("…" if start else "") + hit.text[start : start + LINE_CHARS].replace("\0", " ")


class Run:
    """One search. Their ids only grow."""

    cancelled_up_to = 0

    def __init__(self, bridge: Bridge, id: int) -> None:
        self._bridge, self._id = bridge, id
        self._batch: list[dict[str, object]] = []
        self._reported_at = time.monotonic()
        self._progress = ""
        self._hits = self._chars = 0

    @property
    def full(self) -> bool:
        return self._hits >= MAX_HITS or self._chars >= MAX_CHARS

    def stopped(self) -> bool:
        """Asked between steps, which makes it the moment to report too."""
        due = time.monotonic() - self._reported_at > REPORT_GAP_SECONDS
        if due or len(self._batch) >= REPORT_PASSAGES:
            self.report()
        return self.full or self._id <= Run.cancelled_up_to

    def report(self) -> None:
        self._bridge.tell("history.search", "found", self._id, self._batch, self._progress)
        self._batch, self._reported_at = [], time.monotonic()

    def reached(self, total: int, number: int) -> None:
        self._progress = f"conversation {number} of {total}"

    def add(self, origin: str, passage: search.Passage) -> None:
        hits = [
            {
                "lnum": hit.line,
                "col": len(hit.text[: hit.column].encode()) + 1,
                "text": _excerpt(hit),
            }
            for hit in passage.hits[: MAX_HITS - self._hits]
        ]
        self._hits, self._chars = self._hits + len(hits), self._chars + len(passage.text)
        self._batch.append(
            {
                "label": " ".join([*origin.split(), passage.label]),
                "text": passage.text,
                "hits": hits,
            }
        )


def find(context: Context, id: int, pattern: str, everywhere: bool) -> dict[str, object]:
    sessions, run, compiled = context.sessions, Run(context.bridge, id), search.parse(pattern)
    problems: list[str] = []
    if everywhere:
        agents = [(one.spec.manifest.name, one.adapter) for one in sessions.all() if one.adapter]
        pasts = archive.conversations(context.cwd, agents, problems.append)
        scope = f"a search of {len(pasts)} conversation{'' if len(pasts) == 1 else 's'}"
        reached = partial(run.reached, len(pasts))
        for agent, _, passage in archive.find(
            archive.drain(pasts), compiled, problems.append, run.stopped, reached
        ):
            run.add(f"{agent} {export.when(passage.turn.time)}", passage)
    else:
        session = sessions.target(context.cwd)
        scope = f"the conversation with {session.name}" + (
            "" if session.adapter else ", which is not running"
        )
        with Source.of(session).reading() as conversation:
            for passage in search.passages(conversation, compiled, run.stopped):
                run.add(session.name, passage)
    run.report()
    return {
        "scope": scope,
        "cut": run.full,
        "problem": archive.summary(problems) if problems else None,
    }


def cancel(context: Context, id: int) -> None:
    Run.cancelled_up_to = max(Run.cancelled_up_to, id)
