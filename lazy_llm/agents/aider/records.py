"""The records in Aider's Markdown history.

Its own lines, `#### ` for a prompt and `> ` for a note, end in two spaces. A reply stands between blank lines with
nothing escaped, so it is not read by the line: it runs on to the note that Aider writes after every reply.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

USAGE = rb"> Tokens: [^\n]* sent[^\n]*(?:\nCost: [^\n]*)?  \n"
FAILURE = rb"> (?:litellm\.\w+|Model \S+ has hit a token limit|Traceback \(most recent)[^\n]*  \n"
INTERRUPT = rb"(?:>  \n)*> \^C [^\n]*  \n"
STARTED = rb"\n# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\n\n"
OWN_LINES = rb"(?:(?:\n?####|>)[^\n]*  \n)"

HEADER = re.compile(STARTED)
PROMPT = re.compile(rb"\n(?:####(?: [^\n]*)?  \n)+(?=[>\n]|\Z)")
NOTE = re.compile(rb">.*?  \n(?=[>\n]|\Z)", re.DOTALL)
# A second copy may get its lines in before the usage note. They are not the reply's, whose end is trimmed.
REPLY_END = re.compile(
    rb"\n\n(?<=\S\n\n)(?=%s{0,200}?(?:%s|> Retrying in [\d.]+ seconds)|(?:>  \n)*%s|>  \n%s|%s|\Z)"
    % (OWN_LINES, USAGE, FAILURE, INTERRUPT, STARTED)
)
CUT_REPLY_END = re.compile(rb"\n\n(?<=\S\n\n)(?=\n####[^\n]*  \n|%s|%s|%s|\Z)" % (USAGE, INTERRUPT, STARTED))
FENCE = re.compile(rb"^ {0,3}(?:```|~~~)", re.MULTILINE)
QUOTE_END = re.compile(rb"^(?:>|####)[^\n]*  \n(?:```|~~~)", re.MULTILINE)
QUOTE_BYTES = 64 * 1024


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
    Kind.FAILURE: re.compile(rb"%s|> (?:\^C |Empty response|Try to proceed anyway\?.*: n)" % FAILURE),
}


def is_command(prompt: bytes) -> bool:
    return prompt[:1] in (b"/", b"!") or prompt == b"<blank>"


def _reply_end(data: bytes, start: int, interrupted: bool) -> int | None:
    pattern, at = CUT_REPLY_END if interrupted else REPLY_END, start
    while match := pattern.search(data, at):
        in_fence = len(FENCE.findall(data, start, match.start())) % 2
        quote = QUOTE_END.search(data, match.end(), match.end() + QUOTE_BYTES) if in_fence else None
        if quote is None:
            return match.end()
        at = quote.end()  # the reply quotes a history file
    return None


def parse(data: bytes, base: int, alone: Callable[[int], bool]) -> Iterator[Record]:
    """`data` starts with a record, at offset `base`. `alone` says whether one copy wrote the file at an offset."""
    at, awaited, interrupted = 0, False, False
    while at < len(data):
        if match := HEADER.match(data, at):
            kind, body, end, awaited = Kind.HEADER, match[1], match.end(), False
        elif (match := PROMPT.match(data, at)) and not (awaited and alone(base + at) and b"]: " not in match[0]):
            kind, end = Kind.PROMPT, match.end()
            body = b"\n".join(line[5:-2] for line in match[0][1:-1].split(b"\n"))
            if re.search(rb"\(Y\)es/\(N\)o.*\]: (all|skip)\Z", body[-200:]):
                kind = Kind.NOTE  # the answer to a group of confirms is logged as if it were typed again
            else:
                awaited = not is_command(body)
        elif match := NOTE.match(data, at):
            kind = next((kind for kind, pattern in NOTE_KINDS.items() if pattern.match(data, at)), Kind.NOTE)
            body, end, awaited = match[0][2:].rstrip(), match.end(), awaited and (kind is Kind.NOTE and _asks(match[0]))
        elif data[at : at + 1] == b"\n" and (found := _reply_end(data, at, interrupted)):
            kind, body, end, awaited = Kind.REPLY, data[at + 1 : found - 2], found, False
        else:
            following = HEADER.search(data, at + 1)
            if not following and not data.endswith((b"  \n", b"\n\n")):
                return  # still being written
            kind, body, end = Kind.ALIEN, b"", following.start() if following else len(data)
        yield Record(kind, base + at, body)
        at, interrupted = end, kind is Kind.FAILURE and body.startswith(b"^C")


def _asks(note: bytes) -> bool:
    """Whether it is a confirm or its one-word subject, which come between a prompt and its reply."""
    return b"(Y)es/(N)o" in note or len(note.split()) <= 2
