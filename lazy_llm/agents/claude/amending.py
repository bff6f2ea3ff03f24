"""Having a file end up as the user changed the proposal, and telling the model how."""

from __future__ import annotations

import difflib
import os
import stat
from pathlib import Path

from lazy_llm.agents.claude import edits
from lazy_llm.agents.claude.edits import Input
from lazy_llm.api import FileEdit, LlmError, formats, storage


def account(edit: FileEdit, content: str) -> str:
    """For the model. Call it before the file is written."""
    before, after = ((text or "").splitlines(True) for text in (edits.result(edit), content))
    rows = difflib.unified_diff(before, after, "your proposal", "the file now")
    diff = (row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows)
    return (
        f"The user changed your proposal for {edit.path} before accepting it, and their version "
        f"is now in the file. Keep their changes:\n{''.join(diff)}"
    )


def rewritten(tool: str, given: Input, path: str, content: str) -> Input | None:
    """The input with which the tool writes just this, or None if there is none.

    Both tools keep a file's byte order mark. Edit keeps its line ends too, and must change it.
    """
    text = edits.on_disk(path)
    if text is None or text.startswith(formats.BOM) or content.startswith(formats.BOM):
        return None
    if tool == "Write":
        return given | {"content": content}
    if tool != "Edit" or text == content or "\r" in text + content:
        return None
    return given | {"old_string": text, "new_string": content, "replace_all": False}


def write(path: str, content: str) -> None:
    """In the tool's place."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and edits.on_disk(path) == content:
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("a"):  # a read-only file is refused, and a new one gets the usual mode
            mode = stat.S_IMODE(target.stat().st_mode)
        with storage.replacing(target) as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
    except OSError as error:
        raise LlmError(f"{path} could not be written: {error.strerror}") from None
