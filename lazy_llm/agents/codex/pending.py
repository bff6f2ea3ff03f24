"""The tool calls of a task that have yet to end, one of which an approval is for."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from lazy_llm.agents.codex import scripts
from lazy_llm.agents.codex.records import Kind, text_of
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.api import FileEdit, Outcome, Record, envelope, jsonl

RECENT_RECORDS = 40
TRAFFIC = (Kind.CALL, Kind.RESULT, Kind.START)
# Codex takes such a command for a call of the tool.
PATCHING = re.compile(r"""\s*(?:cd\s+(['"]?)(.+?)\1\s*&&\s*)?apply_?patch\s*<<""")
SCRIPT_ENDS = ("Script completed", "Script failed")  # its output can also come while it runs


class Call(NamedTuple):
    id: str
    text: str  # the command or patch; or, where that is computed, the whole script
    given: Record | None = None  # its other arguments, if they are known
    folder: str = ""
    edits: tuple[FileEdit, ...] = ()
    line: str = ""  # the calls of one line are made one after the other
    script: str = ""  # that makes it

    @property
    def paths(self) -> set[str]:
        return {path for edit in self.edits for path in (edit.path, edit.moved_to) if path}


def _call(base: Call, given: object, folder: str) -> Call:
    rest = {"input": given} if isinstance(given, str) else given
    if not isinstance(rest, dict):
        return base
    key = next(filter(rest.get, ("cmd", "command", "input")), "")
    text = str(rest.pop(key, ""))
    folder = os.path.normpath(os.path.join(folder, str(rest.pop("workdir", None) or "")))
    if shell := PATCHING.match(text):
        edits = envelope.edits(text, os.path.join(folder, shell[2] or ""))
    else:
        edits = envelope.edits(text, folder) if key == "input" else ()
    return base._replace(text=text, given=rest, folder=folder, edits=edits)


def _calls(body: Record, folder: str, thread: str) -> list[Call]:
    name, text = str(body.get("call_id")), str(body.get("input", ""))
    if body.get("name") != "exec":
        given = jsonl.decode(str(body.get("arguments", "")).encode("utf-8", "replace")) or text
        line = thread if body.get("name") == "apply_patch" else ""
        return [_call(Call(name, "", line=line), given, folder)]
    base = Call(name, text, script=text, line=f"{thread} {name}" * scripts.is_straight(text))
    return [_call(base, given, folder) for _, given in scripts.calls(text)] or [base]


def _folder(rollout: Rollout) -> str:
    """A turn's context names it, as a resumed conversation may have moved."""
    contexts = (rollout.body(note) for note in reversed(rollout.task()) if note.kind is Kind.ALIEN)
    return str(next((one for one in contexts if "cwd" in one), rollout.header()).get("cwd") or "")


def _has_ended(call: Call, result: Record) -> bool:
    if result.get("call_id") != call.id:
        return False
    output = result.get("output")
    text = text_of({"content": output}) if isinstance(output, list) else str(output)
    return not call.script or text.startswith(SCRIPT_ENDS)


def calls(rollout: Rollout) -> tuple[str, list[Call]]:
    """A mark that changes with each call and result, and the calls, oldest first."""
    task = rollout.task()
    traffic = [note for note in task if note.kind in TRAFFIC][:RECENT_RECORDS]
    if not traffic or any(note.outcome is Outcome.INTERRUPTED for note in task):
        return "", []
    folder = _folder(rollout)
    found: list[Call] = []
    for note in reversed(traffic):
        body = rollout.body(note)
        if note.kind is Kind.CALL:
            found += _calls(body, folder, rollout.id)
        elif changed := set(body.get("changes") or ()):
            done = first([call for call in found if {edit.path for edit in call.edits} == changed])
            if done in found:
                found.remove(done)
        else:
            found = [call for call in found if not _has_ended(call, body)]
    return traffic[0].id, found


def first(fitting: list[Call]) -> Call | None:
    """The one that asks now. Where that cannot be told, the script that they share, if any."""
    if not fitting:
        return None
    one = fitting[0]
    alike = all((c.text, c.given, c.folder) == (one.text, one.given, one.folder) for c in fitting)
    if alike or (one.line and all(c.edits and c.line == one.line for c in fitting)):
        return one
    shared = one.script and all(c.script == one.script for c in fitting)
    return Call(one.id, one.script) if shared else None
