"""What OpenCode's input box does to a paste."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

COLLAPSED = re.compile(r"\[Pasted\s+~\d+\s+lines\]")
QUITS = re.compile(r"\s*(exit|quit|:q)\s*")  # whatever space is around it
ATTACHABLE = re.compile(
    r"\s*['\"]*(.{1,1024}?\.(?:png|jpe?g|gif|webp|avif|svg|pdf))['\"]*\s*", re.IGNORECASE
)


def _attaches(text: str, folder: Path) -> bool:
    """A paste that is only the path of an image is replaced by the image."""
    path = ATTACHABLE.fullmatch(text)
    if path is None:
        return False
    if path[1].startswith(("file:///", "file://localhost/")):
        return os.path.isfile(unquote(urlsplit(path[1]).path))
    return os.path.isfile(folder / re.sub(r"\\(.)", r"\1", path[1]))


def lead(text: str) -> str:
    """Spaces to type before the paste, as a long one is trimmed. They also disarm a command."""
    spaces = text[: len(text) - len(text.lstrip(" "))]
    return spaces or " " * text.lstrip().startswith(("/", "!"))


def escape(text: str, folder: Path) -> str:
    if QUITS.fullmatch(text):
        return "\\" + text.lstrip()
    if _attaches(text, folder):
        return f"`{text.strip()}`"
    # The space closes the file menu.
    return text.lstrip(" ") + " " * bool(re.search(r"@\S*\Z", text[-4096:]))


def caveat(text: str, folder: Path) -> str | None:
    if QUITS.fullmatch(text):
        return "OpenCode would quit at this text, so a backslash goes before it"
    if _attaches(text, folder):
        return "OpenCode would attach this file in place of its name, so the name goes in backticks"
    trimmed = text.strip()
    if text.lstrip(" ").startswith("\t") and (trimmed.count("\n") >= 2 or len(trimmed) > 150):
        return "OpenCode drops the tabs that a long prompt begins with"
    return None
