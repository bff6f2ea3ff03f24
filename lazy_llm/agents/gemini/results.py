"""What a tool's call gave, as a person would read it. The record has what the model was told."""

from __future__ import annotations

import re
from typing import NamedTuple

from lazy_llm.api import Record, dig, jsonl

SHELL = "run_shell_command"
FOR_THE_MODEL = ("\n\n--- Newly Discovered Project Context ---\n", "\n\n<hook_context>")
CANCELLED = "[Operation Cancelled] Reason: "
TIMED_OUT = "Command was automatically cancelled"
# A command counts as a success whatever its status, which only the end of its output gives.
TRAILER = re.compile(
    r"(?:\nExit Code: (?P<code>-?\d+))?(?:\nSignal: (?P<signal>\w+))?"
    r"(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \d+)?\Z"
)
TRAILER_CHARS = 1000
REPORT = re.compile(r"Subagent '.*' finished\.\nTermination Reason: (\w+)\nResult:\n")


class Result(NamedTuple):
    ok: bool
    output: str


def _told(response: Record) -> str:
    text = str(response.get("output") or response.get("error") or "")
    for start in FOR_THE_MODEL:
        text = text.partition(start)[0]
    return text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def _command(told: str) -> Result:
    trailer = TRAILER.search(told, max(0, len(told) - TRAILER_CHARS))
    if not (trailer and told.startswith("Output: ")):
        return Result(not told.startswith(TIMED_OUT), told)
    output = told[: trailer.start()].removeprefix("Output: ")
    output = "" if output == "(empty)" else output
    if trailer["signal"] not in (None, "0"):
        return Result(False, f"{output}\nEnded by signal {trailer['signal']}".lstrip("\n"))
    if trailer["code"] not in (None, "0"):
        return Result(False, output or f"Exit status {trailer['code']}")
    return Result(True, output)


def _drawn(shown: object) -> str:
    """A command's terminal is recorded as rows of styled pieces."""
    rows = shown if isinstance(shown, list) else ()
    return "\n".join("".join(piece["text"] for piece in row).rstrip() for row in rows).rstrip()


def _report(told: str) -> Result:
    if not (heading := REPORT.match(told)):
        return Result(True, told)
    report = told[heading.end() :]
    only, *others = (jsonl.decode(report.encode(errors="replace")) or {}).values() or [report]
    return Result(heading[1] == "GOAL", only if isinstance(only, str) and not others else report)


def _answers(call: Record, told: str) -> str:
    answers = dig(jsonl.decode(told.encode(errors="replace")) or {}, "answers")
    if not answers:
        return told if answers is None else "No answer"
    return "\n".join(
        f"{question['question']} → {answers.get(str(at), 'no answer')}"
        for at, question in enumerate(call["args"]["questions"])
    )


def patch(call: Record) -> str | None:
    """Its hunks. They are of what was written, even where the user changed the proposal."""
    _, start, hunks = str(dig(call, "resultDisplay", "fileDiff") or "").partition("\n@@ ")
    return "@@ " + hunks if start else None


def of(call: Record) -> Result:
    parts = (
        part["functionResponse"] for part in call.get("result") or () if "functionResponse" in part
    )
    told = "\n".join(_told(part["response"]) for part in parts)
    if call["status"] != "success":
        printed = _drawn(call.get("resultDisplay")) if told.startswith(CANCELLED) else ""
        return Result(False, f"{printed}\n{told.removeprefix(CANCELLED)}".lstrip("\n"))
    if call["name"] == SHELL:
        return _command(told)
    if call["name"] == "ask_user":
        return Result(True, _answers(call, told))
    if call["name"] in ("replace", "write_file", "write_todos"):
        return Result(True, "")  # it only repeats the edit or the list
    return _report(told)
