"""What the dialog shows of a permission's edits, command or plan. It reads files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lazy_llm.questions import hunks, patches, spelling
from lazy_llm.questions.hunks import Block
from lazy_llm.questions.proposal import Proposal, Text
from lazy_llm.questions.request import FileEdit, Permission, ShellCommand


@dataclass
class File:
    name: str
    paths: list[str]  # with links resolved, to find its buffers by
    before: list[str] | None = None  # with `after`, for diff mode
    after: list[str] | None = None
    amendable: bool = False


@dataclass
class Preview:
    """lua/lazy_llm/questions/preview.lua has the type of its `drawable`."""

    blocks: list[Block] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    plan: list[str] | None = None

    def drawable(self) -> dict[str, Any]:
        blocks = [{name: value for name, value in vars(b).items() if value} for b in self.blocks]
        return {"blocks": blocks, "files": list(map(vars, self.files)), "plan": self.plan}


def wanted(request: Permission) -> bool:
    return bool(request.edits or request.command or request.plan is not None)


def _real(path: str) -> Path | None:
    try:
        return Path(os.path.realpath(path))
    except ValueError:  # a NUL, or half a surrogate pair
        return None


def _name(path: str | Path, root: Path) -> str:
    inside = Path(path).is_relative_to(root) and ".." not in Path(path).parts
    return spelling.name(str(Path(path).relative_to(root) if inside else path))


def _lines(text: str) -> list[str]:
    return patches.split(spelling.code(text).expandtabs(4)) or [""]


def _warn(words: str) -> Block:
    return Block("warning", [words])


def _whereabouts(path: str, root: Path) -> Iterator[Block]:
    real = _real(path) or Path(path)
    if not real.is_relative_to(_real(str(root)) or root):
        yield _warn(f"{spelling.name(str(real))} is outside the project")
    if os.path.islink(path):
        yield _warn(f"{_name(path, root)} is a link to {_name(real, root)}")


def _command(command: ShellCommand, root: Path) -> list[Block]:
    folder = _name(command.folder, root)
    where = f"Folder: {spelling.name(str(root)) if folder == '.' else folder}"
    return [Block("text", _lines(command.line), "sh"), Block("note", ["", where])]


def _own_text(edit: FileEdit) -> Iterator[Block]:
    if edit.content is not None:
        yield Block("added", _lines(edit.content))
    if edit.patch:
        yield Block("text", _lines(edit.patch), "diff")
    for one in edit.replacements:
        yield Block("note", ["Replace every one:" if one.everywhere else "Replace:"])
        if one.old:
            yield Block("removed", _lines(one.old))
        if one.new:
            yield Block("added", _lines(one.new))


def _form(before: Text, after: Text) -> Iterator[str]:
    """What the lines of a diff do not show."""
    ends = {True: "CRLF", False: "LF"}
    if before.crlf != after.crlf and "\n" in before.body and "\n" in after.body:
        yield f"Line ends change from {ends[before.crlf]} to {ends[after.crlf]}"
    elif after.crlf and not before.crlf:
        yield "Line ends are CRLF"
    if before.bom != after.bom and after.raw:
        yield f"A byte order mark is {'added' if after.bom else 'removed'}"
    if not before.plain:
        yield "The file is not UTF-8, and the agent may not keep its other bytes"


def _counts(blocks: list[Block]) -> str:
    added = sum(len(block.lines) for block in blocks if block.kind == "added")
    removed = sum(len(block.lines) for block in blocks if block.kind == "removed")
    return f"+{added} -{removed}"


def _change(one: Proposal, after: Text | None, number: int, root: Path) -> list[Block]:
    edit = one.edit
    heading = f"{_name(edit.path, root)}  {one.status}"
    heading += f" to {_name(edit.moved_to, root)}" if edit.moved_to else ""
    if one.before is None or after is None:
        own = list(_own_text(edit))
        words = f"No diff, as {one.problem}." + " This is the agent's own text." * bool(own)
        return [Block("heading", [heading]), _warn(words), *own]
    diff = hunks.blocks(one.before.body, after.body, number)
    notes = [Block("note", [words]) for words in _form(one.before, after)]
    return [Block("heading", [f"{heading}  {_counts(diff)}"]), *notes, *diff]


def _file(one: Proposal, after: Text | None, root: Path, amendable: bool) -> File:
    edit = one.edit
    paths = [str(real) for path in (edit.path, edit.moved_to) if path and (real := _real(path))]
    file = File(_name(edit.path, root), paths)
    if one.before and after:
        after = one.after or one.before  # the user's version may outlive the agent's
        plain = one.before.plain and after.plain
        file.before, file.after = (
            text.lines if plain else list(map(spelling.code, text.lines))
            for text in (one.before, after)
        )
        file.amendable = amendable and plain and not edit.deleted
    return file


def build(
    request: Permission,
    root: Path,
    amended: Sequence[str] | None,
    proposals: Sequence[Proposal],
    caveats: Sequence[str] = (),
) -> Preview:
    """`amended` is the user's version of its one edit. Warnings come first, to be in sight."""
    preview, warnings = Preview(), list(map(_warn, caveats))
    if request.command:
        warnings += _whereabouts(request.command.folder, root)
        preview.blocks += _command(request.command, root)
    preview.blocks += [Block("note", _lines(note)) for note in request.notes]
    if len(request.edits) > 1:
        preview.blocks.append(Block("note", [f"{len(request.edits)} files"]))
    for number, one in enumerate(proposals, 1):
        after = one.after if amended is None else one.amended(amended)
        warnings += _whereabouts(one.edit.path, root)
        if target := one.edit.moved_to:
            warnings += _whereabouts(target, root)
            if os.path.lexists(target):
                warnings.append(_warn(f"{_name(target, root)} exists, and would be overwritten"))
        preview.blocks += [Block("note", [""])] if preview.blocks else []
        preview.blocks += _change(one, after, number, root)
        preview.files.append(_file(one, after, root, request.amendable and len(request.edits) == 1))
    if request.plan is not None:
        preview.plan = patches.split(spelling.prose(request.plan)) or [""]
        preview.blocks.append(Block("text", preview.plan, "markdown"))
    preview.blocks[:0] = warnings
    return preview
