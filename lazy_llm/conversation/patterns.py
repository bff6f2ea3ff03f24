"""What a marker agent's last lines say: at its prompt, working or asking.

Also where its input prompt begins.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from lazy_llm.conversation import markers
from lazy_llm.lazy import regex

DEFAULT_READY = ("^>", "Welcome to Claude Code!", "────────", r"\? for shortcuts")
TAIL_LINES = 10
WORD = regex(r"\w")
RULE = regex(r"[\s─━═╌▀▄╭╮╰╯┌┐└┘]*")


def _trim(lines: Sequence[str]) -> list[str]:
    kept = list(lines)
    while kept and not kept[-1].strip():
        kept.pop()
    return kept


def tail(lines: Sequence[str]) -> list[str]:
    """The last lines, none before the newest prompt: an old input prompt says nothing of now."""
    last = _trim(lines)[-TAIL_LINES:]
    return last[max((at + 1 for at, line in enumerate(last) if markers.is_end(line)), default=0) :]


def _search(pattern: str, line: str) -> re.Match[str] | None:
    """Terminals keep, drop or pad trailing spaces, so a pattern may expect one or none."""
    bare = line.rstrip()
    return re.search(pattern, bare) or re.search(pattern, bare + " ")


def any_match(patterns: Sequence[str], lines: Sequence[str]) -> bool:
    return any(_search(pattern, line) for pattern in patterns for line in lines)


def input_line(ready: Sequence[str], lines: Sequence[str]) -> tuple[int, str] | None:
    """The last line that the first fitting pattern matches, and what is typed after the prompt."""
    for pattern in ready:
        for at in reversed(range(len(lines))):
            if match := _search(pattern, lines[at]):
                if not pattern.startswith("^"):
                    return at, ""
                sign = lines[at][: match.end()].rstrip()
                typed = [line[len(sign) :].strip() for line in lines[at:] if line.startswith(sign)]
                return at, typed[-1] if WORD.search(typed[-1]) else ""
    return None


def response_text(lines: Sequence[str], prefix: str, ready: Sequence[str], newest: bool) -> str:
    """A response's lines, less the input prompt after them. `prefix` stood before its marker."""
    kept = _trim([line.rstrip() for line in lines])
    first = max(0, len(kept) - TAIL_LINES)
    last, sign = kept[first:], prefix.strip()
    found = input_line(ready, last) if newest else None
    if (
        kept
        and sign
        and (kept[-1].strip() == sign or (newest and kept[-1].lstrip().startswith(sign)))
    ):
        cut = len(kept) - 1
    elif found and not found[1]:
        cut = first + found[0]
    else:
        cut = len(kept)
    if cut < len(kept):  # the top of an input box
        while cut and RULE.fullmatch(kept[cut - 1]):
            cut -= 1
    return "\n".join(kept[:cut]).strip("\n")
