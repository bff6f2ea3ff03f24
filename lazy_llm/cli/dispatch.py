"""One prompt's way through a Link, told to a caller that waits."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from lazy_llm.cli.main import say
from lazy_llm.conversation.turns import Turn
from lazy_llm.delivery.events import State
from lazy_llm.delivery.machine import STARTING, UNSEEN
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.text import essence
from lazy_llm.errors import LlmError
from lazy_llm.link.link import Link
from lazy_llm.link.listener import Listener


class Dispatch(Listener):
    """`landed` is set once the prompt has arrived or is unsent; `ended`, once the agent has finished with it."""

    def __init__(self, prompt: Prompt) -> None:
        self.prompt, self.arrived = prompt, False
        self.landed, self.ended = threading.Event(), threading.Event()
        self._before: str | None = None  # the newest turn that cannot be ours
        self._ours: str | None = None
        self._waiting_for: str | None = None

    def start(self, link: Link) -> None:
        with suppress(LlmError):
            newest = link.conversation().newest()
            self._before = newest.id if newest else None
        link.send(self.prompt)

    def _fits(self, turn: Turn) -> bool:
        return turn.id != self._before and essence(self.prompt.text) in essence(turn.prompt)

    def turn(self, link: Link) -> Turn | None:
        """Ours, though others may have sent prompts before and since."""
        new = list(takewhile(lambda turn: turn.id != self._before, link.conversation().turns()))
        ours = [turn for turn in new if turn.id == self._ours] or [turn for turn in new if self._fits(turn)]
        return ours[-1] if ours else new[0] if len(new) == 1 else None  # an agent may record it in other words

    def delivered(self, link: Link, prompt: Prompt) -> None:
        with suppress(LlmError):
            if newest := link.conversation().newest():
                self._ours = newest.id if self._fits(newest) else None
        if caveat := link.agent and prompt.kind == "text" and link.agent.caveat(prompt.text):
            say(caveat)
        self.arrived = True
        self.landed.set()
        self.changed(link)

    def shelved(self, link: Link, prompts: Sequence[Prompt], why: str) -> None:
        self.landed.set()

    def changed(self, link: Link) -> None:
        hold = link.machine.hold
        if not self.arrived or hold == UNSEEN:
            return
        if link.state in (State.READY, State.CLOSED):
            self.ended.set()
        elif link.state is State.WAITING and hold != self._waiting_for:
            say(f"{link.name} waits for you: {hold}")
        self._waiting_for = hold

    def held(self, link: Link, why: str) -> None:
        if why != STARTING:
            say(f"{link.name}: the prompt is held: {why}")

    def warned(self, link: Link, message: str) -> None:
        say(f"{link.name}: {message}")
