"""An agent's slash commands and skills, and the Markdown files that define them."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import field, replace
from pathlib import Path

from lazy_llm.lazy import regex
from lazy_llm.system import formats
from lazy_llm.values import frozen

MAX_FILE_BYTES = 64 * 1024
BODY_CHARS = 2000
FRONT_MATTER = regex(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
FIELD_START = regex(r"^(?=[\w-]+[ \t]*:)", re.MULTILINE)
FIELDS = ("name", "description", "argument-hint", "user-invocable")
PLACEHOLDER = regex(r"\$ARGUMENTS|\$\{?[0-9@]|\{\{args\}\}")


@frozen
class Command:
    name: str  # as typed, with its "/" or "$"
    description: str
    source: str  # "built-in", "user", "project", "user skill" or "project skill"
    hint: str | None = None  # set where it takes arguments: what to ask for
    body: str = field(default="", compare=False)  # the text that defines it, for a preview

    def __post_init__(self) -> None:
        if len(self.body) > BODY_CHARS:
            object.__setattr__(self, "body", self.body[:BODY_CHARS] + "…")


def built_in(table: Mapping[str, str]) -> list[Command]:
    """From entries such as `"/compact [instructions]": "Summarise the conversation"`."""
    split = ((usage.partition(" "), description) for usage, description in table.items())
    return [
        Command(name, description, "built-in", hint or None)
        for (name, _, hint), description in split
    ]


def files(folder: Path, suffix: str) -> Iterator[Path]:
    """At any depth and through symlinks, in name order."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(
            name for name in folders if os.path.realpath(Path(parent, name)) not in seen
        )
        yield from filter(
            os.path.isfile, (Path(parent, name) for name in sorted(names) if name.endswith(suffix))
        )


def read(path: Path) -> str:
    """However it was saved; "" if it cannot be read."""
    try:
        with open(path, "rb") as file:
            raw = file.read(MAX_FILE_BYTES)
    except OSError:
        return ""
    try:
        encoding = (
            "utf-16" if raw[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        )
        text = codecs.getincrementaldecoder(encoding)().decode(raw)  # the limit may cut a character
    except UnicodeError:
        text = raw.decode("cp1252", "replace")
    return re.sub(r"\r\n?", "\n", text)


def _value(written: str) -> str:
    """Where YAML refuses it or sees a list, as in `a: b` or `[file]`, agents take it as written."""
    value = None
    with suppress(ValueError, RecursionError):
        (value,) = formats.yaml("value: " + written).values()
    if not isinstance(value, str):
        value = " ".join(line for line in written.split("\n") if not line.startswith("#"))
    return " ".join(value.split())


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields that we use, and the body. Each is parsed alone, so bad YAML harms no other."""
    match = FRONT_MATTER.match(text)
    if match:
        head, body = match[1], text[match.end() :]
    else:
        head, body = (text.partition("\n\n")[0] if text.startswith("---") else ""), text
    fields: dict[str, str] = {}
    for entry in FIELD_START.split(head):
        key, _, value = entry.partition(":")
        if (key := key.strip().lower()) in FIELDS and key not in fields:
            fields[key] = _value(value.strip(" \t"))
    return fields, body


def _defined(path: Path, source: str) -> Command | None:
    """Under the name that its front matter gives, if any. None where only the model may run it."""
    fields, body = front_matter(read(path))
    if fields.get("user-invocable", "").lower() == "false":
        return None
    opening = next(filter(None, (line.strip("#- \t") for line in body.split("\n"))), "")
    hint = fields.get("argument-hint") or ("arguments" if PLACEHOLDER.search(body) else None)
    description = fields.get("description") or opening
    return Command(fields.get("name", ""), description, source, hint, body.strip())


def markdown_commands(folder: Path, source: str, separator: str) -> Iterator[Command]:
    """`git/push.md` is `/git` + separator + `push`."""
    for path in files(folder, ".md"):
        if command := _defined(path, source):
            name = separator.join(path.relative_to(folder).with_suffix("").parts)
            yield replace(command, name=f"/{name}")


def skills(folder: Path, source: str, sigil: str) -> Iterator[Command]:
    for path in sorted(filter(os.path.isfile, folder.glob("*/SKILL.md"))):
        if command := _defined(path, f"{source} skill"):
            name = command.name if re.fullmatch(r"\S+", command.name) else path.parent.name
            yield replace(command, name=sigil + name)


def merge(*groups: Iterable[Command]) -> list[Command]:
    """Of two with one name, the earlier wins."""
    merged: dict[str, Command] = {}
    for group in groups:
        for command in group:
            merged.setdefault(command.name, command)
    return list(merged.values())
