"""The patch that some models give to `apply_patch`, in any agent, as an edit for each file."""

from __future__ import annotations

import os
import re

from lazy_llm.lazy import regex
from lazy_llm.questions.request import FileEdit

ENVELOPE = regex(r"^\s?\*\*\* Begin Patch\s*\n(.*\n)\*\*\* End Patch", re.DOTALL | re.MULTILINE)
HEADER = regex(r"^\*\*\* (Add|Update|Delete) File:(.+)\n(?:\*\*\* Move to:(.+)\n)?", re.MULTILINE)
LINES = {
    "Add": re.compile(r"(\+.*\n)*\n*"),
    "Delete": re.compile(r"\n*"),
    "Update": re.compile(r"(([-+ ].*|@@.*|\*\*\* End of File|)\n)*"),
}


def edits(text: str, folder: str) -> tuple[FileEdit, ...]:
    """Empty unless every line is understood."""

    def place(name: str) -> str:
        return os.path.normpath(os.path.join(folder, name.strip()))

    envelope = ENVELOPE.search(text.replace("\r\n", "\n"))
    lead, *parts = HEADER.split(envelope[1] if envelope else "")
    found = []
    for action, name, target, body in (parts[at : at + 4] for at in range(0, len(parts), 4)):
        if lead.strip() or not LINES[action].fullmatch(body) or (target and action != "Update"):
            return ()
        if action == "Add":
            content = "".join(f"{line[1:]}\n" for line in body.split("\n") if line)
            found.append(FileEdit(place(name), content=content))
        elif action == "Delete":
            found.append(FileEdit(place(name), deleted=True))
        else:
            hunks = body if body.startswith("@@") or not body else f"@@\n{body}"
            found.append(
                FileEdit(place(name), patch=hunks or None, moved_to=target and place(target))
            )
    return tuple(found)
