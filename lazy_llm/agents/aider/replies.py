"""Where a reply ends in Aider's history, which escapes nothing.

As a rule it runs on to the note that counts its tokens. Where that note is missing, as in older
releases and after an error, it ends before the notes that lead to the next prompt, the next run or
the end of the file.
"""

from __future__ import annotations

import re
from collections.abc import Callable

USAGE = rb"> Tokens: [^\n]* sent[^\n]*(?:\nCost: [^\n]*)?  \n"
FAILURE = rb"> (?:litellm\.\w+|Model \S+ has hit a token limit|Traceback \(most recent)[^\n]*  \n"
INTERRUPT = rb"(?:>  \n)*> \^C [^\n]*  \n"
STARTED = rb"\n# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\n\n"
CLEARED = rb"All (?:files dropped and )?chat history cleared\."
PROMPT = rb"\n(?:####(?: [^\n]*)?  \n)+(?=[>\n]|\Z)"
OWN_LINES = rb"(?:(?:\n?####|>)[^\n]*  \n)"


def _ends(sure: bytes) -> re.Pattern[bytes]:
    """Either an end that is sure, or the start of what may be the next prompt or run."""
    return re.compile(
        rb"\n(?:\n(?<=\S\n\n)(?=%s|%s|\Z)(?P<sure>)"
        rb"|(?:(?<=  \n)|(?<=\S\n\n))(?=(?P<prompt>%s)|%s|\Z))" % (sure, STARTED, PROMPT, STARTED)
    )


# A second copy may get its lines in before the usage note. They are not the reply's, whose end is
# trimmed.
COUNTED = _ends(
    rb"%s{0,200}?(?:%s|> Retrying in [\d.]+ seconds)|(?:>  \n)*%s|>  \n%s"
    % (OWN_LINES, USAGE, FAILURE, INTERRUPT)
)
CUT = _ends(rb"\n####[^\n]*  \n|%s|%s" % (USAGE, INTERRUPT))
UNCOUNTED = _ends(rb"%s|>[^\n]*  \n(?=[>\n]|\Z)|%s" % (PROMPT, USAGE))
FENCE = re.compile(rb"^ {0,3}(?:```|~~~)[`~]*(.*)", re.MULTILINE)
QUOTE_END = re.compile(rb"^(?:>|####)[^\n]*  \n(?:```|~~~)", re.MULTILINE)
QUOTE_BYTES = 64 * 1024

# Whether these lines were entered as a prompt, where that is known.
Judge = Callable[[bytes], bool | None]


def _before_notes(
    data: bytes, start: int, match: re.Match[bytes], in_fence: bool, judge: Judge
) -> int | None:
    at = match.end()
    entered = judge(match["prompt"]) if match["prompt"] else None
    if entered is False:
        return None
    if (
        in_fence
        and not entered
        and (fence := FENCE.search(data, at, at + QUOTE_BYTES))
        and not fence[1].strip()
    ):
        return None  # the fence closes further on
    if not data.endswith(b"  \n", start, at):
        return at if entered else None
    notes = data.rfind(b"\n\n>", start, at)
    # A note of several lines may hold blank ones, but then so may a quote and a heading.
    if notes < 0 or (match["prompt"] and not entered and data.find(b"\n\n", notes + 2, at) >= 0):
        return None
    return notes + 2


def end(data: bytes, start: int, ends: re.Pattern[bytes], judge: Judge) -> int | None:
    """The offset past the blank line after the reply. `ends` is one of the three patterns above."""
    at, fences = start, 0
    while match := ends.search(data, at):
        fences += len(FENCE.findall(data, at, match.start()))
        at, in_fence = match.end(), bool(fences % 2)
        if match["sure"] is None:
            if found := _before_notes(data, start, match, in_fence, judge):
                return found
        elif in_fence and (quote := QUOTE_END.search(data, at, at + QUOTE_BYTES)):
            fences += len(FENCE.findall(data, at, quote.end()))
            at = quote.end()  # the reply quotes a history file
        else:
            return at
    return None
