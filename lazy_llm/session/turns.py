"""Where turns start and end, whoever typed their prompts: by the record, or else by the screen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from lazy_llm.agents.observation import Observation
from lazy_llm.conversation.turns import Conversation, Turn
from lazy_llm.delivery.events import State
from lazy_llm.delivery.text import essence
from lazy_llm.session.events import Responded, TurnEnded, TurnEvent, TurnStarted

CLOCK_SECONDS = 1.0  # some records round their times
REREAD_SECONDS = 1.0  # in mid-turn, the least time between reads for the start of another
NOTICE_SECONDS = 0.15  # the most by which a look follows the output that prompts it
TAIL_CHARS = 200


def _may_be_entered(seen: Observation) -> bool:
    """A marker agent's draft may be a prompt at work, unless the cursor is still in it."""
    rows, cursor = seen.screen.lines, seen.screen.cursor
    return bool(seen.draft) and not (cursor and seen.draft in "".join(rows[cursor[0] :][:1]))


def _only_resized(before: str, after: str) -> bool:
    """A resize cuts the screen's top, or brings more of it back. A lone prompt ends any screen."""
    old, new = essence(before), essence(after)
    grown = "\n" in before and new.endswith(old) and not new.startswith(old)
    return grown or old.endswith(new[-TAIL_CHARS:])


@dataclass
class _Open:
    prompt: str
    id: str | None = None  # until it is seen on record


class Turns:
    """With `scraped`, the conversation has only our own prompts, so the screen tells of others."""

    def __init__(self, scraped: bool) -> None:
        self._scraped = scraped
        self._open: _Open | None = None
        self._sent: str | None = None
        self._ended: set[str] = set()
        self._announced: set[str] = set()
        self._since: float | None = None  # older turns were finished before we came
        self._idle_at = self._read_at = 0.0
        self._calm_at: float | None = None  # the last look at which no turn can have begun
        self._stirred_at: float | None = None  # the first look since
        self._idle_text: str | None = None

    def sent(self, prompt: str) -> None:
        """It has begun a turn, though the record may not keep one that fails."""
        self._sent, self._read_at = prompt, 0.0

    def wants_record(self, seen: Observation, now: float) -> bool:
        if seen.state is State.READY or self._since is None:
            return True
        known = self._open and self._open.id and abs(now - self._read_at) < REREAD_SECONDS
        return not (self._scraped or known)

    def by_record(
        self, conversation: Conversation, seen: Observation, now: float
    ) -> tuple[Observation, list[TurnEvent]]:
        """A turn may have begun since the look, which then does not count as idle."""
        turns = self._unannounced(conversation)
        if seen.state is State.READY and turns and self._has_just_begun(turns[-1], now):
            seen = replace(seen, state=State.BUSY, again=NOTICE_SECONDS)
        ready = seen.state is State.READY
        if self._since is None:
            self._begin(turns, ready, now)
        self._read_at = now
        events: list[TurnEvent] = []
        for turn in turns:
            resumed = turn.time is not None and turn.time < (self._since or 0)
            if resumed or turn.id in self._announced:
                self._announced.add(turn.id)
            elif turn.response or not self._scraped or self._open or self._sent is not None:
                events += self._follow(turn, ready, goes_on=turn is not turns[-1])
        return seen, events + self.by_screen(seen, now, recorded=not self._scraped)

    def by_screen(self, seen: Observation, now: float, recorded: bool) -> list[TurnEvent]:
        events: list[TurnEvent] = []
        self._stirred_at = self._stirred_at or now
        unrecorded_work = not recorded and (seen.working or self._passed_unseen(seen))
        if self._open is None and (self._sent is not None or unrecorded_work):
            events += self._start(self._sent or "", self._guess_start(now))
        self._sent = None
        if seen.state is State.READY:
            self._idle_at = now
            if not (self._scraped and _may_be_entered(seen)):
                self._calm_at, self._stirred_at = now, None
            events += self.close()
        return events

    def close(self, response: str = "") -> list[TurnEvent]:
        turn, self._open = self._open, None
        if turn and turn.id:
            self._ended.add(turn.id)
        return [TurnEnded(turn.prompt, response, turn=turn.id)] if turn else []

    def _start(self, prompt: str, time: float | None) -> list[TurnEvent]:
        self._open, self._sent, self._idle_text = _Open(prompt), None, None
        return [TurnStarted(prompt, time)]

    def _has_just_begun(self, turn: Turn, now: float) -> bool:
        known = turn.id in self._ended or (self._open and self._open.id == turn.id)
        return not (self._scraped or turn.done or known) and now - (turn.time or 0) < CLOCK_SECONDS

    def _guess_start(self, now: float) -> float | None:
        return self._calm_at and max(self._calm_at, (self._stirred_at or now) - NOTICE_SECONDS)

    def _unannounced(self, conversation: Conversation) -> list[Turn]:
        """Oldest first: the latest prompt's, those since, and any others since it was idle."""
        turns: list[Turn] = []
        prompted = False
        for turn in conversation.turns():
            awaited = self._open and self._open.id == turn.id
            recent = turn.time is not None and turn.time >= self._idle_at - CLOCK_SECONDS
            if turn.id in self._announced or (prompted and not (awaited or recent)):
                break
            turns.insert(0, turn)
            prompted = prompted or bool(turn.prompt)
            if turn.id in self._ended or (prompted and self._since is None):
                break
        return turns

    def _begin(self, turns: list[Turn], ready: bool, now: float) -> None:
        newest = turns[-1] if turns else None
        untimed_and_done = newest and newest.done and newest.time is None
        underway = newest is not None and (
            self._sent is not None or not (ready or untimed_and_done)
        )
        self._since = (newest.time if newest and underway and newest.time else now) - CLOCK_SECONDS
        self._idle_at = now
        self._announced.update(turn.id for turn in (turns[:-1] if underway else turns))

    def _follow(self, turn: Turn, ready: bool, goes_on: bool) -> Iterator[TurnEvent]:
        over = ready or goes_on
        if turn.id not in self._ended:
            if self._open and self._open.id not in (None, turn.id):
                yield from self.close()  # the record has dropped it
            if self._open is None:
                yield from self._start(turn.prompt, turn.time or self._guess_start(self._read_at))
            self._open, self._sent = _Open(turn.prompt, turn.id), None
            if over:
                yield from self.close(turn.response)
        if over and turn.response:
            self._announced.add(turn.id)
            yield Responded(turn, goes_on=goes_on and not ready)

    def _passed_unseen(self, seen: Observation) -> bool:
        """Whether a marker agent, which may answer between two looks, has printed something."""
        if not self._scraped or seen.state is not State.READY or seen.draft:
            return False
        before, self._idle_text = self._idle_text, seen.screen.text
        return before is not None and not _only_resized(before, self._idle_text)
