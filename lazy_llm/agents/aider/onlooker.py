"""What the looks at a running copy add to its history."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from lazy_llm.agents.aider import display, printed, shell
from lazy_llm.agents.aider.exchanges import WATCHED, Exchange
from lazy_llm.agents.aider.printed import Line
from lazy_llm.agents.aider.records import Kind
from lazy_llm.agents.aider.settings import Settings
from lazy_llm.agents.aider.steps import RUNNING, Witness
from lazy_llm.api import Observation, Screen, State, TerminalGone, Why, frozen

SHOWN = (Kind.NOTE, Kind.USAGE, Kind.FAILURE)
# What follows these is its own or a linter's output.
NO_REQUEST = re.compile(
    rb"Applied edit|Commit |Running |You can use|Run shell|Create new|Allow edits"
    rb"|Add .*command output|Added \d+ line|.*\]: [nsd]\Z"
)
# A command and the note after which it turns to the model.
ASKS = re.compile(rb"/test.*\nAdded \d+ line|/lint.*\nFix lint errors.*: y\Z")
MAX_LINES = 10_000  # of the history, beyond which the terminal is not searched


@frozen
class Sight:
    """The latest look."""

    rested_at: int = 0  # the history's size when Aider was last seen to wait for the user
    rests: bool = False
    question: str = ""
    ran_at: int = 0  # and when it was last seen to run a shell command


def lines(exchanges: Iterable[Exchange], encoding: str) -> Iterator[tuple[int, Line]]:
    """Newest first, each with its offset."""
    for exchange in exchanges:
        for record in reversed(exchange.records):
            if record.kind in SHOWN and record.body:
                yield record.offset, Line(record.body.decode(encoding, "replace"))
        if exchange.prompt not in (b"", b"<blank>"):
            yield exchange.offset, Line(exchange.prompt.decode(encoding, "replace"), typed=True)


def before_reply(exchange: Exchange | None, encoding: str) -> Line | None:
    """The last line that it has shown, if a model's reply may follow."""
    if exchange is None:
        return None
    records = (one for one in reversed(exchange.records) if one.body or one.kind is Kind.PROMPT)
    last = next(records, None)
    if not exchange.is_turn:
        awaited = last is not None and bool(ASKS.match(exchange.prompt + b"\n" + last.body))
    else:
        awaited = not last or (
            last.kind in (Kind.NOTE, Kind.PROMPT) and not NO_REQUEST.match(last.body)
        )
    if not awaited:
        return None
    return next((line for _, line in lines([exchange], encoding)), Line(WATCHED.decode()))


class Onlooker:
    """Outputs are kept, as they scroll away."""

    def __init__(
        self,
        settings: Settings,
        env: Mapping[str, str],
        scrollback: Callable[[], list[str]],
        size: Callable[[], int],
    ) -> None:
        self.sight, self.env = Sight(), env
        self.test_command = settings.text("test-cmd") or ""
        self.auto_test = bool(self.test_command) and settings.switch("auto-test", False)
        self._encoding, self._scrollback, self._size = settings.encoding, scrollback, size
        self._outputs: dict[int, str] = {}
        self._text: tuple[Sight | None, str] = None, ""

    def look(self, seen: Observation, screen: Screen, size: int) -> None:
        found = display.split_confirm(screen.lines) if seen.why is Why.PERMISSION else None
        question = found[1].question if found and not found[1].typed else ""
        rests = seen.state is State.READY or bool(question)
        rested_at = size if rests else self.sight.rested_at
        ran_at = size if seen.why is Why.WORKING else self.sight.ran_at
        self.sight = Sight(rested_at, rests, question, ran_at)

    def forget(self) -> None:
        self._outputs = {}

    def _shown(self) -> tuple[str, bool]:
        """The terminal's text, and whether Aider waits at its end."""
        sight, (read_at, text) = self.sight, self._text
        if read_at == sight and self._size() == sight.rested_at:
            return text, True
        rows = self._scrollback()
        if not sight.rests or self._size() != sight.rested_at:
            return "\n".join(row.rstrip() for row in rows), False
        self._text = sight, (text := printed.without_input(rows, bool(sight.question)))
        return text, True

    def output(self, offset: int, own: Callable[[], Iterable[Exchange]]) -> str | None:
        if offset not in self._outputs:
            with suppress(TerminalGone):
                self._find(offset, own)
        return self._outputs.get(offset)

    def _find(self, offset: int, own: Callable[[], Iterable[Exchange]]) -> None:
        text, rests = self._shown()
        later: list[Line] = []
        for at, line in lines(own(), self._encoding):
            if at == offset:
                # Further back, a missing line is no sign of a long output.
                cut = not any(one.typed or one.text.startswith(RUNNING) for one in later[:-1])
                found = printed.after(text, line, later[::-1], rests, cut)
                if found is not None:
                    self._outputs[offset] = found
            if at <= offset or len(later) > MAX_LINES:
                return
            later.append(line)


class Live(Witness):
    def __init__(
        self, onlooker: Onlooker, own: Callable[[], Iterable[Exchange]], newest: bool
    ) -> None:
        self._onlooker, self._own = onlooker, own
        self._sight = onlooker.sight if newest else None
        self.test_command, self.auto_test = onlooker.test_command, onlooker.auto_test
        if self._sight:
            self.question, self.ran_at = self._sight.question, self._sight.ran_at

    def passed(self, offset: int) -> bool:
        return self._sight is None or offset < self._sight.rested_at

    def output(self, offset: int) -> str | None:
        return self._onlooker.output(offset, self._own)

    def status(self, command: str, offset: int) -> int | None:
        return shell.status(self._onlooker.env, command, offset)
