"""The OpenAI chat completions API, as most agents can use it.

Each module in toolsets/ speaks for one agent: see toolsets/__init__.py.

One more directive, which ends the prompt: [[tools]] [[NAME, ARGUMENTS], ...] makes those tool
calls, all at once.
"""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterator
from typing import Any

import script
import toolsets
from toolsets import text_of

SIDE_MODEL = "side"  # the launchers send titles, summaries and commit messages to this model
TOOLS = "[[tools]]"
USAGE = {"prompt_tokens": 1200, "completion_tokens": 34, "total_tokens": 1234}
# Aider has no tools, so its whole turn is one reply.
STEPS_AS_TEXT = f"""

```bash
{script.GOOD_COMMAND}
```

{script.EDITED}
```
<<<<<<< SEARCH
{script.OLD}
=======
{script.NEW}
>>>>>>> REPLACE
```

{script.STEPS[-1].text}"""


def handle(request: Any) -> bool:
    if not request.path.partition("?")[0].endswith("/chat/completions"):
        return False
    body = request.body
    move = next_move(body)
    if move.action == "fail":
        request.send_json({"error": {"message": move.text, "type": "invalid_request_error"}}, 400)
    elif body.get("stream"):
        request.send_events((None, data) for data in stream(body, move))
    else:
        message = {"role": "assistant", "content": "".join(move.chunks())}
        request.send_json(
            envelope(body, "chat.completion", {"message": message, "finish_reason": "stop"})
        )
    return True


def next_move(body: dict[str, Any]) -> script.Move:
    if body["model"] == SIDE_MODEL:
        return script.Move("Scripted title")
    if chore := toolsets.chore(body):
        return script.Move(chore)
    toolsets.tidy(body)
    last = next(message for message in reversed(body["messages"]) if message["role"] != "system")
    if last["role"] == "tool":
        return script.on_tool_result(text_of(last))
    if TOOLS in text_of(last):
        script.record("prompt", text_of(last))
        return script.Move("I will use tools.")
    return script.on_prompt(text_of(last))


def stream(body: dict[str, Any], move: script.Move) -> Iterator[Any]:
    def chunk(delta: dict[str, Any], finish: str | None = None) -> dict[str, Any]:
        return envelope(body, "chat.completion.chunk", {"delta": delta, "finish_reason": finish})

    yield chunk({"role": "assistant"})
    if move.thinking:
        yield chunk({"reasoning_content": move.thinking})
    for text in move.chunks():
        yield chunk({"content": text})
    calls = given_calls(body, move) or list(filter(None, [tool_call(body, move)]))
    for at, call in enumerate(calls):
        call_id = f"call_{uuid.uuid4().hex[:8]}"
        yield chunk(
            {"tool_calls": [{"index": at, "id": call_id, "type": "function", "function": call}]}
        )
    if not calls and move.action == "run":
        # Aider has no tools: it offers to run a fenced shell block.
        yield chunk({"content": f"\n\n```bash\n{script.COMMAND}\n```\n"})
    if not calls and move.action == "good":
        yield chunk({"content": STEPS_AS_TEXT})
    yield chunk({}, "tool_calls" if calls else "stop") | {"usage": USAGE}
    yield "[DONE]"


def given_calls(body: dict[str, Any], move: script.Move) -> list[dict[str, str]]:
    last = body["messages"][-1]
    given = (
        text_of(last).partition(TOOLS)[2] if last["role"] == "user" and body.get("tools") else ""
    )
    return [
        {"name": name, "arguments": json.dumps(arguments)}
        for name, arguments in move.calls or json.loads(given or "[]")
    ]


def tool_call(body: dict[str, Any], move: script.Move) -> dict[str, str] | None:
    call = toolsets.call(body, move)
    return {"name": call[0], "arguments": json.dumps(call[1])} if call else None


def envelope(body: dict[str, Any], kind: str, choice: dict[str, Any]) -> dict[str, Any]:
    choices = [{"index": 0, **choice}]
    return {
        "id": "chatcmpl-rig",
        "object": kind,
        "created": 0,
        "model": body["model"],
        "choices": choices,
    }
