"""How a turn ended."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from lazy_llm.conversation import following
from lazy_llm.conversation.activity import one_line
from lazy_llm.conversation.steps import Notice, NoticeKind, Outcome
from lazy_llm.conversation.turns import Conversation, NotUnderstood

RECENT_TURNS = 8
ERROR_CHARS = 300


@dataclass(frozen=True)
class Ending:
    outcome: Outcome = Outcome.DONE
    error: str = ""  # where it failed, and the record says why


def recorded(conversation: Conversation, turn: str) -> Ending | None:
    """None where the record does not show its end. Only a failed turn's steps are loaded."""
    with suppress(NotUnderstood, OSError):
        for one in islice(conversation.unloaded(), RECENT_TURNS):
            if one.prompt.turn == turn and one.outcome:
                steps = following.newest_first([one] if one.outcome is Outcome.FAILED else [])
                errors = (s for s in steps if isinstance(s, Notice) and s.kind is NoticeKind.ERROR)
                return Ending(
                    one.outcome, one_line(next((s.text for s in errors), ""), ERROR_CHARS)
                )
    return None
