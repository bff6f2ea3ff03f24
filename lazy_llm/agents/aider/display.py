"""Aider's screen: output that scrolls, and at its end a prompt or a confirm."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import field
from itertools import groupby

from lazy_llm.api import Screen, frozen, squeeze

# Such as "ask multi>", on every row of the input.
PREFIX = re.compile(r"((?:[a-z][\w-]*)?(?: multi)?>)(?: |$)")
RULE_BEFORE = re.compile(rf"^(─+)(?={PREFIX.pattern})", re.MULTILINE)
BANNER = re.compile(r"Aider v\d")
CONFIRM = re.compile(r"\(Y\)es/\(N\)o[^\[\]]*\[(?:Yes|No)\]:([^\s─]*)\Z")
SEARCH = re.compile(r"^(?:\((?:reverse-)?i-search\)|I-search(?: backward)?:).*\Z", re.MULTILINE)
MENU_ROWS = 16
CONFIRM_ROWS = 8


@frozen
class Box:
    draft: str
    multiline: bool  # Enter adds a line, and Alt-Enter submits
    edit_format: str = field(default="", compare=False)  # empty for the model's own


@frozen
class Confirm:
    question: str
    typed: str
    takes_all: bool = False  # whether it offers "All"


@frozen
class Echoes:
    """The prompts that a terminal shows as entered, oldest first, each as its rows."""

    prompts: Sequence[Sequence[str]] = ()
    outputs: Sequence[str] = ()  # what follows each
    whole: bool = False  # whether they reach back to the program's start


def _prefix(row: str) -> str | None:
    return match[1] if (match := PREFIX.match(row)) else None


def _rows(text: str) -> list[str]:
    """After a :terminal is resized, the prompt may be drawn on the last row of the rule above."""
    return RULE_BEFORE.sub("\\1\n", text.rstrip()).split("\n")


def box(screen: Screen) -> Box | None:
    """The last rows, or those above a completion menu. A prompt just entered looks the same."""
    rows = _rows(screen.text)
    last = next((at for at in reversed(range(len(rows))) if rows[at][:1] not in ("", " ")), None)
    if last is None or len(rows) - last > MENU_ROWS or not (prefix := _prefix(rows[last])):
        return None
    first = last
    while first and _prefix(rows[first - 1]) == prefix:
        first -= 1
    draft = "\n".join(row[len(prefix) + 1 :] for row in rows[first : last + 1]).strip()
    named = prefix.removesuffix(">").removesuffix("multi").strip()
    return Box(draft.replace("^I", "\t"), prefix.endswith("multi>"), named)


def split_confirm(rows: Sequence[str]) -> tuple[list[str], Confirm] | None:
    """The rows above the confirm that these rows end in, and the confirm."""
    rows = "\n".join(rows).rstrip().split("\n")
    width = max(map(len, rows))
    for count in range(1, min(CONFIRM_ROWS, len(rows)) + 1):
        match = CONFIRM.search(squeeze("".join(rows[-count:])))
        if not match:
            continue
        while (
            count < len(rows)
            and not _starts_question("".join(rows[-count:]))
            and rows[-count - 1].strip()
        ):
            count += 1
        text = "".join(row.ljust(width) for row in rows[-count:])
        question = " ".join(text[: text.rfind("?") + 1].split())
        return list(rows[:-count]), Confirm(question, match[1], "/(A)ll" in match[0])
    return None


def _starts_question(text: str) -> bool:
    return bool(re.match(r"[A-Z][a-z]* [^?]*\?", text))


def echoes(lines: Sequence[str], working: bool) -> Echoes:
    """Unless it is working, a prompt at the very end is a draft."""
    lines = _rows("\n".join(lines))
    found: list[list[str]] = []
    outputs: list[str] = []
    whole = after_prompt = False
    for prefix, grouped in groupby(lines, _prefix):
        rows = list(grouped)
        if prefix:
            found.append([row[len(prefix) :] for row in rows])
            outputs.append("")
        else:
            said = [row for row in rows if row.strip()]
            # A change of model prints the banner too, straight after its command.
            if any(BANNER.match(row) for row in said[after_prompt:]):
                found, outputs, whole = [], [], True
            if outputs:
                outputs[-1] = "\n".join(rows)
        after_prompt = bool(prefix)
    drafting = not working and box(Screen.of("\n".join(lines[-MENU_ROWS:])))
    return Echoes(found[:-1] if drafting else found, outputs, whole)
