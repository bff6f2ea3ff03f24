"""The editor as the caller of a service."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar, cast

from lazy_llm.editor.bridge import Bridge
from lazy_llm.service.answer import Desk
from lazy_llm.service.caller import Caller, Notice
from lazy_llm.service.pull import Source

T = TypeVar("T")


@dataclass(frozen=True)
class Context(Caller):
    bridge: Bridge
    desk: Desk
    listeners: Mapping[type, object]

    def listener(self, kind: type[T]) -> T:
        """The engine's one listener of this class, which holds a feature's state."""
        return cast(T, self.listeners[kind])

    def source(self, name: str | None = None) -> Source:
        return Source.of(self.target(name))

    def tell(self, notices: list[Notice]) -> None:
        for notice in notices:
            self.notify(notice)
