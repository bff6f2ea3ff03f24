"""A running copy's conversation in Aider's history file."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from lazy_llm.agents.aider import past, resuming
from lazy_llm.agents.aider.display import Echoes
from lazy_llm.agents.aider.exchanges import Exchange, read
from lazy_llm.agents.aider.onlooker import Live, Onlooker
from lazy_llm.agents.aider.ownership import Doubt, Ownership
from lazy_llm.agents.aider.run import Run
from lazy_llm.agents.aider.steps import Witness
from lazy_llm.agents.aider.told import Exchanges, Told
from lazy_llm.api import LlmError, NotUnderstood, Turn, Unrecorded, recorded_in

CLEAR_BYTES = 256  # the command and its note are written one after the other
MIXED = (
    "another Aider wrote to {} at the same time, and this response cannot be told from its text. "
    "`:Llm scrape` pulls the screen; a --chat-history-file for each keeps them apart"
)


class History(Exchanges):
    """What one copy has said since it started or was cleared, and before that what it restored."""

    def __init__(
        self,
        run: Run,
        encoding: str,
        restores: bool,
        echoes: Callable[[], Echoes],
        onlooker: Onlooker | None = None,
    ) -> None:
        self.run, self._onlooker = run, onlooker
        self.prompted = False  # it has shown its prompt
        self.idle = True
        self._idle_at = 0
        self._start: int | None = None  # of the conversation, which a /clear moves
        self.sent: set[int] = set()  # where the file ended at each send
        # That place and the text of a send, until its turn has ended.
        self.taken: tuple[int, str] | None = None
        self._encoding, self._restores, self._echoes = encoding, restores, echoes
        self._lock = threading.RLock()
        self._ownership = Ownership(run, encoding, echoes)
        self._mixed = MIXED.format(run.journal.path)

    def refresh(self) -> range:
        """Its stretch of the file."""
        with self._lock:
            run = self.run
            before, since, path = run.begin, run.end, run.journal.path
            run.refresh(self.prompted)
            if run.begin != before:
                whole = self._restores and resuming.is_copy(path)
                self._start, since = 0 if whole else run.begin, 0
                self._ownership = Ownership(run, self._encoding, self._echoes)
                if self._onlooker:
                    self._onlooker.forget()
            if run.begin is None:
                return range(0)
            if run.end > since:
                clears = run.journal.clears(max(run.begin, since - CLEAR_BYTES), run.end)
                self._start = next((at.stop for at in clears if run.alone(at.start)), self._start)
            self.id = f"{path.name}:{self._start}"
            return range(run.begin, run.end)

    def title(self) -> str:
        end = self.refresh().stop
        span = range(self._start or 0, end)
        return "" if self.run.shared else past.first_prompt(self.run.journal, span, self._encoding)

    def seen(self, idle: bool) -> None:
        with self._lock:
            self.prompted, self.idle = self.prompted or idle, idle
            self.refresh()
            self._idle_at = self.run.end if idle else self._idle_at
            if idle and self.taken:
                found, self.taken = self.prompts_with(*self.taken), None
                if len(found) == 1:  # so it is ours, even if a resize has wiped it from the screen
                    self._ownership.claim(found[0])

    def prompts_with(self, since: int, sent: str) -> list[int]:
        """The offsets of any copy's prompts from there on that hold this text."""
        new = takewhile(lambda one: one.offset >= since, self.exchanges())
        texts = (
            (one.offset, one.prompt.decode(self._encoding, "replace")) for one in new if one.prompt
        )
        return [offset for offset, text in texts if recorded_in(text, sent)]

    def finish(self) -> None:
        with self._lock:
            self.run.finish()

    def exchanges(self) -> Iterator[Exchange]:
        """Newest first, with those of other copies."""
        return read(self.run.journal, self.refresh(), self.sent)

    def witness(self, final: bool) -> None:
        """Note whose the prompts are while the terminal still shows it."""
        with self._lock:
            if self.run.shared:
                self._ownership.attribute(list(self.exchanges()), final)

    def _own(self) -> Iterable[Exchange | Doubt]:
        with self._lock:
            exchanges = self.exchanges()
            if not (self.run.shared or self.run.unwatched):
                return exchanges
            return list(
                self._ownership.sift(
                    list(exchanges)[::-1], self.run.end if self.idle else self._idle_at
                )
            )

    def own(self) -> Iterator[Exchange]:
        """Newest first, those that are surely this copy's."""
        return (one for one in self._own() if isinstance(one, Exchange))

    def _witness(self, exchange: Exchange, newest: bool) -> Witness:
        if self._onlooker is None or exchange.offset < (self.run.begin or 0):
            return Witness()
        return Live(self._onlooker, self.own, newest)

    def told(self) -> Iterator[Told]:
        try:
            for at, one in enumerate(self._own()):
                # Edits and commands follow the reply, so only a prompt on the screen shows the end.
                underway = at == 0 and self._idle_at < self.run.end
                if isinstance(one, Doubt):
                    turn = Turn(str(one.offset), one.prompt, "", caveat=self._mixed)
                    yield turn, Exchange(one.offset, b"", []), underway
                elif one.clears:
                    return
                elif (turn := one.turn(self._encoding)) and one.is_told:
                    yield turn, one, underway or (at == 0 and one.is_turn and not turn.done)
        except NotUnderstood:
            raise past.refusal(self.run.journal, self.run.begin or 0) from None
        if self._restores and self.run.begin:
            yield from past.restored(self.run.journal, self.run.begin, self._encoding)

    def require_record(self) -> None:
        """Aider gives up a history file it cannot write, and a wrapper may have chosen another."""
        if not self.refresh() and self.prompted:
            raise Unrecorded(f"{self.run.journal.path} holds no record of this run")

    def responses(self) -> Iterator[Turn]:
        """Doubt stops a pull, but not the queue: a prompt can be sent safely all the same."""
        self.require_record()
        for turn in self.turns():
            if turn.caveat == self._mixed:
                raise LlmError(self._mixed)
            if turn.response:
                yield turn
