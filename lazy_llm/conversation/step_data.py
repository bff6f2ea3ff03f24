"""A step as plain data, for `User LazyLlmStep` and for the shell."""

from __future__ import annotations

from dataclasses import asdict
from enum import Enum
from typing import Any

from lazy_llm.conversation import steps as s

TYPES: dict[type, str] = {
    s.Prompt: "prompt",
    s.Text: "text",
    s.Thinking: "thinking",
    s.ToolCall: "tool_call",
    s.ToolResult: "tool_result",
    s.Edit: "edit",
    s.Plan: "plan",
    s.Notice: "notice",
    s.End: "end",
}
LARGEST_INTEGER = 2**53  # that every reader takes for what it is


def of(agent: str, step: s.Step, chars: int | None = None) -> dict[str, Any]:
    """With `chars`, a longer text is cut, and `cut` says so."""
    cut = False

    def plain(value: Any) -> Any:
        nonlocal cut
        match value:
            case Enum():
                return value.value
            case str() if chars and len(value) > chars:
                cut = True
                return value[:chars]
            case int() if abs(value) > LARGEST_INTEGER:
                return str(value)
            case list() | tuple():
                return list(map(plain, value))
            case dict():
                return {name: plain(item) for name, item in value.items()}
        return value

    fields = plain(asdict(step))
    return {"agent": agent, "type": TYPES[type(step)], **fields, **({"cut": True} if cut else {})}
