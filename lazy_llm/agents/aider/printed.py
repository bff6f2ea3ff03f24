"""What Aider's terminal shows and its history lacks: a command's output, a reply in the making."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from lazy_llm.agents.aider import display
from lazy_llm.api import squeeze

EDGE_CHARS = 60
PROMPT = r"(?:[a-z][\w-]* ?)?(?:multi)?>"
RULE = re.compile(r"─{10,}")
SPINNER = re.compile(r" *(?:░█|█░|=#|#=)(?: .*)?")
HEADING = re.compile(r"^(?:[-─]{10,}\s*)?► \**(?:THINKING|ANSWER)\**$", re.MULTILINE)
# Text that has one of these is more than the end of one output or reply.
OWN = re.compile(r"^(?:Tokens: .* sent|Aider v\d)|\(Y\)es/\(N\)o", re.MULTILINE)
CUT = "[its start has left the terminal]"


class Line(NamedTuple):
    """One of Aider's own, which both the history and the terminal have."""

    text: str
    typed: bool = False  # at its prompt

    @property
    def words(self) -> str:
        """A confirm's answer is logged as one letter, whatever was typed."""
        return squeeze(re.sub(r"(?<=\]:) \w$", "", self.text))

    def _spell(self, words: str) -> str:
        """However it is wrapped."""
        if not self.typed:
            return r"\s*".join(map(re.escape, words))
        gap = rf"\s*(?:{PROMPT}\s+)?"
        return rf"(?<![^\s─]){PROMPT} *" + gap.join(map(re.escape, words))

    @property
    def whole(self) -> re.Pattern[str]:
        """In a :terminal, a row that the line editor has padded is joined to the next."""
        start = "" if self.typed else "(?:^|(?<=  ))"
        answer = r" ?\w*" if self.words.endswith("]:") else ""
        return re.compile(f"{start}{self._spell(self.words)}{answer}(?: *$|  +)", re.MULTILINE)

    @property
    def head(self) -> re.Pattern[str]:
        return re.compile(self._spell(self.words[:EDGE_CHARS]))


def without_input(rows: Sequence[str], asks: bool) -> str:
    """The text above the confirm, or else the prompt, at which Aider waits."""
    rows = [row.rstrip() for row in rows]
    if asks and (found := display.split_confirm(rows)):
        return "\n".join(found[0])
    return _without_frame("\n".join(rows).rstrip())


def _without_frame(text: str) -> str:
    """A prompt has a rule, or else a blank line, and then the chat's files above it."""
    return text[: max(0, text.rfind("\n\n"), *(rule.start() for rule in RULE.finditer(text)))]


def after(text: str, line: Line, later: Sequence[Line], rests: bool, cut: bool) -> str | None:
    """What stands between a line and the next of those that were logged `later`.

    With `rests`, the text's end is the output's too. With `cut`, its start may be inside the
    output. None where the terminal does not show it, or not yet.
    """
    repeats = sum(one.typed == line.typed and one.words == line.words for one in later)
    starts = [match.end() for match in line.whole.finditer(text)]
    found = len(starts) > repeats
    if not (found or (cut and not repeats)):
        return None
    output = text[starts[-1 - repeats] :] if found else f"{CUT}\n{text}"
    if later and (end := later[0].head.search(output)):
        output = output[: end.start()]
        output = _without_frame(output) if later[0].typed else output
    elif later or not rests:
        return None
    return output.strip("\n") if found or not OWN.search(output) else None


def reply(rows: Sequence[str], last: Line) -> str:
    """The rows below the last line that was logged, or all where that has scrolled away."""
    words = last.words

    def is_new(row: str) -> bool:
        if not last.typed:
            return True
        prefix = display.PREFIX.match(row)
        return not (prefix and squeeze(row[prefix.end() :].replace("^I", "")) in words)

    new = list(takewhile(is_new, (row.rstrip() for row in reversed(rows))))
    text = "\n".join(row for row in reversed(new) if not SPINNER.fullmatch(row))
    if not last.typed:
        text = last.whole.split(text)[-1]
    if len(new) == len(rows) and OWN.search(text):
        return ""  # the screen lags behind the history
    return HEADING.split(text)[-1].strip("\n")
