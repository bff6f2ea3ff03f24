"""What follows the last turn: what the agent does now, and the prompts that wait for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lazy_llm.chat import pieces
from lazy_llm.chat.blocks import Block, gap
from lazy_llm.conversation import steps
from lazy_llm.conversation.activity import one_line
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Why, why

WORDS_CHARS = 400


def remark(key: str, words: str, group: str = "Dim") -> Iterator[Block]:
    block = pieces.note(key, None, one_line(words, WORDS_CHARS), group)
    yield from (gap(block), block)


def state(now: State, hold: str | None, queued: bool) -> Iterator[Block]:
    if now is State.BUSY:
        yield from remark("state", "• Working", "Running")
    elif now is State.WAITING:
        cause = "its reply asks a question (:Llm answer)" if why(hold) is Why.ANSWER else hold
        yield from remark("state", f"? It waits for you: {cause}", "Waiting")
    elif now is State.OPENING:
        yield from remark("state", f"• Starting: {hold}", "Running")
    elif now is State.CLOSED:
        yield from remark(
            "state", "· It is not running. Press i to write a prompt, which starts it."
        )
    elif hold and queued:
        yield from remark("state", f"? The queue is held: {hold}", "Waiting")


def draft(text: str, was_sent: bool) -> Iterator[Block]:
    """Claude Code records no rewind. All that tells of one is the old prompt in its box."""
    yield from remark("draft", f"· In its input box (:Llm peek goes there): {text}")
    if was_sent:
        words = "· If you have rewound to that prompt, what was taken back goes with the next one."
        yield from remark("rewound", words)


def queue(prompts: Sequence[Prompt], sending: Prompt | None) -> Iterator[Block]:
    for prompt in prompts:
        title = "Sending" if prompt is sending else "Queued"
        blocks = pieces.prompt(f"queued/{prompt.id}", steps.Prompt("", prompt.text), title)
        yield from (gap(blocks[0]), *blocks)
