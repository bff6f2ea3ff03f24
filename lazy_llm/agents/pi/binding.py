"""Which session a pi without our extension shows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from lazy_llm.agents.pi import display
from lazy_llm.agents.pi.transcript import Transcript
from lazy_llm.api import Likeness, NotUnderstood, Screen, Unrecorded, essence

SWITCHED = {"✓ New session started", "Resumed session", "Forked to new session"}
SPENT = re.compile(r"^↑\d", re.MULTILINE)  # tokens, in its own footer
WAY_OUT = "a copy that lazy-llm starts, or one started after :Llm setup pi, needs no such search"
AMBIGUOUS = f"its screen fits several conversations; {WAY_OUT}"
MOVED = f"/tree records nothing until the next prompt; {WAY_OUT}"
UNRECORDED = f"no session file has its turns, as with --no-session or --session-dir; {WAY_OUT}"


class Binding:
    def __init__(self, sessions: Callable[[], Iterable[Path]], started: float) -> None:
        self._likeness = Likeness(Transcript, sessions, started, AMBIGUOUS)
        self._problem: NotUnderstood | None = None

    def current(self) -> Path | None:
        if problem := self._problem:
            raise type(problem)(str(problem))
        return self._likeness.path

    def update(self, screen: Screen, busy: bool, sent: str) -> None:
        shown = [row.strip() for row in display.conversation(screen) if row]
        if self._likeness.path and display.scrolled(screen):
            return
        try:
            if shown[-1:] == ["Navigated to selected point"]:
                raise Unrecorded(MOVED)
            if not (self._likeness.compare(shown, busy) or busy):
                self._lose(shown, display.footer(screen), sent)
            self._problem = None
        except NotUnderstood as problem:
            self._problem = problem

    def _lose(self, shown: list[str], footer: str, sent: str) -> None:
        """No session fits. A command's output may only have pushed this one out of sight."""
        spent = SPENT.search(footer)
        if not shown or SWITCHED & set(shown) or (display.GAUGE.search(footer) and not spent):
            self._likeness.forget()
        ours = next(filter(None, map(essence, sent.split("\n"))), None)
        if self._likeness.path is None and (spent or ours in set(map(essence, shown))):
            raise Unrecorded(UNRECORDED)
