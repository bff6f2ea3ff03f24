"""What a tool gave back, as a person wants it: the record is worded for the model."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from lazy_llm.agents.claude.messages import texts
from lazy_llm.api import Edit, Record, tools

REMINDER = "system-reminder"
ERROR = re.compile(r"<tool_use_error>(?:Error: )?(.*)</tool_use_error>", re.DOTALL)
STATUS = re.compile(r"\AExit code \d+\n+(?=.)")
REJECTED = "The user doesn't want to proceed with this tool use"
FEEDBACK = re.compile(r"the user said:\s*(.*?)(?:\n\nNote: .*)?\Z", re.DOTALL)


def _without_reminders(text: str) -> str:
    while text.rstrip().endswith(f"</{REMINDER}>") and f"<{REMINDER}>" in text:
        text = text.rpartition(f"<{REMINDER}>")[0].rstrip("\n")
    return text


def _failure(text: str) -> str:
    if text.startswith(REJECTED):
        return f"Rejected: {said[1]}" if (said := FEEDBACK.search(text)) else "Rejected"
    return error[1] if (error := ERROR.fullmatch(text)) else STATUS.sub("", text)


def _reported(report: Record) -> str | None:
    """From the tool's own data, where its form is known."""
    if report.get("isAsync") or report.get("backgroundTaskId"):
        return "It runs in the background."
    match report:
        case {"stdout": str(out), "stderr": str(err)} if not report.get("isImage"):
            whole = report.get("persistedOutputPath")
            return "\n".join(filter(None, (out, err, whole and f"All of it is in {whole}")))
        case {"answers": dict(answers)}:
            return "\n".join(f"{question} → {answer}" for question, answer in answers.items())
        case {"agentId": _, "content": list(blocks)}:
            return "\n".join(texts(blocks))
        case {"file": {"content": str(content)}}:
            return content
        case {"structuredPatch": _} | {"newTodos": _} | {"plan": _}:
            return ""  # an Edit or a Plan says it
    return None


def output(block: Record, report: object) -> str:
    failed = block.get("is_error")
    if not failed and isinstance(report, dict) and (known := _reported(report)) is not None:
        return known
    text = "\n".join(filter(None, map(_without_reminders, texts(block.get("content", "")))))
    return _failure(text) if failed else text


def _hunk(hunk: Record) -> str:
    head = "@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk)
    return "\n".join([head, *hunk["lines"], ""])


def edits(turn: str, call: str, report: Record) -> Iterator[Edit]:
    if "notebook_path" in report and "new_source" in report:
        new = "" if report.get("edit_mode") == "delete" else report["new_source"]
        yield Edit(turn, call, report["notebook_path"], report.get("old_source") or "", new)
    patch = "".join(map(_hunk, report.get("structuredPatch") or ()))
    for edit in tools.edited(turn, call, report | {"patch": patch}):
        yield replace(edit, patch=patch or None)
