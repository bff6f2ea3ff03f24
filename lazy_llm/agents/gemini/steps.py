"""The steps in a message of a Gemini CLI session, other than its text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lazy_llm.api import Record, Step, Thinking, ToolResult, tools

ENDED = ("success", "error", "cancelled")
WRAPPING = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
# A command counts as a success whatever its status, which only the end of its output gives.
BAD_STATUS = re.compile(r"^(?:Exit Code|Signal): -?[1-9]\d*(?:\n[\w ]+: .*){0,3}\Z", re.MULTILINE)


def thoughts(message: Record, turn: str) -> Iterator[Step]:
    for thought in message.get("thoughts", ()):
        yield Thinking(turn, f"{thought['subject']}\n\n{thought['description']}".strip())


def _output(call: Record) -> str:
    parts = (part for part in call.get("result") or () if "functionResponse" in part)
    responses = (part["functionResponse"]["response"] for part in parts)
    text = "\n".join(str(one.get("output") or one.get("error") or "") for one in responses)
    return WRAPPING.sub("", text)


def calls(message: Record, turn: str) -> Iterator[Step]:
    for call in message.get("toolCalls", ()):
        yield from tools.called(turn, call["id"], call["name"], call["args"])
        if call.get("status") in ENDED:
            output = _output(call)
            failed = call["name"] == "run_shell_command" and BAD_STATUS.search(output)
            ok = call["status"] == "success" and not failed
            yield ToolResult(turn, str(call["id"]), ok, output)
            if ok:
                yield from tools.edited(turn, call["id"], call["args"])
