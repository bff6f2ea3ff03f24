"""What each record of a rollout is, in the forms that Codex's releases have written."""

from __future__ import annotations

import re
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from lazy_llm.agents.codex import answers
from lazy_llm.api import Outcome, Record, Span

ID_LENGTH = 36


class Kind(Enum):
    START = auto()
    END = auto()
    PROMPT = auto()
    NOTICE = auto()  # input that is not the user's, such as a hook's or a subagent's
    TEXT = auto()
    # The model's text once more, as the API gave it: alone, it shows that the format has changed.
    ECHO = auto()
    SUMMARY = auto()  # a compaction, whose text has only an echo
    REVIEW = auto()
    REVIEWED = auto()
    REWIND = auto()  # earlier releases left the undone turns in the file
    ASK = auto()  # questions that the model does not wait for
    THINKING = auto()
    CALL = auto()
    RESULT = auto()
    ACTIVITY = auto()  # of a subagent, an MCP server or a web search
    STEERED = auto()  # no record: the end of a turn that a prompt has joined
    SETTINGS = auto()
    USAGE = auto()
    OTHER = auto()
    ALIEN = auto()


class Note(NamedTuple):
    kind: Kind
    path: Path
    span: Span
    time: float | None
    key: int  # the same for a text that is written again
    outcome: Outcome | None

    @property
    def id(self) -> str:
        return f"{self.path.stem[-ID_LENGTH:]}-{self.span.offset}"


RECORDS = {"session_meta": Kind.OTHER, "compacted": Kind.SUMMARY}
EVENTS = {
    "task_started": Kind.START,
    "task_complete": Kind.END,
    "turn_aborted": Kind.END,
    "thread_settings_applied": Kind.SETTINGS,
    "token_count": Kind.USAGE,
    "user_message": Kind.PROMPT,  # the rest are in conversations that earlier releases began
    "agent_message": Kind.TEXT,
    "entered_review_mode": Kind.REVIEW,
    "exited_review_mode": Kind.REVIEWED,
    "thread_rolled_back": Kind.REWIND,
}
ITEMS = {
    "UserMessage": Kind.PROMPT,
    "AgentMessage": Kind.TEXT,
    "Plan": Kind.TEXT,
    "EnteredReviewMode": Kind.REVIEW,
    "ExitedReviewMode": Kind.REVIEWED,
    "CommandExecution": Kind.RESULT,
    "FileChange": Kind.RESULT,
    "SubAgentActivity": Kind.ACTIVITY,
    "McpToolCall": Kind.ACTIVITY,
    "WebSearch": Kind.ACTIVITY,
}
TRAFFIC = {
    "agent_message": Kind.NOTICE,
    "reasoning": Kind.THINKING,
    "function_call": Kind.CALL,
    "custom_tool_call": Kind.CALL,
    "function_call_output": Kind.RESULT,
    "custom_tool_call_output": Kind.RESULT,
}
NOTICES = ("<hook_prompt", "<subagent_notification>", "<codex_internal_context")
CONTEXT = ("<environment_context>", "<user_instructions>")
EDITOR_CONTEXT = re.compile(
    r"\s*# (Context from my IDE setup|Files mentioned by the user):.*?\n## My request for Codex:\n",
    re.DOTALL,
)


def body_of(record: Record) -> Record:
    """The first releases wrote the API's items bare."""
    payload: Record = record.get("payload", record)
    return payload.get("item") or payload


def text_of(body: Record) -> str:
    if "content" not in body:
        return str(body["text"] if "text" in body else body["message"])
    return "".join(
        part["text"] for part in body["content"] if part["type"].lower().endswith("text")
    )


def prompt_of(body: Record) -> str:
    """Without what an editor has put before it, and with answers in plain words."""
    text = text_of(body)
    return answers.unwrapped(text[added.end() :] if (added := EDITOR_CONTEXT.match(text)) else text)


def outcome_of(body: Record) -> Outcome:
    if body["type"] == "turn_aborted":
        return Outcome.INTERRUPTED
    return Outcome.FAILED if body.get("error") else Outcome.DONE


def is_bare_header(record: Record) -> bool:
    return "type" not in record and "id" in record and "timestamp" in record


def _bare(record: Record) -> Kind | None:
    if is_bare_header(record) or "record_type" in record:
        return Kind.OTHER
    if record["type"] != "message":
        return Kind.ALIEN
    text = text_of(record).strip()
    if record["role"] == "user":
        return None if text.startswith(CONTEXT) else Kind.PROMPT
    return Kind.TEXT if text and record["role"] == "assistant" else None


def _api_item(item: Record) -> Kind | None:
    if item.get("role") == "assistant":
        return Kind.ECHO if text_of(item).strip() else None
    if item.get("role") == "user":
        return Kind.NOTICE if text_of(item).startswith(NOTICES) else None
    return TRAFFIC.get(item["type"])


def _event(payload: Record) -> Kind | None:
    body = payload.get("item", payload)
    kind = (ITEMS if payload["type"] == "item_completed" else EVENTS).get(body["type"])
    if kind is Kind.USAGE and not body.get("info"):  # it tells only of rate limits
        return None
    if kind is Kind.TEXT:
        return Kind.ASK if body.get("questions") else kind if text_of(body).strip() else None
    if (
        kind is Kind.PROMPT
        and text_of(body).startswith(CONTEXT)
        and body.get("kind", "plain") != "plain"
    ):
        return None
    return kind


def classify(record: Record) -> Kind | None:
    try:
        if "payload" not in record:
            return _bare(record)
        if record["type"] == "response_item":
            return _api_item(record["payload"])
        if record["type"] == "event_msg":
            return _event(record["payload"])
        return RECORDS.get(record["type"], Kind.ALIEN)
    except (KeyError, TypeError, AttributeError):
        return Kind.ALIEN
