"""What a call of an edit tool would do, and which of several a dialog is about."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents.opencode.session import Call
from lazy_llm.api import FileEdit, Replacement, envelope, squeeze

LINE_CHARS = 12  # as much of a line as even a narrow diff has on one row


def of(call: Call) -> tuple[FileEdit, ...]:
    """OpenCode reads each file before it asks, and not again."""
    return tuple(replace(edit, read_at=call.began or time.time()) for edit in _given(call))


def _given(call: Call) -> tuple[FileEdit, ...]:
    given = call.input
    if call.tool == "apply_patch":
        return envelope.edits(given["patchText"], call.folder)
    if call.tool not in ("write", "edit"):
        return ()
    path = os.path.normpath(os.path.join(call.folder, given["filePath"]))
    if call.tool == "write" or not given["oldString"]:
        return (FileEdit(path, str(given["content" if call.tool == "write" else "newString"])),)
    old, new = str(given["oldString"]), str(given["newString"])
    return (FileEdit(path, replacements=(Replacement(old, new, bool(given.get("replaceAll"))),)),)


def text_of(path: str | Path) -> str | None:
    with suppress(OSError, ValueError):
        return Path(path).read_text("utf-8", "replace") if os.path.isfile(path) else None
    return None


def are_named(call: Call, names: str) -> bool:
    """By a heading without spaces. A patch's paths are from the worktree's root."""
    start = (call.root if call.tool == "apply_patch" else call.folder) or "/"
    paths = [edit.path for edit in of(call)]
    forms = paths, [os.path.relpath(path, start) for path in paths]
    return any(squeeze(",".join(form)) == names for form in forms)


def _first_change(call: Call) -> str | None:
    """A pattern for the row of a diff that shows it."""
    edit, *_ = of(call) or [FileEdit("")]
    before, after = text_of(edit.path) or "", edit.content
    for one in edit.replacements:
        after = before.replace(one.old, one.new) if one.old in before else None
    if after is None:
        return None
    old, new = before.split("\n"), after.split("\n")
    at = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    if at is None:
        return None
    rows = (f"{sign}{squeeze(lines[at])[:LINE_CHARS]}" for sign, lines in (("-", old), ("+", new)))
    return rf"{at + 1}(?:{'|'.join(map(re.escape, rows))})"


def on_show(calls: list[Call], body: Sequence[str]) -> list[Call]:
    """Of calls that change one file. The diff is shown from its top, so its first change tells."""
    changes = list(map(_first_change, calls))
    rows = list(map(squeeze, body))
    return [
        call
        for call, change in zip(calls, changes, strict=True)
        if change is None or any(re.match(change, row) for row in rows)
    ]
