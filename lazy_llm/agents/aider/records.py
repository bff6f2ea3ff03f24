"""The records in Aider's Markdown history.

Its own lines, `#### ` for a prompt and `> ` for a note, end in two spaces. A reply stands between
blank lines with nothing escaped, so it is not read by the line: see replies.py.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from lazy_llm.agents.aider import replies
from lazy_llm.agents.aider.replies import FAILURE, STARTED, USAGE

HEADER = re.compile(STARTED)
PROMPT = re.compile(replies.PROMPT)
NOTE = re.compile(rb">.*?  \n(?=[>\n]|\Z)", re.DOTALL)
CONFIRM = re.compile(rb"(?:> \S*  \n)*> [^\n]*\(Y\)es/\(N\)o")  # with its one-word subject
BANNER = re.compile(rb"Aider v(\d+)\.(\d+)")
LINT = b"# Fix any errors below"
COUNTS_SINCE = (0, 50)  # earlier releases may write no usage note after a reply


class Kind(Enum):
    HEADER = auto()
    PROMPT = auto()
    REPLY = auto()
    USAGE = auto()
    FAILURE = auto()  # an error or an interrupt, which ends a turn too
    NOTE = auto()
    ALIEN = auto()


class Record(NamedTuple):
    kind: Kind
    offset: int
    body: bytes  # without Aider's marks


NOTE_KINDS = {
    Kind.USAGE: re.compile(USAGE),
    Kind.FAILURE: re.compile(
        rb"%s|> (?:\^C |Empty response|Try to proceed anyway\?.*: n)" % FAILURE
    ),
}


def is_command(prompt: bytes) -> bool:
    return prompt[:1] in (b"/", b"!") or prompt == b"<blank>"


def _words(lines: bytes) -> bytes:
    return b"\n".join(line[5:-2] for line in lines[1:-1].split(b"\n"))


def _judge(entered: Callable[[bytes], bool], asked: bytes, lines: bytes) -> bool | None:
    """The input history proves nothing where it lacks the prompt that is being answered too."""
    if entered(_words(lines)):
        return True
    return False if entered(asked) else None


def _counts(banner: bytes) -> bool:
    match = BANNER.match(banner[:20])
    return match is not None and (int(match[1]), int(match[2])) >= COUNTS_SINCE


def parse(
    data: bytes, base: int, alone: Callable[[int], bool], entered: Callable[[bytes], bool]
) -> Iterator[Record]:
    """`data` starts with a record, at offset `base`.

    `alone` says whether one copy wrote the file at an offset.
    """
    at, awaited, asked = 0, False, b""
    counted, interrupted, linting = True, False, False
    while at < len(data):
        ends = replies.CUT if interrupted else replies.COUNTED if counted else replies.UNCOUNTED
        if match := HEADER.match(data, at):
            kind, body, end, awaited, counted = Kind.HEADER, match[1], match.end(), False, False
        elif (match := PROMPT.match(data, at)) and not (
            awaited and alone(base + at) and b"]: " not in match[0]
        ):
            kind, body, end = Kind.PROMPT, _words(match[0]), match.end()
            if re.search(rb"\(Y\)es/\(N\)o.*\]: (all|skip)\Z", body[-200:]):
                kind = Kind.NOTE  # a group of confirms logs its answer as if typed again
            else:
                awaited, asked = not is_command(body), body
        elif match := NOTE.match(data, at):
            kind = next(
                (kind for kind, pattern in NOTE_KINDS.items() if pattern.match(data, at)), Kind.NOTE
            )
            body, end = match[0][2:].rstrip(), match.end()
            linting = body.startswith(LINT) or (linting and b"(Y)es/(N)o" not in body)
            if linting and body.startswith(b"Traceback"):
                kind = Kind.NOTE  # of the user's code
            awaited = awaited and kind is Kind.NOTE and CONFIRM.match(data, at) is not None
            counted = counted or kind is Kind.USAGE or _counts(body)
        elif data[at : at + 1] == b"\n" and (
            found := replies.end(data, at, ends, partial(_judge, entered, asked))
        ):
            kind, body, end, awaited = Kind.REPLY, data[at + 1 : found - 2], found, False
        else:
            following = HEADER.search(data, at + 1)
            if not following and not data.endswith((b"  \n", b"\n\n")):
                return  # still being written
            kind, body, end = Kind.ALIEN, b"", following.start() if following else len(data)
        yield Record(kind, base + at, body)
        linting = linting and kind is Kind.NOTE
        at, interrupted = end, kind is Kind.FAILURE and body.startswith(b"^C")
