"""What the reply that Aider is about to apply would do to one file, or what one did."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lazy_llm.agents.aider.settings import Settings
from lazy_llm.api import FileEdit, Replacement, formats

BLOCK = re.compile(
    r"^[ \t]*<{5,9} SEARCH>?[ \t]*\n(?P<old>.*?)^[ \t]*={5,9}[ \t]*\n(?P<new>.*?)"
    r"^[ \t]*(?:>{5,9} REPLACE|={5,9})[ \t]*$",
    re.MULTILINE | re.DOTALL,
)
FENCED = re.compile(r"^(?P<name>.*)\n(?P<fence>`{3,4}).*\n(?P<text>(?s:.*?))^(?P=fence)", re.M)
PATCH = re.compile(r"^--- .*\n\+\+\+ (?:b/)?(.*)\n((?:(?!--- .*\n\+\+\+ |```).*\n)*)", re.M)


def _name(line: str) -> str:
    return line.strip().strip("*").rstrip(":").lstrip("#").strip().strip("`*")


def _blocks(reply: str, name: str) -> Iterator[tuple[str, str]]:
    """A block's file is named just above it or its fence, or else is that of the one before."""
    current, end = "", 0
    for block in BLOCK.finditer(reply):
        above = [
            line for line in reply[end : block.start()].split("\n")[-4:-1] if line[:3] != "```"
        ]
        current, end = _name("".join(above[-1:])) or current, block.end()
        if current == name:
            yield block["old"], block["new"]


def _replaced(text: str, blocks: list[tuple[str, str]], name: str) -> str | None:
    """None where Aider would match loosely, or take part of a block for a name or a fence."""
    for old, new in blocks:
        firsts = (part.partition("\n")[0].strip() for part in (old, new))
        if any(first.endswith(Path(name).name) or first.startswith("```") for first in firsts):
            return None
        if not old.strip():
            text += new
            continue
        lines = "\n" + text.removesuffix("\n") + "\n"
        if f"\n{old}" not in lines:
            return None
        text = lines.replace(f"\n{old}", f"\n{new}", 1)[1:]
    return text if blocks else None


def _replacements(text: str, blocks: list[tuple[str, str]], result: str) -> tuple[Replacement, ...]:
    """The blocks where they give the result, as they still fit after a save elsewhere."""
    made, found = text, []
    for old, new in blocks:
        edge = "" if made.startswith(old) else "\n"  # Aider matches whole lines
        if not old or made.count(edge + old) != 1:
            break
        found.append(Replacement(edge + old, edge + new))
        made = made.replace(edge + old, edge + new)
    return tuple(found) if found and made == result else (Replacement(text, result),)


def _patch(reply: str, name: str) -> str:
    return "".join(body for named, body in PATCH.findall(reply) if named.strip() == name)


def _whole(reply: str, name: str) -> str | None:
    return next((one["text"] for one in FENCED.finditer(reply) if _name(one["name"]) == name), None)


def made(reply: str, name: str) -> Sequence[tuple[str | None, str | None, str | None]]:
    """The old text, new text and patch of each edit, in whichever format the reply has them."""
    reply += "\n"
    if BLOCK.search(reply):
        return [(old, new, None) for old, new in _blocks(reply, name)]
    if patch := _patch(reply, name):
        return [(None, None, patch)]
    return [(None, _whole(reply, name), None)]


def pending(reply: str, form: str, path: Path, name: str, settings: Settings) -> FileEdit | None:
    """`form` is its edit format. None where the result cannot be worked out."""
    reply += "\n"
    if form.startswith("udiff"):
        patch = _patch(reply, name)
        return FileEdit(str(path), patch=patch) if patch else None
    raw, blocks = "", []
    if form.endswith("whole"):
        content = _whole(reply, name)
    else:
        try:
            raw = path.read_bytes().decode(settings.encoding) if path.is_file() else ""
        except (OSError, ValueError):
            return None
        blocks = list(_blocks(reply, name))
        content = _replaced(re.sub("\r\n?", "\n", raw), blocks, name)
    if content is None:
        return None
    if settings.text("line-endings") == "crlf":
        return FileEdit(str(path), content.replace("\n", "\r\n"))
    if raw and "\r" not in raw and not raw.startswith(formats.BOM):
        return FileEdit(str(path), replacements=_replacements(raw, blocks, content))
    return FileEdit(str(path), content)  # it writes its own line ends throughout
