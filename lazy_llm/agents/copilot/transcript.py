"""A session's events.jsonl. Subagents write to it too, and a rewind cuts it short."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lazy_llm.agents.copilot import sessions, todos
from lazy_llm.api import (
    Edit,
    Logged,
    Note,
    Notice,
    NoticeKind,
    Outcome,
    Part,
    Plan,
    Record,
    Role,
    Step,
    Text,
    Thinking,
    ToolResult,
    dig,
    parse_time,
    tools,
    unshield,
)

# A leading & hands the task to GitHub's cloud, and `exit` needs no slash.
COMMAND = re.compile(r"\s*([!&/]|(exit( print)?|quit|help|\?|\$)\s*\Z)", re.IGNORECASE)
ASKING = ("ask_user", "exit_plan_mode")
OPEN_NOTES = 2000  # other subagents write on while one waits
STATUS = re.compile(r"\n?<shellId: [^<>]*>\Z")
PARTS = {
    "abort": Part(Role.ASIDE, Outcome.INTERRUPTED),
    "session.resume": Part(Role.ASIDE, Outcome.INTERRUPTED),
    "session.error": Part(Role.ASIDE, Outcome.FAILED),
    "session.warning": Part(Role.ASIDE),
    "session.task_complete": Part(Role.TEXT, Outcome.DONE),
    "system.notification": Part(Role.CUE),
    "tool.user_requested": Part(Role.CUE),
}


def _message(data: Record) -> Part:
    source = str(data.get("source") or "user")
    if data.get("isAutopilotContinuation") or source.startswith("skill"):
        return Part(Role.WORK)
    if source.startswith(("system", "agent")):
        return Part(Role.CUE)
    return Part(Role.PROMPT, joins=data.get("delivery") == "steering")


class Transcript(Logged):
    def __init__(self, path: Path) -> None:
        super().__init__(path, path.parent.name)

    def title(self) -> str:
        return sessions.described(self.log.path.parent, "name")

    def part(self, record: Record) -> Part | None:
        kind, data = record["type"], record["data"]
        if kind == "permission.requested":
            return None if data.get("resolvedByHook") else Part(facts={"asks": data["requestId"]})
        own = not (record.get("agentId") or data.get("parentToolCallId"))
        if kind == "permission.completed":  # a call that is cancelled here gets no result
            role = Role.ASIDE if own and data["result"]["kind"] == "cancelled" else None
            return Part(role, facts={"settles": data["requestId"]})
        if kind == "tool.execution_start" and data["toolName"] in ASKING:
            return Part(facts={"asks": data["toolCallId"]})
        if kind == "tool.execution_complete":
            outcome = Outcome.DONE if data.get("isUserRequested") else None
            return Part(Role.WORK if own else None, outcome, facts={"settles": data["toolCallId"]})
        return self._own_part(kind, data) if own else None

    def _own_part(self, kind: str, data: Record) -> Part | None:
        if kind == "user.message":
            return _message(data)
        if kind == "assistant.message":
            calls = data.get("toolRequests") or ()
            goes_on = calls or data.get("chunkIndex", 0) + 1 < data.get("chunkCount", 1)
            role = Role.TEXT if data["content"] else Role.WORK
            listing = [call["toolCallId"] for call in calls if todos.query(call)]
            return Part(role, None if goes_on else Outcome.DONE, facts={"todos": listing})
        if kind == "session.usage_record":
            usage = data["usage"]
            tokens = int(usage["inputTokens"]) + int(usage.get("outputTokens") or 0)
            window = usage.get("maxPromptTokens")
            return Part(facts={"model": usage["model"], "tokens": tokens, "window": window})
        if kind == "session.model_change":
            return Part(facts={"model": data["newModel"]})
        if kind == "session.compaction_complete" and data["success"]:
            return Part(Role.ASIDE, facts={"tokens": 0})
        if kind == "hook.end" and dig(data, "output", "decision") == "block":
            return Part(facts={"block": (data["hookInvocationId"], data["output"].get("reason"))})
        return PARTS.get(kind)

    def in_context(self, notes: Iterator[Note]) -> Iterator[Note]:
        """A cue begins a turn only between turns, and only a running turn can be cut short."""
        waiting: list[Note] = []
        for note in notes:
            role, outcome = note.part.role, note.part.outcome
            if role is Role.CUE or (role is Role.ASIDE and outcome is not Outcome.FAILED):
                waiting.append(note)
            elif role:
                yield from _placed(waiting, over=outcome is not None)
                waiting = []
                yield note
        yield from _placed(waiting, over=True)

    def prompt(self, record: Record) -> tuple[str, float | None]:
        data, time = record["data"], parse_time(record.get("timestamp"))
        if record["type"] == "tool.user_requested":
            return "!" + data["arguments"]["command"], time
        is_own = record["type"] == "user.message" and _message(data).role is Role.PROMPT
        return unshield(data["content"], COMMAND) if is_own else "", time

    def read(self, record: Record, turn: str) -> Iterator[Step]:
        kind, data = record["type"], record["data"]
        if kind == "assistant.message":
            if data.get("reasoningText"):
                yield Thinking(turn, data["reasoningText"])
            if data["content"]:
                yield Text(turn, data["content"])
            for call in data.get("toolRequests") or ():
                yield from self._called(turn, call)
        elif kind == "tool.user_requested":
            yield from tools.called(turn, data["toolCallId"], "bash", data["arguments"])
        elif kind == "tool.execution_complete":
            yield from _result(turn, data)
        elif kind == "permission.completed":
            yield ToolResult(turn, str(data["toolCallId"]), False, "Cancelled")
        elif kind == "session.task_complete":
            yield Text(turn, data.get("summary") or "")
        elif kind == "session.compaction_complete":
            yield Notice(turn, NoticeKind.COMPACTION)
        elif kind in ("session.error", "session.warning"):
            level = NoticeKind.ERROR if kind == "session.error" else NoticeKind.INFO
            yield Notice(turn, level, data["message"])

    def _called(self, turn: str, call: Record) -> Iterator[Step]:
        given = call.get("arguments") or {}
        given = given if isinstance(given, dict) else {"input": given}
        yield from tools.called(turn, call["toolCallId"], call["name"], given)
        if call["name"] == "exit_plan_mode":
            yield Plan(turn, text=str(given.get("summary", "")))
        elif todos.query(call):
            notes = [note for note in self.notes() if dig(note.part.facts, "todos")]
            messages = (self.log.load(note.span)["data"] for note in reversed(notes))
            calls = (one for message in messages for one in message["toolRequests"])
            if items := todos.after(call, calls):
                yield Plan(turn, items)

    def asking(self) -> list[Record]:
        """The data of each permission request, question and plan that is open, oldest first."""
        found, settled = [], set()
        for note in islice(self.notes(), OPEN_NOTES):
            if note.part.role is Role.PROMPT or note.part.outcome is Outcome.INTERRUPTED:
                break
            facts = note.part.facts or {}
            settled.add(str(facts.get("settles")))
            if "asks" in facts and str(facts["asks"]) not in settled:
                record = self.log.load(note.span)
                found.append(record["data"] | {"time": parse_time(record.get("timestamp"))})
        return found[::-1]


def _placed(notes: list[Note], over: bool) -> list[Note]:
    """Newest first, as they come. `over` is of the turn before them."""
    placed = []
    for note in reversed(notes):
        aside = note._replace(part=Part(Role.ASIDE))
        if note.part.role is Role.CUE:
            placed += [note, aside] if over else [aside]  # a turn's first record gives no steps
            over = False
        else:
            placed.append(aside if over else note)
            over = over or note.part.outcome is not None
    return placed[::-1]


def _result(turn: str, data: Record) -> Iterator[Step]:
    call = str(data["toolCallId"])
    ok = bool(data["success"]) and not dig(data, "shellExecution", "exitCode")
    output = dig(data, "result", "content") or dig(data, "error", "message") or ""
    yield ToolResult(turn, call, ok, STATUS.sub("", output))
    patches = re.split(r"(?m)^diff --git .*\n", dig(data, "result", "detailedContent") or "")
    for edit, patch in zip(data.get("fileEdits") or (), patches[1:], strict=False):
        yield Edit(turn, call, str(edit["path"]), patch=patch[patch.find("@@") :])
