"""An exchange's records as steps. Aider has no tools: its commands and checks stand for them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import takewhile

from lazy_llm.agents.aider import confirms, edits
from lazy_llm.agents.aider.exchanges import THINKING, Exchange
from lazy_llm.agents.aider.records import Kind, Record
from lazy_llm.api import (
    Edit,
    Notice,
    NoticeKind,
    Outcome,
    Source,
    Step,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)

TAGS = re.compile(r"</?think[\w-]*>")
APPLIED, RUNNING, DIFF = "Applied edit to ", "Running ", "Diff since "
SHELL = re.compile(r"(?:!|/run\s|/(?P<test>test)\b)\s*(?P<command>.*)", re.DOTALL)
CONFIRM = re.compile(r"(?P<question>.*\?) \(Y\)es/\(N\)o.*\]: (?P<answer>\w)")
ADDED = re.compile(r"Added \d+ lines? of output to the chat")
ABOUT_OUTPUT = re.compile(r"Add .*command output")
AT_ONCE = re.compile(r"Commit [0-9a-f]{7}|Retrying in |Committing ")
LINT = re.compile(r"# Fix any errors below.*\s*(?:## Running: (?P<command>.*))?")
ERROR = re.compile(r"The LLM did not conform|Exception while|Unable to |Only \d+ reflections")
NOISE = re.compile(rb"You can use /undo|Please answer with one of|.*\(Y\)es/.*\]: (all|skip)\Z")
REFUSED, UNAPPLIED = "It was not allowed.", "It was not applied."
NO_OUTPUT = "[Aider does not record the output, and its terminal does not show it]"


class Witness:
    """What is known of an exchange beside its records. Of a past run, that is nothing."""

    test_command = ""
    auto_test = False
    question = ""  # of the confirm that waits after its last record
    ran_at = 0  # the history's size when a shell command was last seen to run

    def passed(self, offset: int) -> bool:
        """Whether Aider has waited for the user since it wrote there."""
        return True

    def output(self, offset: int) -> str | None:
        """What the terminal showed after that record."""
        return None

    def status(self, command: str, offset: int) -> int | None:
        return None


def outcome(exchange: Exchange) -> Outcome:
    records = list(exchange.records)
    while records and (records[-1].body.startswith(b"^C") or not records[-1].body):
        records.pop()
    if not Exchange(0, b"", records).at_rest:  # or else it was a Ctrl-C at the prompt
        records = exchange.records
    ends = [record for record in records if record.kind in (Kind.USAGE, Kind.FAILURE)]
    if ends and ends[-1].kind is Kind.FAILURE:
        return Outcome.INTERRUPTED if ends[-1].body.startswith(b"^C") else Outcome.FAILED
    unanswered = exchange.prompt and exchange.is_turn and not exchange.outcomes
    return Outcome.INTERRUPTED if unanswered else Outcome.DONE


def _given(key: Hashable, *steps: Step) -> Source:
    return Source(key, steps, partial(iter, steps))


class Reader:
    """Goes through one exchange's records, oldest first."""

    def __init__(self, exchange: Exchange, turn: str, encoding: str, witness: Witness) -> None:
        self._exchange, self._turn = exchange, turn
        self._encoding, self._witness = encoding, witness
        self._reply = b""
        self._notes: list[Record] = []  # a message is logged line by line
        self._allowed: list[ToolCall] = []  # and yet to be carried out
        self._command: tuple[ToolCall, int] | None = None  # that runs, and after which record
        self._last = exchange.offset  # of the last record that the terminal shows too
        self._edited: int | None = None  # where an edit was made that the tests are yet to check
        self._shares = False  # the user has just let a command's output into the chat

    def _decode(self, body: bytes) -> str:
        return body.decode(self._encoding, "replace")

    def _call(self, key: object, tool: str, subject: str) -> ToolCall:
        field = "path" if tool == "edit" else "command"
        return ToolCall(self._turn, str(key), tool, subject, {field: subject})

    def _failed(self, call: ToolCall, why: str) -> Source:
        return _given(("result", call.call), ToolResult(self._turn, call.call, False, why))

    def sources(self) -> Iterator[Source]:
        exchange, kept = self._exchange, self._exchange.replies
        if typed := SHELL.match(self._decode(exchange.prompt)):
            command = typed["command"].strip() or self._witness.test_command
            if typed["command"].strip() or (typed["test"] and (command or exchange.records)):
                yield self._start(self._call(exchange.offset, typed["test"] or "run", command))
        for record in takewhile(lambda one: one.kind is not Kind.HEADER, exchange.records):
            if record.kind is Kind.NOTE:
                yield from self._note(record)
            elif record.kind is not Kind.REPLY or record.body in kept:
                yield from self._other(record)
        yield from self._end()

    def _other(self, record: Record) -> Iterator[Source]:
        yield from self._finish()
        yield from self._flush()
        self._edited = None
        if record.kind is Kind.USAGE:
            if b"Cost: " in record.body:
                yield self._notice(record.offset, self._decode(record.body))
        elif record.kind is Kind.REPLY:
            self._reply = record.body
            yield Source(record.offset, record, partial(self._texts, record.body))
        elif record.kind is Kind.FAILURE and not record.body.startswith(b"^C"):
            yield self._notice(record.offset, self._decode(record.body), NoticeKind.ERROR)
        yield from self._abandon()

    def _texts(self, reply: bytes) -> Iterator[Step]:
        text = self._decode(reply)
        thought = match[0] if (match := THINKING.match(text)) else ""
        yield Thinking(self._turn, TAGS.sub("", thought).strip())
        yield Text(self._turn, text.removeprefix(thought))

    def _notice(self, offset: int, text: str, kind: NoticeKind = NoticeKind.INFO) -> Source:
        return _given(offset, Notice(self._turn, kind, text))

    def _note(self, record: Record) -> Iterator[Source]:
        if NOISE.match(record.body):
            return
        text = self._decode(record.body)
        added = ADDED.match(text)
        if added and not self._shares and self._edited is not None:
            yield from self._start_tests()
        if text:
            yield from self._finish(failed=bool(added))
        self._shares = False
        if confirm := CONFIRM.fullmatch(text):
            yield from self._confirm(record.offset, confirm["question"], confirm["answer"])
        elif self._exchange.is_local and text.startswith(DIFF):
            call = self._call(record.offset, "diff", text.removeprefix("Diff ").rstrip("."))
            self._command = call, record.offset
            yield _given(("call", call.call), call)
        elif not self._exchange.is_turn or not (
            added or text.startswith((APPLIED, RUNNING)) or AT_ONCE.match(text)
        ):
            self._notes.append(record)
        else:
            yield from self._flush()
            yield from self._deed(record, text)
        self._last = record.offset if text else self._last

    def _deed(self, record: Record, text: str) -> Iterator[Source]:
        if text.startswith(APPLIED):
            path, self._edited = text.removeprefix(APPLIED), record.offset
            call = self._take("edit", path)
            load = partial(self._edits, path, self._reply, call.call if call else "")
            yield Source(record.offset, record, load)
        elif text.startswith(RUNNING):
            command = text.removeprefix(RUNNING)
            if (call := self._take("run", command)) is None:
                call = self._call(record.offset, "run", command)
                yield _given(("call", call.call), call)
            self._command = call, record.offset
        else:
            yield self._notice(record.offset, text)

    def _edits(self, path: str, reply: bytes, call: str) -> Iterator[Step]:
        if call:
            yield ToolResult(self._turn, call, True, "")
        for old, new, patch in edits.made(self._decode(reply), path) or [(None, None, None)]:
            yield Edit(self._turn, call, path, old, new, patch)

    def _take(self, tool: str, subject: str) -> ToolCall | None:
        fitting = (call for call in self._allowed if (call.tool, call.subject) == (tool, subject))
        if call := next(fitting, None):
            self._allowed.remove(call)
        return call

    def _abandon(self) -> Iterator[Source]:
        calls, self._allowed = self._allowed, []
        return (self._failed(call, UNAPPLIED) for call in calls)

    def _confirm(self, offset: int, question: str, answer: str | None) -> Iterator[Source]:
        """`answer` is None while it waits."""
        count = len(list(takewhile(lambda note: note.body, reversed(self._notes))))
        subject = self._notes[-count:] if count and confirms.HAS_SUBJECT.match(question) else []
        del self._notes[len(self._notes) - len(subject) :]
        yield from self._flush()
        lines = [line.strip() for note in subject for line in self._decode(note.body).split("\n")]
        runs = question.startswith("Run shell")
        allowed = answer == "y" or (answer == "a" and not runs)
        if subject and (runs or confirms.EDITS_ONE.match(question)):
            for at, line in enumerate(lines):
                if line and not (runs and line.startswith("#")):
                    call = self._call(f"{subject[0].offset}.{at}", "run" if runs else "edit", line)
                    yield _given(("call", call.call), call)
                    if allowed:
                        self._allowed.append(call)
                    elif answer:
                        yield self._failed(call, REFUSED)
        elif ABOUT_OUTPUT.match(question):
            self._shares = allowed
        elif answer:
            words = [question, *lines, "(yes)" if allowed else "(no)"]
            yield self._notice(offset, " ".join(words))
            self._edited = None if allowed else self._edited  # a reply comes before any tests

    def _flush(self) -> Iterator[Source]:
        notes, self._notes = self._notes, []
        text = "\n".join(self._decode(note.body) for note in notes).strip("\n")
        if not text:
            return
        offset = next(note.offset for note in notes if note.body)
        if lint := LINT.match(text):
            call = self._call(offset, "lint", lint["command"] or "")
            yield _given(("call", call.call), call)
            yield self._failed(call, text[lint.end() :].strip("\n"))
        else:
            kind = NoticeKind.ERROR if ERROR.match(text) else NoticeKind.INFO
            yield self._notice(offset, text, kind)

    def _start(self, call: ToolCall) -> Source:
        self._command = call, self._last
        return _given(("call", call.call), call)

    def _start_tests(self) -> Iterator[Source]:
        """They run unannounced. A command just before them printed nothing, or Aider would ask."""
        yield from self._finish(silent=True)
        yield from self._flush()
        key, self._edited = f"{self._edited}.test", None
        yield self._start(self._call(key, "test", self._witness.test_command))

    def _finish(self, failed: bool = False, silent: bool = False) -> Iterator[Source]:
        """The running command is over, but the terminal may lag behind the history."""
        if self._command is None:
            return
        (call, offset), self._command = self._command, None
        if silent or self._witness.passed(offset) or self._witness.output(offset) is not None:
            load = partial(self._result, call, offset, failed, silent)
            yield Source(("result", call.call), offset, load)

    def _result(self, call: ToolCall, offset: int, failed: bool, silent: bool) -> list[Step]:
        """Aider adds the output of tests to the chat only if they fail."""
        output = "" if silent else self._witness.output(offset)
        status = self._witness.status(call.subject, offset) if call.tool == "run" else int(failed)
        ok = None if status is None else not status
        return [ToolResult(self._turn, call.call, ok, NO_OUTPUT if output is None else output)]

    def _end(self) -> Iterator[Source]:
        witness, records = self._witness, self._exchange.records
        rests = witness.passed(records[-1].offset if records else self._exchange.offset)
        question = witness.question if rests else ""
        runs = self._command is None and witness.ran_at > self._last
        if witness.auto_test and self._edited is not None and not question and (rests or runs):
            yield from self._start_tests()
        if not rests:
            return
        yield from self._finish()
        if question:
            yield from self._confirm(0, question, None)
        # A blank line and one more may be the subject of a confirm that is yet to be logged.
        elif not (self._reply and [bool(note.body) for note in self._notes] == [False, True]):
            yield from self._flush()
