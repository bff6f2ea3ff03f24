"""Questions and their answers in plain words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from lazy_llm.api import Record, tool_input

BLOCKING, ASYNCHRONOUS = TOOLS = "request_user_input", "request_user_input_async"
ENVELOPE = "send_user_message_question_reply"
ENVELOPED = re.compile(rf"\s*<{ENVELOPE}>(.*)</{ENVELOPE}>\s*", re.DOTALL)
OTHER, NOTE = "None of the above", "user_note: "


def _lines(pairs: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"{asked} → {answer}" for asked, answer in pairs)


def question(asked: Record) -> str:
    return str(asked.get("question") or asked["title"])


def unwrapped(message: str) -> str:
    """The answers in an envelope. Any other message stays as it is."""
    if match := ENVELOPED.fullmatch(message):
        with suppress(ValueError, RecursionError, *tool_input.MALFORMED):
            given = json.loads(match[1])
            given = given if isinstance(given, list) else [given]
            return _lines((one["question"], one["answer"]) for one in given) or message
    return message


def _picked(picks: list[str]) -> str:
    if len(picks) > 1 and picks[0] == OTHER:
        picks = picks[1:]
    return ", ".join(pick.removeprefix(NOTE) for pick in picks) or "(no answer)"


def of_call(questions: list[Record], output: Record) -> str:
    """The tool that does not wait returns no answers, so its options stand for them."""
    if "answers" not in output:
        return "\n".join(
            line
            for asked in questions
            for line in (question(asked), *(f"- {one}" for one in asked.get("options") or ()))
        )
    given = output["answers"]
    return _lines(
        (question(asked), _picked(given.get(asked["id"], {}).get("answers", [])))
        for asked in questions
    )
