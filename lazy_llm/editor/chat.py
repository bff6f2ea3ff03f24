"""The chat windows that are open."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lazy_llm.editor.bridge import Bridge
from lazy_llm.session import events
from lazy_llm.session.session import Session
from lazy_llm.system.clock import Clock

if TYPE_CHECKING:
    from lazy_llm.editor.routes import Lane


class Chats:
    def __init__(self, bridge: Bridge, clock: Clock) -> None:
        self._bridge, self._clock = bridge, clock

    def hear(self, session: Session, event: events.Event) -> None:
        pass


LANES: dict[Lane, dict[str, Any]] = {}
