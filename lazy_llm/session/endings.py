"""How each turn ended: by the record, or else by whether we interrupted it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from lazy_llm.conversation import following
from lazy_llm.conversation.activity import one_line
from lazy_llm.conversation.steps import Notice, NoticeKind, Outcome
from lazy_llm.conversation.turns import Conversation
from lazy_llm.delivery.reasons import Reason, Why, why
from lazy_llm.errors import LlmError
from lazy_llm.session.attachment import Attachment
from lazy_llm.session.events import Ending, Responded, TurnEnded, TurnEvent
from lazy_llm.system import log

RECENT_TURNS = 8
ERROR_CHARS = 300


def recorded(conversation: Conversation, turn: str) -> Ending | None:
    """None where the record does not show its end. Only a failed turn's steps are loaded."""
    for one in islice(conversation.unloaded(), RECENT_TURNS):
        if one.prompt.turn == turn:
            steps = following.newest_first([one] if one.outcome is Outcome.FAILED else [])
            errors = (s.text for s in steps if isinstance(s, Notice) and s.kind is NoticeKind.ERROR)
            return one.outcome and Ending(one.outcome, one_line(next(errors, ""), ERROR_CHARS))
    return None


def failure(ended: TurnEnded) -> Reason:
    cause = f": {ended.ending.error}" if ended.ending.error else "; :Llm peek may show why"
    return (Why.TURN_FAILED if ended.response else Why.NO_RESPONSE)(Why.TURN_FAILED.value + cause)


class Endings:
    def __init__(self, attachment: Attachment) -> None:
        self._attachment = attachment
        self._spent = 0.0  # the time of the last interrupt that is accounted for
        self._last: TurnEnded | None = None

    def forget_interrupt(self) -> None:
        self._spent = self._attachment.context.interrupted_at

    def judge(self, events: Iterable[TurnEvent]) -> list[TurnEvent]:
        """The same events, each end with its outcome."""
        judged: list[TurnEvent] = []
        for event in events:
            if isinstance(event, TurnEnded):
                ending = self._recorded(event.turn) or self._witnessed()
                event = self._last = replace(event, ending=ending)
                self.forget_interrupt()
            elif isinstance(event, Responded):
                turn, last = event.turn.id, self._last
                known = last.ending if last and last.turn in (turn, None) else Ending()
                event = replace(event, ending=self._recorded(turn) or known)
            judged.append(event)
        return judged

    def _recorded(self, turn: str | None) -> Ending | None:
        adapter = self._attachment.adapter
        with log.swallowing("reading how a turn ended", LlmError, OSError):
            if adapter and turn and not adapter.scraped:
                return recorded(adapter.conversation(), turn)
        return None

    def _witnessed(self) -> Ending:
        attachment = self._attachment
        if why(attachment.cancelled) is Why.EXITED:
            return Ending(Outcome.FAILED, Why.EXITED.value)
        stopped = attachment.cancelled or attachment.context.interrupted_at > self._spent
        return Ending(Outcome.INTERRUPTED if stopped else Outcome.DONE)
