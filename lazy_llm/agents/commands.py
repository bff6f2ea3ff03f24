"""An agent's slash commands and skills, and the Markdown files that define them."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

MAX_FILE_BYTES = 64 * 1024
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
FIELD = re.compile(r"^([\w-]+)[ \t]*:[ \t]*(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
PLACEHOLDER = re.compile(r"\$ARGUMENTS|\$[0-9]")


@dataclass(frozen=True)
class Command:
    name: str  # as typed, with its "/" or "$"
    description: str
    source: str  # "built-in", "user", "project", "user skill" or "project skill"
    hint: str | None = None  # set where it takes arguments: what to ask for


def built_in(table: Mapping[str, str]) -> list[Command]:
    """From entries such as `"/compact [instructions]": "Summarise the conversation"`."""
    split = ((usage.partition(" "), description) for usage, description in table.items())
    return [Command(name, description, "built-in", hint or None) for (name, _, hint), description in split]


def files(folder: Path, suffix: str) -> Iterator[Path]:
    """At any depth and through symlinks, in name order."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(name for name in folders if os.path.realpath(Path(parent, name)) not in seen)
        yield from filter(os.path.isfile, (Path(parent, name) for name in sorted(names) if name.endswith(suffix)))


def read(path: Path) -> str:
    """However it was saved; "" if it cannot be read."""
    try:
        with open(path, "rb") as file:
            raw = file.read(MAX_FILE_BYTES)
    except OSError:
        return ""
    try:
        encoding = "utf-16" if raw[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        text = codecs.getincrementaldecoder(encoding)().decode(raw)  # the limit may have cut a character
    except UnicodeError:
        text = raw.decode("cp1252", "replace")
    return re.sub(r"\r\n?", "\n", text)


def _scalar(value: str) -> str:
    value = " ".join(re.sub(r"^[|>][+-]?(\s|$)", "", value).split())
    if quoted := re.fullmatch(r'"((?:[^"\\]|\\.)*)"( #.*)?', value):
        return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nt" else escape[1], quoted[1]).strip()
    if quoted := re.fullmatch(r"'(.*)'( #.*)?", value):
        return quoted[1].replace("''", "'")
    return value


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """Top-level fields and the body. Not a YAML parser: agents accept front matter that one would refuse."""
    match = FRONT_MATTER.match(text)
    head, body = (match[1], text[match.end() :]) if match else (text if text.startswith("---") else "", text)
    return {key.lower(): _scalar(value) for key, value in reversed(FIELD.findall(head))}, body


def _describe(fields: Mapping[str, str], body: str) -> str:
    return fields.get("description") or next((t for line in body.split("\n") if (t := line.strip("#- \t"))), "")


def _hint(fields: Mapping[str, str], body: str) -> str | None:
    return fields.get("argument-hint") or ("arguments" if PLACEHOLDER.search(body) else None)


def _invocable(fields: Mapping[str, str]) -> bool:
    return fields.get("user-invocable", "").lower() != "false"


def markdown_commands(folder: Path, source: str, separator: str) -> Iterator[Command]:
    """`git/push.md` is `/git` + separator + `push`."""
    for path in files(folder, ".md"):
        fields, body = front_matter(read(path))
        if _invocable(fields):
            name = separator.join(path.relative_to(folder).with_suffix("").parts)
            yield Command(f"/{name}", _describe(fields, body), source, _hint(fields, body))


def skills(folder: Path, source: str, sigil: str) -> Iterator[Command]:
    for path in sorted(filter(os.path.isfile, folder.glob("*/SKILL.md"))):
        fields, body = front_matter(read(path))
        if _invocable(fields):
            name = fields["name"] if re.fullmatch(r"\S+", fields.get("name", "")) else path.parent.name
            yield Command(sigil + name, _describe(fields, body), f"{source} skill", _hint(fields, body))


def merge(*groups: Iterable[Command]) -> list[Command]:
    """Of two with one name, the earlier wins."""
    merged: dict[str, Command] = {}
    for group in groups:
        for command in group:
            merged.setdefault(command.name, command)
    return list(merged.values())
