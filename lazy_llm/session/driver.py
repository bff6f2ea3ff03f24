"""The slow side of a session: all that touches its agent. Each errand gives the session news."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from lazy_llm.agents import versions
from lazy_llm.agents.contract import Adapter
from lazy_llm.agents.observation import Observation
from lazy_llm.conversation.steps import Outcome
from lazy_llm.conversation.turns import NotUnderstood, Unrecorded
from lazy_llm.delivery import events as e
from lazy_llm.delivery.events import AT_WORK, State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Reason, Why
from lazy_llm.errors import LlmError, describe
from lazy_llm.questions.request import Reply, Request
from lazy_llm.session import endings, receipts, steering
from lazy_llm.session.adjustments import Adjustment, Switch
from lazy_llm.session.attachment import EFFECT_SECONDS, LONGEST_RETRY_SECONDS, Attachment
from lazy_llm.session.events import (
    Asked,
    Background,
    Looked,
    Responded,
    Sending,
    TurnedUp,
    TurnEnded,
    TurnEvent,
    Warned,
)
from lazy_llm.session.gauge import Gauge, Gauged
from lazy_llm.session.readiness import Readiness
from lazy_llm.session.sender import Sender
from lazy_llm.session.turns import Turns
from lazy_llm.system import log
from lazy_llm.terminals.base import TerminalGone

LAST_WORDS_CHARS = 300


@dataclass(frozen=True)
class Landed:
    outcome: e.Outcome
    caveat: str | None = None


@dataclass(frozen=True)
class Unanswered:
    """Our latest prompt got no response. Not every transcript keeps such a turn."""


@dataclass(frozen=True)
class Attempted:
    adjustment: Adjustment
    outcome: e.Outcome


Told = Asked | TurnEvent | TurnedUp | Looked | Warned  # passed on to listeners
News = e.Seen | e.Exited | Landed | Unanswered | Attempted | Prompt | Gauged | Told


class Driver:
    """One errand runs at a time. Between them, the session may read `due`."""

    def __init__(self, attachment: Attachment) -> None:
        self.attachment, self._clock = attachment, attachment.clock
        self._readiness, self._turns = Readiness(), Turns(attachment.spec.adapter.scraped)
        self._sending: tuple[Sender, Prompt] | None = None
        self._check: tuple[steering.Check, float] | None = None  # and when it is due
        self._expecting = False  # a response to our latest prompt
        self._unrecorded = self._lost = self._reconciled = self._background = False
        self._looked_at = -LONGEST_RETRY_SECONDS
        self._again_at: float | None = None
        self._gauge, self._endings = Gauge(), endings.Endings(attachment)

    def due(self, gap: float) -> float | None:
        """When to look next. `gap` is the least time between looks while output flows."""
        return self._looked_at + gap if self.attachment.stale.is_set() else self._again_at

    def look(self, settle: bool = False) -> list[News]:
        self._again_at = self._clock.now() + LONGEST_RETRY_SECONDS  # in case this one fails
        try:
            seen = self.attachment.settled_look() if settle else self.attachment.look()
            if self._sending and (news := self._follow_send(self._sending[0], seen)):
                return news
            return self._report(self.attachment.last)
        except TerminalGone:
            starting = self._readiness.state is State.OPENING and not self.attachment.cancelled
            words = self.attachment.terminal.last_words() if starting else ""
            last = re.sub(r"\s+", " ", words).strip()[-LAST_WORDS_CHARS:]
            return [e.Exited(Why.EXITED(last and f"it exited, saying: {last}"))]
        finally:
            self._looked_at = self._clock.now()

    def send(
        self, prompt: Prompt, order: e.Deliver, announce: Callable[[Sending], None]
    ) -> list[News]:
        if (adapter := self.attachment.adapter) is None:
            return [Landed(e.Deferred(Why.STARTING()))]
        sender = Sender(self.attachment, adapter, prompt, announce, order.force, order.now)
        outcome = sender.send()
        self._sending = sender, prompt
        return self._land(outcome)

    def adjust(self, adjustment: Adjustment, idle: bool) -> list[News]:
        if (adapter := self.attachment.adapter) is None:
            return [Attempted(adjustment, e.Deferred(Why.STARTING()))]
        try:
            outcome = adjustment.attempt(self.attachment, adapter, idle)
        except TerminalGone:  # the next look finds that, and its last words
            self.attachment.wake()
            outcome = e.Deferred(Why.UNSEEN())
        except LlmError as error:
            outcome = e.Failed(Reason(str(error)))
        if not isinstance(outcome, e.Deferred):
            self.attachment.wake()
        news: list[News] = [self._gauge.read(adapter, self.attachment.last)]
        if isinstance(adjustment, Switch) and adjustment.command is None and idle:
            news += self._endings.judge(self._turns.close())
            self._turns = Turns(adapter.scraped)  # the turns that it now shows are no news
        return [*news, Attempted(adjustment, outcome)]

    def interrupt(self) -> list[News]:
        if check := steering.interrupt(self.attachment):
            self._check = check, self._clock.now() + EFFECT_SECONDS
        return [] if check else [Warned(Why.TURN_OVER())]

    def answer(self, request: Request, reply: Reply) -> list[News]:
        check, text = steering.answer(self.attachment, request, reply)
        self._check = check, self._clock.now() + EFFECT_SECONDS
        self._readiness.answered()
        return [Prompt(text=text)] if text else []

    def press(self, keys: bytes) -> list[News]:
        steering.at_keyboard(self.attachment).seat.terminal.press(keys)
        return []

    def release(self) -> list[News]:
        news = self._land(self._sending[0].abandon()) if self._sending else []
        self.attachment.release()
        return [*news, *self._endings.judge(self._turns.close())]

    def reconcile(self) -> list[News]:
        adapter = self.attachment.adapter
        return list(map(TurnedUp, receipts.turned_up(adapter))) if adapter else []

    def _follow_send(self, sender: Sender, seen: Observation) -> list[News]:
        if sender.arrived(seen):
            return self._land(e.Delivered())
        return [] if seen.state in AT_WORK else self._land(sender.conclude())

    def _land(self, outcome: e.Outcome | None) -> list[News]:
        self.attachment.wake()  # whatever was seen before is out of date
        if outcome is None or self._sending is None:
            return []
        (sender, prompt), self._sending = self._sending, None
        self.attachment.context = replace(self.attachment.context, sending=False)
        if not isinstance(outcome, e.Delivered):
            self._reconciled = False
            return [Landed(outcome)]
        self._expecting = outcome.starts_turn
        if outcome.starts_turn:
            self._readiness.state = State.BUSY
            self._turns.sent(prompt.text)
        return [Landed(outcome, sender.plan.caveat)]

    def _report(self, seen: Observation) -> list[News]:
        adapter = self.attachment.adapter
        news: list[News] = []
        if adapter and seen.state in (State.READY, *AT_WORK):
            seen, news = self._read(adapter, seen)
        if seen.state is State.READY and seen.background != self._background:
            self._background = seen.background
            news.insert(0, Background(seen.background))
        now = self._clock.now()
        state, request, again, lost = self._readiness.judge(seen, now)
        if lost and adapter and seen.why is not Why.UNREADABLE:
            drift = versions.drift(self.attachment.spec.manifest, adapter, state.hold or "")
            state = e.Seen(state.state, (seen.why if seen.hold else Why.UNRECOGNISED)(drift))
        if lost and not self._lost:
            log.logger.debug("%s: not recognised:\n%s", self.attachment.spec.name, seen.screen.text)
        self._lost = lost
        complaints = self._follow_up(seen, now)
        times = (again and now + again, self._check and self._check[1])
        self._again_at = min(filter(None, times), default=None)
        if seen.state is State.BUSY:
            with log.swallowing("looking for the input box", Exception):
                barrier = steering.unsteerable(adapter, seen)
                state = replace(state, steerable=barrier is None, unsteerable=barrier)
        gauged = self._gauge.read(adapter, seen)
        return [*complaints, Asked(request), *news, gauged, state, Looked(seen)]

    def _read(self, adapter: Adapter, seen: Observation) -> tuple[Observation, list[News]]:
        """What the conversation adds to a look. One that is not understood is never READY."""
        now, ready = self._clock.wall(), seen.state is State.READY
        events: list[News] = []
        judge = self._endings.judge
        try:
            if self._turns.wants_record(seen, now):
                self._gauge.meet(conversation := adapter.conversation())
                seen, told = self._turns.by_record(conversation, seen, now)
                events += judge(told)
                self._unrecorded = False
                if events or not self._reconciled:
                    self._reconciled = True
                    events += self.reconcile()
            else:
                events += judge(self._turns.by_screen(seen, now, recorded=not adapter.scraped))
        except Unrecorded:
            self._unrecorded = True
            events += judge(self._turns.by_screen(seen, now, recorded=False))
        except NotUnderstood as error:
            return replace(
                seen, state=None, hold=Why.UNRECOGNISED(str(error))
            ) if ready else seen, events
        except OSError as error:
            log.failure("reading a conversation", error)
            return Observation(None, Why.UNREADABLE(describe(error)), again=EFFECT_SECONDS), events
        return seen, events + self._miss_response(events, seen.state is State.READY)

    def _miss_response(self, events: list[News], ready: bool) -> list[News]:
        answered = any(isinstance(event, Responded) for event in events)
        missed = self._expecting and ready and not (answered or self._unrecorded)
        self._expecting = self._expecting and not (ready or answered)
        context = self.attachment.context
        interrupted = context.interrupted_at >= context.sent_at
        ended = [event for event in events if isinstance(event, TurnEnded)]
        news: list[News] = [
            Warned(endings.failure(one)) for one in ended if one.ending.outcome is Outcome.FAILED
        ]
        explained = interrupted or any(one.ending.outcome is not Outcome.DONE for one in ended)
        if missed:
            news += [Unanswered(), *([] if explained else [Warned(Why.NO_RESPONSE())])]
        return news

    def _follow_up(self, seen: Observation, now: float) -> list[News]:
        """Whether our last key has had its effect."""
        if self._check is None:
            return []
        check, due = self._check
        passes = check.passes(seen)
        self._check = None if passes or now >= due else self._check
        if passes or self._check:
            return []
        self._endings.forget_interrupt()
        return [Warned(Why.NO_EFFECT(check.complaint()))]
