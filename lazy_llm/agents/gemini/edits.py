"""What a call of an edit tool would do, and whether a dialog's diff could be of it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lazy_llm.api import FileEdit, Record, Replacement, essence

NAMED = re.compile(r"\? \S+  (.+?): ")  # the path in the heading of a replacement
ROW = re.compile(r"│ +(\d+) (?!- )(.*)")  # a line of the new text


class Folders(NamedTuple):
    project: Path
    plans: Sequence[Path] = ()


def text_of(path: str | Path) -> str | None:
    with suppress(OSError, ValueError):
        return Path(path).read_text("utf-8", "replace") if os.path.isfile(path) else None
    return None


def of(call: Record, project: Path, heading: str) -> FileEdit | None:
    """None where the file that it means is not certain."""
    args = call["args"]
    name = args["file_path"]
    path = os.path.normpath(project / name)
    if "\0" in name or (name.startswith("@") and not os.path.exists(path)):
        return None
    if call["name"] == "write_file" or not args["old_string"]:
        return FileEdit(
            path, content=str(args["content" if call["name"] == "write_file" else "new_string"])
        )
    if not os.path.exists(path):  # it then searches the project for a path that ends so
        found = NAMED.match(heading)
        if not (found and found[1].endswith(name) and os.path.exists(project / found[1])):
            return None
        path = os.path.normpath(project / found[1])
    old, new = str(args["old_string"]), str(args["new_string"])
    return FileEdit(path, replacements=(Replacement(old, new, bool(args.get("allow_multiple"))),))


def may_be_shown(edit: FileEdit, rows: Sequence[str]) -> bool:
    """False only for one that has been made, or that gives other lines than the dialog's."""
    before, after = text_of(edit.path), edit.content
    for one in edit.replacements:
        if before is None or one.old not in before:  # it also takes a near match
            return before is None or not one.new or one.new not in before
        after = before.replace(one.old, one.new)
    lines = ["", *(after or "").split("\n")]
    shown = filter(None, map(ROW.match, rows))
    return after != before and all(
        essence("".join(lines[int(row[1]) :][:1])).startswith(essence(row[2])) for row in shown
    )
