"""What a FileEdit would make of the file that is on disk."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lazy_llm.questions import patches, spelling
from lazy_llm.questions.patches import Unworkable
from lazy_llm.questions.request import FileEdit, Replacement

MOST_BYTES, MOST_LINES = 1 << 20, 30_000
BOM = "\ufeff"

Status = Literal["created", "changed", "overwritten", "deleted", "moved"]


@dataclass(frozen=True)
class Text:
    """A file as an editor shows it. Where line ends are mixed, each CR stays in the body."""

    body: str = ""
    crlf: bool = False
    bom: bool = False

    @staticmethod
    def of(raw: str) -> Text:
        crlf = 0 < raw.count("\r\n") == raw.count("\n")
        body = raw.replace("\r\n", "\n") if crlf else raw
        return Text(body.removeprefix(BOM), crlf, raw.startswith(BOM))

    @property
    def raw(self) -> str:
        return BOM * self.bom + (self.body.replace("\n", "\r\n") if self.crlf else self.body)

    @property
    def lines(self) -> list[str]:
        return patches.split(self.body)

    @property
    def plain(self) -> bool:
        """Whether it can go to a buffer and come back the same."""
        return not spelling.NOT_TEXT.search(self.body)

    def fitted(self, text: str) -> str:
        """An agent's text, with the line ends of the body."""
        return text.replace("\r\n", "\n") if self.crlf else text

    def with_lines(self, lines: Sequence[str]) -> Text:
        body = "\n".join(lines)
        return replace(self, body=body + "\n" * bool(body and self.body[-1:] in ("", "\n")))


@dataclass(frozen=True)
class Proposal:
    edit: FileEdit
    status: Status
    before: Text | None = None  # empty for a file that is missing; None where it is not read
    after: Text | None = None  # None where it cannot be worked out
    problem: str = ""  # why not

    def overwrites(self, earlier: Proposal) -> bool:
        """Whether the file has changed since then, and the edit would lose that."""
        whole = self.edit.read_at is not None or self.status in ("overwritten", "deleted")
        return whole and self.before != earlier.before

    def as_first(self, first: Proposal) -> Proposal:
        """With the result of that time, for an agent that does not work it out again."""
        fixed = self.edit.read_at is not None and self.before and first.after
        return replace(self, after=first.after, problem="") if fixed else self

    def amended(self, lines: Sequence[str]) -> Text:
        """The user's version, with the proposal's line ends."""
        if self.before and list(lines) == self.before.lines:
            return self.before
        return (self.after or self.before or Text()).with_lines(lines)


def _bounded(size: int, lines: int = 0) -> None:
    if size > MOST_BYTES or lines > MOST_LINES:
        raise Unworkable("the file is too large")


def _read(path: str) -> Text | None:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # opening a FIFO or a device has effects
            raise Unworkable("it is not a regular file")
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unworkable(f"the file cannot be read ({error.strerror})") from None
    except ValueError:
        raise Unworkable("no file can have that name") from None
    if b"\0" in data:
        raise Unworkable("the file is binary")
    _bounded(len(data), data.count(b"\n"))
    return Text.of(data.decode("utf-8", "surrogateescape"))


def _replaced(text: Text, one: Replacement) -> Text:
    old, new = text.fitted(one.old), text.fitted(one.new)
    count = text.body.count(old) if old or not text.body else 0
    if not count:
        raise Unworkable("the text to replace is not in the file")
    if count > 1 and not one.everywhere:
        raise Unworkable(f"the text to replace is in the file {count} times")
    _bounded(count * len(new))
    return replace(text, body=text.body.replace(old, new))


def _result(edit: FileEdit, text: Text) -> Text:
    if edit.deleted:
        return Text()
    if edit.content is not None:
        return Text.of(edit.content)
    if edit.patch:
        return replace(text, body=patches.apply(text.fitted(edit.patch), text.body))
    for one in edit.replacements:
        text = _replaced(text, one)
    return text


def _status(edit: FileEdit, exists: bool) -> Status:
    if edit.deleted or edit.moved_to:
        return "deleted" if edit.deleted else "moved"
    if not exists:
        return "created"
    return "changed" if edit.content is None else "overwritten"


def work_out(edit: FileEdit) -> Proposal:
    before, exists = None, True
    try:
        if edit.deleted and os.path.islink(edit.path):
            raise Unworkable("only the link goes, and not its target")
        found = _read(edit.path)
        before, exists = found or Text(), found is not None
        if not exists and (edit.deleted or edit.moved_to):
            raise Unworkable("there is no such file")
        after = _result(edit, before)
        _bounded(len(after.body), after.body.count("\n"))
    except Unworkable as error:
        if not exists and edit.content is None:
            return Proposal(edit, _status(edit, True), problem="there is no such file")
        return Proposal(edit, _status(edit, exists), before, problem=str(error))
    return Proposal(edit, _status(edit, exists), before, after)
