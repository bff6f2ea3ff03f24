"""The arguments with which Gemini CLI continues a session."""

from __future__ import annotations

from collections.abc import Sequence

from lazy_llm.agents.gemini import metadata
from lazy_llm.api import Conversation, LlmError


def is_flag(word: str) -> bool:
    return word.partition("=")[0] in ("-r", "--resume")


def only_last(command: Sequence[str]) -> list[str]:
    """It takes only one --resume, so the last replaces one in the user's command."""
    argv = list(command)
    flags = [at for at, word in enumerate(argv) if is_flag(word)]
    for at in reversed(flags[:-1]):
        has_value = "=" not in argv[at] and not argv[at + 1].startswith("-")
        del argv[at : at + 1 + has_value]
    return argv


def arguments(conversation: Conversation) -> list[str]:
    header = metadata.header(conversation.source) if conversation.source else {}
    if not header:
        raise LlmError(
            "Gemini CLI cannot resume that conversation: its file has no header, "
            "as when another copy started before its first prompt"
        )
    return ["--resume", str(header["sessionId"])]
