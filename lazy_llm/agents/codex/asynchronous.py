"""`request_user_input_async`: the model asks and carries on.

The answers reach it as a message in an envelope.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from contextlib import suppress

from lazy_llm.agents.codex.answers import ASYNCHRONOUS, ENVELOPE
from lazy_llm.agents.codex.records import Kind, text_of
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.api import Answers, Choice, Item, Questions, tool_input

HEADER = "Question"  # this tool's questions have none


def request(rollout: Rollout, since: float, settled: Collection[str]) -> Questions | None:
    """The oldest that is open."""
    found = [one for one in unanswered(rollout, since) if one.id not in settled]
    return found[-1] if found else None


def unanswered(rollout: Rollout, since: float) -> Iterator[Questions]:
    """Newest first. An answer closes its own request; any other prompt closes all."""
    answers = ""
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
                if body["id"] not in answers:
                    yield Questions(body["id"], tuple(map(_item, body["questions"])))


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
            "questionItemId": _compact([ASYNCHRONOUS, request.id, at]),
        }
        for at, (item, pick) in enumerate(zip(request.items, reply.picks, strict=True))
    ]
    return f"<{ENVELOPE}>\n{_compact(answers)}\n</{ENVELOPE}>"
