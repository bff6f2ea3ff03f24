"""What to call a conversation in a list."""

from __future__ import annotations

from collections import deque
from contextlib import suppress

from lazy_llm.conversation import export, jsonl
from lazy_llm.conversation.turns import Conversation, NotUnderstood
from lazy_llm.system import log

OPENING_BYTES = (16 * 1024, 256 * 1024, 8 * 1024 * 1024)  # a picture can come before any words


def _first_prompt(conversation: Conversation) -> str:
    for size in OPENING_BYTES:
        with jsonl.beginning(size), suppress(NotUnderstood):
            prompts = (turn.prompt.text for turn in conversation.unloaded())
            if oldest := deque(filter(None, prompts), maxlen=1):
                return oldest[0]
    return ""


def title(conversation: Conversation) -> str:
    """Its name, or else its first prompt, on one line. Empty if neither can be read."""
    with log.swallowing("reading a conversation's title", Exception):
        return export.headline(conversation.title() or _first_prompt(conversation))
    return ""
