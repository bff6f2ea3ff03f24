"""The Anthropic Messages API, as Claude Code speaks it."""

from __future__ import annotations

import json
import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import script

TODOS = [{"content": text, "activeForm": text, "status": status} for text, status in script.TODOS]
TOOL_CALLS = {
    "ask": ("AskUserQuestion", {"questions": script.QUESTIONS}),
    "run": ("Bash", {"command": script.COMMAND, "description": "Create a file"}),
    "good": ("Bash", {"command": script.GOOD_COMMAND}),
    "bad": ("Bash", {"command": script.BAD_COMMAND}),
    "edit": (
        "Edit",
        {"file_path": script.EDITED, "old_string": script.OLD, "new_string": script.NEW},
    ),
    "todo": ("TodoWrite", {"todos": TODOS}),
}
# The CLI wraps a paste of more than three lines or 800 characters in this tag.
PASTE = re.compile(
    r'(?:\A\n\n)?<pasted_content id="(\w+)">\n(.*?)\n</pasted_content id="\1">\n?', re.DOTALL
)
# And it wraps a prompt that was submitted during a tool call in these words.
MID_TURN = re.compile(
    r"\AThe user sent a new message while you were working:\n(.*)\n\nThis is how .*", re.DOTALL
)
ADDED_BY_CLI = ("<system-reminder>", "[Image: source:")
AFTER_TOOL = "PostToolUse:"  # what such a hook adds counts as part of the result
COMPACTION = "CRITICAL: Respond with TEXT ONLY"


def blocks(content: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def own_text(content: Any) -> list[str]:
    """The text blocks that the CLI did not add itself."""
    texts = (block["text"] for block in blocks(content) if block["type"] == "text")
    return [text for text in texts if not text.lstrip().startswith(ADDED_BY_CLI)]


def next_move(body: dict[str, Any]) -> script.Move:
    if not body.get("tools"):  # a side request, such as the one for the session's title
        return script.Move('{"title": "Scripted session"}')
    newest = next(m["content"] for m in reversed(body["messages"]) if m["role"] == "user")
    texts = own_text(newest)
    if texts and texts[-1].startswith(COMPACTION):
        return script.Move("<summary>A scripted summary.</summary>")
    results = [block for block in blocks(newest) if block["type"] == "tool_result"]
    if results and not texts:
        said = [text for one in results for text in own_text(one.get("content", ""))]
        last = (block.get("text", "") for block in blocks(body["messages"][-1]["content"]))
        return script.on_tool_result("\n".join(said + [one for one in last if AFTER_TOOL in one]))
    return script.on_prompt(PASTE.sub(r"\2", MID_TURN.sub(r"\1", texts[-1])) if texts else "")


def tool_calls(move: script.Move) -> list[Any]:
    if move.calls:
        return list(move.calls)
    return [TOOL_CALLS[move.action]] if move.action in TOOL_CALLS else []


def content(move: script.Move) -> Iterator[tuple[dict[str, Any], Iterable[dict[str, Any]]]]:
    """Each block of the answer, and the deltas that fill it."""
    if move.thinking:
        thought = {"type": "thinking_delta", "thinking": move.thinking}
        signature = {"type": "signature_delta", "signature": "c2ln"}
        yield {"type": "thinking", "thinking": ""}, [thought, signature]
    if move.text:
        deltas = ({"type": "text_delta", "text": chunk} for chunk in move.chunks())
        yield {"type": "text", "text": ""}, deltas
    for name, given in tool_calls(move):
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
        yield block, [{"type": "input_json_delta", "partial_json": json.dumps(given)}]


def events(move: script.Move, model: str) -> Iterator[dict[str, Any]]:
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
    }
    yield {
        "type": "message_start",
        "message": {**message, "content": [], "stop_reason": None, "usage": usage},
    }
    for index, (block, deltas) in enumerate(content(move)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if tool_calls(move) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def handle(request: Any) -> bool:
    path = request.path.partition("?")[0]
    if path == "/v1/messages/count_tokens":
        request.send_json({"input_tokens": 10})
        return True
    if path != "/v1/messages":
        return False
    move = next_move(request.body)
    if move.action == "fail":
        request.send_json(
            {"type": "error", "error": {"type": "invalid_request_error", "message": move.text}}, 400
        )
    else:
        request.send_events((event["type"], event) for event in events(move, request.body["model"]))
    return True
