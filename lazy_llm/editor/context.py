"""The editor as the caller of a service."""

from __future__ import annotations

from dataclasses import dataclass

from lazy_llm.editor.bridge import Bridge
from lazy_llm.service.answer import Desk
from lazy_llm.service.caller import Caller, Notice
from lazy_llm.service.pull import Source


@dataclass(frozen=True)
class Context(Caller):
    bridge: Bridge
    desk: Desk

    def source(self, name: str | None = None) -> Source:
        return Source.of(self.target(name))

    def tell(self, notices: list[Notice]) -> None:
        for notice in notices:
            self.notify(notice)
