"""What a Link tells its owner. Calls come from the link's thread and must not wait for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lazy_llm.conversation.turns import Turn
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.questions.request import Request

if TYPE_CHECKING:
    from lazy_llm.link.link import Link


class Listener:
    def changed(self, link: Link) -> None:
        """Its state, its queue or what holds the queue."""

    def held(self, link: Link, why: str) -> None: ...

    def delivered(self, link: Link, prompt: Prompt) -> None: ...

    def shelved(self, link: Link, prompts: Sequence[Prompt], why: str) -> None: ...

    def responded(self, link: Link, turn: Turn) -> None:
        """A turn with text has finished. A prompt sent from here with `first` goes ahead of the queue."""

    def asked(self, link: Link, request: Request | None) -> None:
        """The agent's open request is now this one."""

    def warned(self, link: Link, message: str) -> None: ...


class Audience(Listener):
    def __init__(self, listeners: Sequence[Listener]) -> None:
        self._listeners = listeners

    def changed(self, link: Link) -> None:
        for listener in self._listeners:
            listener.changed(link)

    def held(self, link: Link, why: str) -> None:
        for listener in self._listeners:
            listener.held(link, why)

    def delivered(self, link: Link, prompt: Prompt) -> None:
        for listener in self._listeners:
            listener.delivered(link, prompt)

    def shelved(self, link: Link, prompts: Sequence[Prompt], why: str) -> None:
        for listener in self._listeners:
            listener.shelved(link, prompts, why)

    def responded(self, link: Link, turn: Turn) -> None:
        for listener in self._listeners:
            listener.responded(link, turn)

    def asked(self, link: Link, request: Request | None) -> None:
        for listener in self._listeners:
            listener.asked(link, request)

    def warned(self, link: Link, message: str) -> None:
        for listener in self._listeners:
            listener.warned(link, message)
