"""What Claude Code's editing tools would do to a file."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from lazy_llm.api import FileEdit, Replacement, formats, tool_input

Input = dict[str, Any]

# For each tool, the fields that its edit expresses.
FIELDS = {
    "Write": ("file_path", "content"),
    "Edit": ("file_path", "old_string", "new_string", "replace_all"),
    "MultiEdit": ("file_path", "edits"),
}
MOST_BYTES = 10 * 1024 * 1024


def on_disk(path: str) -> str | None:
    """Empty where there is no such file; None for what is not UTF-8 text of a usual size."""
    with suppress(OSError, ValueError):
        if not os.path.exists(path) or (
            os.path.isfile(path) and os.path.getsize(path) <= MOST_BYTES
        ):
            return formats.verbatim(Path(path))
    return None


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def _replacement(given: Input, text: str) -> Replacement:
    old, new = _text(given["old_string"]), _text(given["new_string"])
    if not new and not old.endswith("\n") and f"{old}\n" in text.replace("\r\n", "\n"):
        old += "\n"  # a deletion takes its line's end along
    if text.count("\r\n") * 2 > text.count("\n"):
        old, new = (formats.line_ends_like(text, one) for one in (old, new))
    return Replacement(old, new, bool(given.get("replace_all")))


def proposed(tool: str, given: Input, folder: str) -> FileEdit | None:
    """None for another tool, or for input in a form that is not known."""
    if tool not in FIELDS:
        return None
    with suppress(*tool_input.MALFORMED):
        path = os.path.join(folder, given["file_path"])
        text = on_disk(path) or ""
        if tool == "Write":
            content = _text(given["content"])
            marked = text.startswith(formats.BOM) and not content.startswith(formats.BOM)
            return FileEdit(path, formats.BOM * marked + content)
        if tool == "Edit" and given["old_string"] == "":  # it takes that only for a blank file
            return FileEdit(path, _text(given["new_string"]))
        each = [given] if tool == "Edit" else given["edits"]
        return FileEdit(path, replacements=tuple(_replacement(one, text) for one in each))
    return None


def result(edit: FileEdit) -> str | None:
    """The file's new text. None where Claude Code would match loosely, or not at all."""
    if (text := on_disk(edit.path)) is None:
        return None
    for one in edit.replacements:
        if one.old not in text:
            return None
        text = text.replace(one.old, one.new, -1 if one.everywhere else 1)
    return text if edit.content is None else edit.content


def old_cell(given: Input) -> Input:
    """As `old_string`, the source that a NotebookEdit would replace or delete."""
    with suppress(ValueError, RecursionError, *tool_input.MALFORMED):
        cells = json.loads(on_disk(given["notebook_path"]) or "")["cells"]
        named = {f"cell-{at}": cell for at, cell in enumerate(cells)}
        named |= {cell["id"]: cell for cell in cells if "id" in cell}
        if given.get("edit_mode") != "insert":
            return {"old_string": "".join(named[given["cell_id"]]["source"])}
    return {}
