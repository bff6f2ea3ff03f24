"""Interrupts, answers and single keys, and what to check of their effect at later looks."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from lazy_llm.agents.contract import Action, Adapter, Dialogs, Steering
from lazy_llm.agents.observation import Observation
from lazy_llm.conversation.turns import NotUnderstood
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Reason, Why
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Reply, Request
from lazy_llm.session.attachment import Attachment, NoEffect
from lazy_llm.session.readiness import REDRAW_SECONDS
from lazy_llm.system import log
from lazy_llm.terminals import keys


class NotRunning(LlmError):
    pass


class NotAsked(LlmError):
    def __init__(self, who: str = "it") -> None:
        super().__init__(f"{who} no longer asks that, so the answer was not sent")


@dataclass(frozen=True)
class Check:
    passes: Callable[[Observation], bool]
    complaint: Callable[[], str]


def cause(attachment: Attachment, adapter: Adapter, action: Action, key: bytes) -> str:
    if known := adapter.likely_cause(action, attachment.last):
        return known
    name, option = keys.spell(key), f"agents.{attachment.spec.name}.keys.{action}"
    if getattr(adapter.seat.options.keys, action):
        return f"{name}, from the option {option}, may not be its {action} key"
    return f"{name} may not be its {action} key; the option {option} names another"


def unsteerable(adapter: Adapter | None, seen: Observation) -> Reason | None:
    """Why no prompt can join the turn of an agent that is BUSY."""
    if not isinstance(adapter, Steering):
        return Why.NO_STEERING()
    try:
        if not adapter.takes_input(seen):
            return Why.NO_STEERING("it takes no input just now, so this goes as soon as it does")
    except LlmError as error:
        return Why.NO_STEERING(f"{error}, so this goes first once the turn ends")
    return Why.DRAFT() if seen.draft else None


def at_keyboard(attachment: Attachment) -> Adapter:
    attachment.look()
    if attachment.adapter is None or not attachment.has_keyboard():
        raise NotRunning("it is not running, so the key was not sent")
    return attachment.adapter


def _turn(adapter: Adapter) -> str | None:
    with suppress(NotUnderstood):
        newest = adapter.conversation().newest()
        return newest.id if newest else None
    return None


def interrupt(attachment: Attachment) -> Check | None:
    """None if its turn is over. At its prompt, the same key quits some agents."""
    adapter = at_keyboard(attachment)
    seen = (
        attachment.last
        if attachment.last.state
        else attachment.wait(lambda s: s.state, REDRAW_SECONDS)
    )
    if seen and seen.state in (State.READY, State.OPENING):
        return None
    turn = _turn(adapter)
    attachment.context = replace(attachment.context, interrupted_at=attachment.clock.wall())
    with log.swallowing("an interrupt", NoEffect):  # the check names the cause
        adapter.interrupt(attachment.last, attachment)

    def complaint() -> str:
        why = cause(attachment, adapter, "interrupt", adapter.key("interrupt"))
        return f"the interrupt has not stopped it: {why}"

    # An agent with prompts of its own in line goes straight on to the next turn.
    return Check(
        lambda s: s.state is State.READY or (turn is not None and _turn(adapter) != turn), complaint
    )


def answer(attachment: Attachment, request: Request, reply: Reply) -> tuple[Check, str | None]:
    """With the check comes any prompt that is to go ahead of the queue."""
    adapter, place = attachment.adapter, attachment.terminal.ways_in
    if not isinstance(adapter, Dialogs):
        raise LlmError(f"answer this in {attachment.spec.manifest.title} itself (:Llm peek)")
    with attachment.terminal.lock():
        if not attachment.wait(lambda seen: seen.request == request, REDRAW_SECONDS):
            raise NotAsked()
        text = adapter.answer(request, reply, attachment)
    complaint = f"it did not take the answer, perhaps as its keys are rebound; answer in {place}"
    return Check(
        lambda seen: seen.state is not None and seen.request != request, lambda: complaint
    ), text
