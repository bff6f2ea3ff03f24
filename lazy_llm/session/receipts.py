"""Whether a prompt has arrived. Where a transcript can be read, only it can say."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile

from lazy_llm.agents.contract import Adapter, SendPlan
from lazy_llm.agents.observation import Observation
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn
from lazy_llm.delivery import images, outbox
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt, Typed
from lazy_llm.delivery.text import essence, recorded_as, recorded_in
from lazy_llm.session import attaching

RECENT_TURNS = 8
CLOCK_SECONDS = 2.0  # some records round their times


def _since(conversation: Conversation, typed: Typed) -> Iterator[Turn]:
    """Newest first. The time rules out those of another conversation that has been resumed."""
    turns = takewhile(lambda turn: turn.id != typed.after, conversation.turns())
    floor = typed.time - CLOCK_SECONDS
    return takewhile(
        lambda turn: turn.time is None or turn.time >= floor, islice(turns, RECENT_TURNS)
    )


def _holds(turn: Turn, text: str, paths: list[str]) -> bool:
    """Each agent records an image in its own way, so only the text around them is compared."""
    pieces = [piece for piece in images.between(text, paths) if not paths or essence(piece)]
    return all(recorded_in(turn.prompt, piece) for piece in pieces or [""])


def _is(turn: Turn, prompt: Prompt) -> bool:
    """Images alone could be any prompt."""
    if not attaching.named(prompt):
        return recorded_as(turn.prompt, prompt.text)
    words = essence("".join(images.between(prompt.text, prompt.images)))
    return bool(words) and _holds(turn, prompt.text, prompt.images)


class Receipt:
    """Made just before a send."""

    def __init__(self, adapter: Adapter, now: float) -> None:
        self._adapter, self.readable, newest = adapter, True, None
        try:
            newest = adapter.conversation().newest()
        except NotUnderstood:
            self.readable = False
        self.typed = Typed(
            terminal=adapter.seat.terminal.key, time=now, after=newest.id if newest else None
        )

    def recorded(
        self, prompt: Prompt, plan: SendPlan, entered: Observation, seen: Observation
    ) -> bool | None:
        """None where there is no transcript that can be read."""
        try:
            if plan.receipt:
                return plan.receipt(entered, seen)
            if self.readable:
                words = prompt.text if plan.words is None else plan.words
                turns = _since(self._adapter.conversation(), self.typed)
                return any(_holds(turn, words, prompt.images) for turn in turns)
        except NotUnderstood:
            pass
        return None


def left_the_box(seen: Observation, was_in_box: bool) -> bool:
    """The screen's word. An empty box alone proves nothing: a dialog may have had the paste."""
    taken = (State.BUSY, State.WAITING, State.READY) if was_in_box else (State.BUSY,)
    return seen.state in taken and not seen.draft


def turned_up(adapter: Adapter) -> Iterator[Prompt]:
    """Retire the unsent prompts that were typed at this agent, by anyone, and are now on record."""
    for prompt in [] if adapter.scraped else outbox.unsent():
        if prompt.typed and prompt.typed.terminal == adapter.seat.terminal.key:
            turns = _since(adapter.conversation(), prompt.typed)
            if any(_is(turn, prompt) for turn in turns) and outbox.retire(prompt):
                yield prompt
