"""The OpenAI Responses API, as Codex CLI speaks it.

Beside [[run]], [[long]] asks for a command that is taller than any screen, and [[patch]] for a
new file.
Beside [[ask]], [[wait]] keeps the turn going after an async question, until its answer comes.
[[spawn]] starts a subagent, which works until the file "subagent" exists beside $RIG_LOG.
It first makes the calls in delegated.json, if that is there too.
"""

from __future__ import annotations

import json
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import script

USAGE = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
# User-role messages that the user did not write.
INJECTED = ("<environment_context>", "<skill>", "<turn_aborted>")
LONG_COMMAND = "\n".join(
    [*(f"echo 'step {n}:  {'wide ' * 20}'" for n in range(80)), script.COMMAND]
)
PATCH = "*** Begin Patch\n*** Add File: made-by-agent.txt\n+first line\n+second line\n*** End Patch"
HUNK = f"@@\n-{script.OLD}\n+{script.NEW}"
EDIT = f"*** Begin Patch\n*** Update File: {script.EDITED}\n{HUNK}\n*** End Patch"
STEP_CALLS = {
    "good": ("exec_command", {"cmd": script.GOOD_COMMAND}),
    "bad": ("exec_command", {"cmd": script.BAD_COMMAND}),
    "edit": ("apply_patch", EDIT),
    "todo": (
        "update_plan",
        {"plan": [{"step": text, "status": status} for text, status in script.TODOS]},
    ),
}


def handle(request: Any) -> bool:
    if not request.path.split("?")[0].endswith("/responses") or not request.body:
        return False
    move = choose(request.body)
    if move.action == "fail":
        request.send_json({"error": {"type": "invalid_request_error", "message": move.text}}, 400)
    else:
        request.send_events((event["type"], event) for event in stream(move, request.body))
    return True


def choose(body: dict[str, Any]) -> script.Move:
    turn = json.loads(body.get("client_metadata", {}).get("x-codex-turn-metadata", "{}"))
    if turn.get("thread_source") == "thread_title":
        return script.Move(json.dumps({"title": "Scripted session"}))
    if turn.get("thread_source") == "subagent":
        gate = Path(os.environ["RIG_LOG"]).with_name("subagent")
        last = body["input"][-1].get("type", "")
        if gate.with_name("delegated.json").exists() and not last.endswith("call_output"):
            return script.choose("[[call delegated]]")
        return script.Move("The subagent has looked around.", gate=gate)
    if turn.get("thread_source", "user") != "user" or turn.get("request_kind", "turn") != "turn":
        return script.Move("A summary.")
    for item in reversed(body["input"]):
        if item.get("type") == "agent_message":
            return script.Move("The subagent is done.")
        if item.get("type", "").endswith("call_output"):
            if "[[wait]]" in newest_prompt(body):
                return script.Move("Waiting for the answers.", seconds=600)
            return script.on_tool_result(text_of(item["output"]))
        if item.get("role") == "user" and text_of(item["content"]).startswith("<skill>"):
            # What the prompt before it expands to.
            script.record("prompt", text_of(item["content"]))
        if item.get("role") == "user" and not text_of(item["content"]).startswith(INJECTED):
            move = script.on_prompt(prompt := text_of(item["content"]))
            return script.Move("I will delegate.", "run") if "[[spawn]]" in prompt else move
    return script.Move("Nothing to answer.")


def text_of(content: str | list[dict[str, Any]]) -> str:
    return (
        content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    )


def newest_prompt(body: dict[str, Any]) -> str:
    return next(
        text_of(item["content"]) for item in reversed(body["input"]) if item.get("role") == "user"
    )


def tool_names(body: dict[str, Any]) -> set[str]:
    """Newer models get their tools as input items, grouped in namespaces."""
    groups = [tool for holder in [body, *body["input"]] for tool in holder.get("tools") or []]
    return {tool.get("name") for group in groups for tool in group.get("tools", [group])}


def function_call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def tool_call(tools: set[str], name: str, given: Any) -> dict[str, Any]:
    if name not in tools:  # "code mode": tools are called from JavaScript
        name, given = "exec", f"text(await tools.{name}({json.dumps(given)}))"
    if isinstance(given, str):
        return {"type": "custom_tool_call", "name": name, "input": given}
    return function_call(name, given)


def shell_call(tools: set[str], prompt: str) -> dict[str, Any]:
    if "[[spawn]]" in prompt:
        task = {"task_name": "scout", "message": "Look around.", "fork_turns": "none"}
        return function_call("spawn_agent", task) | {"namespace": "collaboration"}
    if "[[patch]]" in prompt:
        return {
            "type": "custom_tool_call",
            "name": "exec",
            "input": f"await tools.apply_patch({json.dumps(PATCH)})",
        }
    command = LONG_COMMAND if "[[long]]" in prompt else script.COMMAND
    arguments = {
        "cmd": command,
        "sandbox_permissions": "require_escalated",
        "justification": "May I create it?",
    }
    return tool_call(tools, "exec_command", arguments)


def question_call(tools: set[str]) -> dict[str, Any]:
    """Neither tool has multi-select. The async one returns at once; a later prompt answers it."""
    if "request_user_input" in tools:
        questions = [
            {
                "id": q["header"].lower(),
                "header": q["header"],
                "question": q["question"],
                "options": q["options"],
            }
            for q in script.QUESTIONS
        ]
        return function_call("request_user_input", {"questions": questions})
    questions = [
        {"title": q["question"], "options": [o["label"] for o in q["options"]]}
        for q in script.QUESTIONS
    ]
    return function_call("request_user_input_async", {"questions": questions})


def stream(move: script.Move, body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    key = uuid.uuid4().hex[:12]
    phase = "final_answer" if move.action == "say" and not move.calls else "commentary"
    message = {
        "type": "message",
        "id": f"msg_{key}",
        "role": "assistant",
        "phase": phase,
        "content": [],
    }
    yield {"type": "response.created", "response": {"id": f"resp_{key}"}}
    if move.thinking:
        summary = [{"type": "summary_text", "text": move.thinking}]
        thought = {"type": "reasoning", "id": f"rs_{key}", "summary": summary}
        yield {"type": "response.output_item.done", "item": thought}
    if move.text:
        yield {"type": "response.output_item.added", "item": message}
        for chunk in move.chunks():
            yield {"type": "response.output_text.delta", "item_id": message["id"], "delta": chunk}
        content = [{"type": "output_text", "text": move.text}]
        yield {"type": "response.output_item.done", "item": message | {"content": content}}
    if move.action != "say":
        tools = tool_names(body)
        if move.action in STEP_CALLS:
            call = tool_call(tools, *STEP_CALLS[move.action])
        elif move.action == "run":
            call = shell_call(tools, newest_prompt(body))
        else:
            call = question_call(tools)
        yield {"type": "response.output_item.done", "item": call | {"call_id": f"call_{key}"}}
    for at, (name, given) in enumerate(move.calls):
        call = tool_call(tool_names(body), name, given) | {"call_id": f"call_{key}_{at}"}
        yield {"type": "response.output_item.done", "item": call}
    yield {"type": "response.completed", "response": {"id": f"resp_{key}", "usage": USAGE}}
