"""The turns that a chat shows: the newest, and as many older ones as have been asked for."""

from __future__ import annotations

from pathlib import Path

from lazy_llm.chat.turn import DrawnTurn, Now, steps_of
from lazy_llm.conversation.steps import Step
from lazy_llm.conversation.turns import Conversation
from lazy_llm.errors import LlmError

PAGE_ROWS = 80
LIVE_TURNS = 2  # a record may yet move from one of these to the other
MOST_NEW_TURNS = 50  # past so many, those that were shown are not looked for


class Gone(LlmError):
    def __init__(self) -> None:
        super().__init__("that is no longer in the conversation")


class Reading:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.turns: list[DrawnTurn] = []  # newest first
        self.has_older = False
        self._id: str | None = None

    def update(self, conversation: Conversation, now: Now, older: bool = False) -> None:
        known = self.turns if conversation.id == self._id else []
        places = {turn.id: at for at, turn in enumerate(known)}
        turns: list[DrawnTurn] = []
        lazy_turns = conversation.unloaded()
        rows, met, has_older = 0, not known, False
        for lazy in lazy_turns:
            at = places.get(lazy.prompt.turn)
            if at is not None and len(turns) >= LIVE_TURNS <= at and not older:
                turns, has_older = turns + known[at:], self.has_older
                break
            past_known = at is None and (met or len(turns) >= MOST_NEW_TURNS)
            if past_known and (rows >= PAGE_ROWS or (known and met and not older)):
                has_older = True
                break
            turn = DrawnTurn(lazy.prompt.turn, self.folder) if at is None else known[at]
            if at is None or at < LIVE_TURNS or len(turns) < LIVE_TURNS:
                turn.update(lazy, Now(stopped=now.stopped) if turns else now)
            turns.append(turn)
            met = met or at is not None
            rows = rows + turn.rows if at is None else 0
        self.turns, self.has_older, self._id = turns, has_older, conversation.id


def find(conversation: Conversation, turn: str, key: str) -> Step:
    """A step whole, as only a part of a long one is kept."""
    for lazy in conversation.unloaded():
        if lazy.prompt.turn == turn:
            if key == turn:
                return lazy.prompt
            steps = (pair for source in lazy.sources for pair in steps_of(turn, source))
            if step := next((step for name, step in steps if name == key), None):
                return step
            break
    raise Gone()
