"""Who asks for a service, and how they are told of things on the way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from lazy_llm.delivery.reasons import Why, kind_of, why
from lazy_llm.service.notices import Notice as Notice
from lazy_llm.service.notices import Notify as Notify
from lazy_llm.service.notices import shortened as shortened
from lazy_llm.session import events
from lazy_llm.session.adjustments import Adjustment, KeepMode, SetMode, Switch
from lazy_llm.session.session import Session
from lazy_llm.session.sessions import Sessions


@dataclass(frozen=True)
class Caller:
    sessions: Sessions
    cwd: Path  # where the user worked when they asked
    notify: Notify
    # Waits until the turns that have ended in a folder are on record.
    settle: Callable[[Path], None] = field(default=lambda _: None, kw_only=True)

    def target(self, name: str | None = None) -> Session:
        return self.sessions.find(self.cwd, name)


def kind(family: str, reason: str | None) -> str:
    return f"{family}.{kind_of(reason)}"


def _adjusted(name: str, adjustment: Adjustment) -> Notice | None:
    family = "mode" if isinstance(adjustment, SetMode) else "resume"
    if failure := adjustment.ticket.failure:
        return Notice(f"{family}.failed", f"{name}: {failure}", "error")
    if isinstance(adjustment, KeepMode):
        return None
    if isinstance(adjustment, SetMode):
        return Notice("mode.set", f"{name} is in {adjustment.name} mode", "info")
    if isinstance(adjustment, Switch) and adjustment.past:
        return Notice("resume.done", f'{name} continues "{adjustment.title}"', "info")
    return Notice("resume.new", f"{name} has a new conversation", "info")


def notice(session: Session, event: events.Event) -> Notice | None:
    """What the editor and the shell both say of an event."""
    match event:
        case events.Adjusted(adjustment, dropped=False):
            return _adjusted(session.name, adjustment)
        case events.Postponed(adjustment, reason):
            place = ", ahead of any queued prompt" * adjustment.overtakes
            text = f"{session.name}: {adjustment.subject} waits{place}: {reason}"
            return Notice(kind("postponed", reason), text, "info")
        case events.Held(reason) if why(reason) is not Why.STARTING:
            text = f"{session.name}: the prompt is held: {reason}"
            return Notice(
                kind("held", reason), text, "info" if why(reason) is Why.WORKING else "warn"
            )
        case events.Sent(_, str(caveat)):
            return Notice("prompt.altered", caveat, once=True)
        case events.TurnedUp():
            text = (
                f"{session.name}: an unsent prompt has arrived after all, and has left :Llm queue"
            )
            return Notice("prompt.arrived", text, "info")
        case events.Warned(reason):
            return Notice(kind("warned", reason), f"{session.name}: {reason}")
    return None
