"""The Gemini API, as Gemini CLI speaks it.

It adds a directive: `[[calls NAME]]` makes the tool calls listed in the file NAME beside $RIG_LOG.
`[[fail]]` counts in a tool's result too.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import script

# /compress does nothing unless its result is smaller than this.
USAGE = {"promptTokenCount": 60_000, "candidatesTokenCount": 10, "totalTokenCount": 60_010}
# One object that satisfies the router, the next-speaker check and the loop check.
SIDE_JSON = {
    "complexity_reasoning": "",
    "complexity_score": 1,
    "reasoning": "",
    "model_choice": "flash",
    "next_speaker": "user",
}
FILES_START = "\n--- Content from referenced files ---"  # what an @path adds follows this part
INJECTED = ("<session_context>", "<hook_context>", "System: ")
HINT = re.compile(r"User steering update:\n<user_input>\n(?!<output>)(.*)\n</user_input>")
EDIT = {"file_path": script.EDITED, "old_string": script.OLD, "new_string": script.NEW}
TODOS = [{"description": text, "status": status} for text, status in script.TODOS]


def handle(request: Any) -> bool:
    method = request.path.split("?")[0].rpartition(":")[2]
    if method == "countTokens":
        request.send_json({"totalTokens": 10})
    elif method == "generateContent":  # only side requests are not streamed
        wants_json = (
            request.body.get("generationConfig", {}).get("responseMimeType") == "application/json"
        )
        request.send_json(
            candidate([{"text": json.dumps(SIDE_JSON) if wants_json else "A summary."}], last=True)
        )
    elif method == "streamGenerateContent":
        move = choose(request.body["contents"][-1]["parts"])
        if move.action == "fail":
            request.send_json(
                {"error": {"code": 400, "status": "INVALID_ARGUMENT", "message": move.text}}, 400
            )
        else:
            request.send_events((None, event) for event in stream(move))
    else:
        return False
    return True


def choose(parts: list[dict[str, Any]]) -> script.Move:
    # A steering hint comes before the results that it goes with, or else alone.
    carrier = parts[0] if "functionResponse" in parts[-1] else parts[-1]
    if hint := HINT.match(carrier.get("text", "")):
        return script.on_prompt(hint[1])
    if "functionResponse" in parts[-1]:
        results = [
            part["functionResponse"]["response"] for part in parts if "functionResponse" in part
        ]
        text = "\n".join(json.dumps(result, ensure_ascii=False) for result in results)
        move = script.on_tool_result(text)
        return script.choose(text) if "[[fail]]" in text else move
    texts = [part.get("text", "") for part in parts]
    if FILES_START in texts:
        texts = texts[: texts.index(FILES_START)]
    # Turns that got no answer are merged into this one, so the newest prompt is the last part that
    # is the user's.
    own = [text for text in texts if not text.startswith(INJECTED)]
    return script.on_prompt(own[-1]) if own else script.Move("Nothing to answer.")


def candidate(parts: list[dict[str, Any]], last: bool = False) -> dict[str, Any]:
    body = {"content": {"role": "model", "parts": parts}, "index": 0}
    return (
        {"candidates": [body | {"finishReason": "STOP"}], "usageMetadata": USAGE}
        if last
        else {"candidates": [body]}
    )


def stream(move: script.Move) -> Iterator[dict[str, Any]]:
    if move.thinking:
        yield candidate([{"text": move.thinking, "thought": True}])
    for chunk in move.chunks():
        yield candidate([{"text": chunk}])
    calls = {
        "ask": {
            "name": "ask_user",
            "args": {"questions": [q | {"type": "choice"} for q in script.QUESTIONS]},
        },
        "run": {"name": "run_shell_command", "args": {"command": script.COMMAND}},
        "good": {"name": "run_shell_command", "args": {"command": script.GOOD_COMMAND}},
        "bad": {"name": "run_shell_command", "args": {"command": script.BAD_COMMAND}},
        "edit": {"name": "replace", "args": EDIT | {"instruction": "Renew the line"}},
        "todo": {"name": "write_todos", "args": {"todos": TODOS}},
    }
    made = [calls[move.action]] if move.action in calls else []
    made += [{"name": name, "args": given} for name, given in move.calls]
    if listed := re.search(r"\[\[calls (\w+)\]\]", move.text):
        made = json.loads(Path(os.environ["RIG_LOG"]).with_name(listed[1]).read_bytes())
    yield candidate([{"functionCall": call} for call in made] or [{"text": ""}], last=True)
