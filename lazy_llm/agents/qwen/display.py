"""Reading the screen. Its words are translated, so shapes are used where they can be."""

from __future__ import annotations

import re
from itertools import pairwise

from lazy_llm.api import Observation, Screen, State, Why, screens

CURSOR = "\u200b"  # follows the cursor where that ends a draft's row
PLACEHOLDER = re.compile(r"  \S.*(@|INSERT).*", re.DOTALL)
SCROLLBAR = re.compile(r"(\s+[│█]|█)$")
BULLET = re.compile(r"  [◆>●✓✕x?$∴⊷o-]\ufe0e? ")
SPINNER = re.compile(r"  (\.{1,3}|[⠁-⣿])( |$)|\s*\(Esc to cancel")
BLOCKED = re.compile(r"✕ UserPromptSubmit .*?hook:(.*?)(Original prompt:|$)")
SUBAGENT = re.compile(r"^ +○| \d+ local agent")  # that runs in the background
VIM = re.compile(r"-- (INSERT|NORMAL) --")
MARGIN = 4
SUGGESTION_CHARS = 100
MODES = {
    "plan mode": "plan",
    "⏸ ": "default",
    "auto-accept": "auto-edit",
    "Auto mode": "auto",
    "YOLO": "yolo",
}


def rows(lines: list[str]) -> list[str]:
    return [SCROLLBAR.sub("", line.rstrip()) for line in lines]


def box(screen: Screen) -> screens.Box | None:
    """A command's hint can run over the lower rule, so only the start of that is looked for."""
    lines = [line.rstrip() for line in screen.lines]
    rules = [at for at, line in enumerate(lines) if line.startswith("──")]
    for top, bottom in reversed(list(pairwise(rules))):
        if lines[top + 1][:1] in (">", "*", "!", "("):
            inside = lines[top + 1 : bottom]
            return screens.Box(lines[:top], lines[top], inside, lines[bottom + 1 :])
    return None


def footer(screen: Screen) -> str:
    return "\n".join(found.below) if (found := box(screen)) else ""


def _last_block(found: screens.Box) -> list[str]:
    above = rows(found.above)
    heads = (at for at in reversed(range(len(above))) if BULLET.match(above[at]))
    return above[next(heads, 0) :]


def _without_box(screen: Screen) -> Observation:
    shown = [row for row in rows(screen.lines) if row]
    if screen.title.startswith("✳") or any(row.startswith("  ⠏ ") for row in shown):
        asks = any(row.lstrip().startswith("↑/↓") for row in shown)
        return Observation(State.WAITING, Why.QUESTION() if asks else Why.PERMISSION())
    if shown and re.match(r" +[╰│]", shown[-1]):
        trust = "│ Do you trust this folder?" in screen.text
        return Observation(State.WAITING, Why.TRUST() if trust else Why.DIALOG())
    return Observation(State.BUSY if screen.title.startswith("◐") else None)


def read(screen: Screen) -> Observation:
    """The draft may be a suggestion: see `may_suggest`."""
    if not (found := box(screen)):
        return _without_box(screen)
    if found.rows[0].startswith("!"):
        return Observation(State.WAITING, Why.MODE())
    if found.rows[0].startswith("("):
        return Observation(State.WAITING, Why.VIEW("it is searching its history"))
    text = "\n".join([found.rows[0][2:], *(row.removeprefix("  ") for row in found.rows[1:])])
    if CURSOR not in text and text.startswith("  Send a message to"):
        return Observation(State.WAITING, Why.SUBAGENT())
    empty = CURSOR not in text and PLACEHOLDER.fullmatch(text)
    draft = "" if empty else text.replace(CURSOR, "").rstrip() or " "
    if found.above and found.above[-1].startswith("  Attachments: "):
        draft += found.above[-1]
    busy = screen.title.startswith("◐") or any(map(SPINNER.match, _last_block(found)))
    delegated = any(map(SUBAGENT.search, found.below))
    return Observation(State.BUSY if busy else State.READY, draft=draft, background=delegated)


def may_suggest(screen: Screen) -> bool:
    """Whether the box holds a short text with the cursor, as far as is known, at its start."""
    if not (found := box(screen)):
        return False
    text, first = "".join(found.rows)[2:], len(found.above) + 1
    row, column = screen.cursor or (first, 2)
    moved = first <= row < first + len(found.rows) and (row, column) != (first, 2)
    short = len(" ".join(text.split())) <= SUGGESTION_CHARS + len(found.rows)
    typed = moved or CURSOR in "".join(screen.lines[first:])
    return short and bool(text[:1].strip()) and not typed


def mode(seen: Observation) -> str | None:
    """In Vim mode, the editor's mode takes its place."""
    shown = footer(seen.screen)
    if VIM.search(shown):
        return None
    parts = (part.strip() for part in re.split(r"[·\n]", shown))
    named = [name for part in parts for words, name in MODES.items() if part.startswith(words)]
    return named[-1] if named else None  # a status line comes first


def refusal(seen: Observation) -> str | None:
    found = None if seen.draft else box(seen.screen)
    blocked = found and BLOCKED.match(" ".join(" ".join(_last_block(found)).split()))
    return blocked[1].strip() if blocked else None


def writing(screen: Screen) -> str:
    block = _last_block(found) if (found := box(screen)) else []
    if not block or (BULLET.match(block[0]) and "◆" not in block[0][:MARGIN]):
        return ""
    end = next((at for at, row in enumerate(block) if SPINNER.match(row)), len(block))
    return "\n".join(row.replace("◆\ufe0e", "◆")[MARGIN:] for row in block[:end]).strip("\n")
