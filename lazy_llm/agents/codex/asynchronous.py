"""`request_user_input_async`: the model asks and carries on.

The answers reach it as a message in an envelope.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from contextlib import suppress

from lazy_llm.agents.codex.records import Kind, text_of
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.api import Answers, Choice, Item, Questions, tool_input

TOOL = "request_user_input_async"
ENVELOPE = "send_user_message_question_reply"
HEADER = "Question"  # this tool's questions have none


def request(rollout: Rollout, since: float, settled: Collection[str]) -> Questions | None:
    """The oldest that is open. An answer closes its own request; any other prompt closes all."""
    oldest, answers = None, ""
    for note in rollout.notes():
        if (note.time or since) < since:
            break
        if note.kind is Kind.PROMPT:
            text = text_of(rollout.body(note))
            if not text.startswith(f"<{ENVELOPE}>"):
                break
            answers += text
        elif note.kind is Kind.ASK:
            body = rollout.body(note)
            with suppress(*tool_input.MALFORMED):
                if body["id"] not in settled and body["id"] not in answers:
                    oldest = Questions(body["id"], tuple(map(_item, body["questions"])))
    return oldest


def _item(asked: dict[str, str]) -> Item:
    return Item(
        str(asked["title"]),
        HEADER,
        tuple(Choice(str(label)) for label in asked.get("options") or ()),
    )


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def envelope(request: Questions, reply: Answers) -> str:
    answers = [
        {
            "answer": ", ".join(pick.labels(item)),
            "question": item.question,
            "questionItemId": _compact([TOOL, request.id, at]),
        }
        for at, (item, pick) in enumerate(zip(request.items, reply.picks, strict=True))
    ]
    return f"<{ENVELOPE}>\n{_compact(answers)}\n</{ENVELOPE}>"
