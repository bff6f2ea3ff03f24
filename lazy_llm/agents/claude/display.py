"""Claude Code's screen: an input box between two rules, or a dialog in its place."""

from __future__ import annotations

import re
from enum import Enum, auto

from lazy_llm.api import Observation, Screen, State, Why

RULE = re.compile(r"─{8,}\s*")
NAMED_RULE = re.compile(r"─* .* ─+\s*")  # a long name leaves no dash before it
PROMPTS = ("❯\u00a0", "!\u00a0")  # the no-break space tells the box from a menu's "❯ 1. Yes"
SHELL_MODE = "!"
PLACEHOLDER = re.compile(r'Try ".*|Press up to edit queued messages')
DIALOG = re.compile(
    r"esc to (cancel|close|exit|go back|clear)|enter to (confirm|select|continue)", re.IGNORECASE
)
SUSPENDED = re.compile(r"Claude Code (is|has been) suspended")
AGENTS_VIEW = re.compile(
    r"describe a task for a new session|enter to (return|open|create) · (space|esc twice|ctrl\+x)"
)
TO_SUBAGENT = re.compile(r"Message @.*…")
MAIN_OUT_OF_VIEW = re.compile(r"^[❯ ]*◯ +main *\n(.*\n)*?[❯ ]*● ", re.MULTILINE)
INSERT_MODE = re.compile(r"\s*-- (INSERT|VISUAL|VISUAL LINE) --")
INTERRUPT_HINT = re.compile(r"(^  |· )\S+ to interrupt( ·|\s*$)")
# What the model or the user wrote never starts a row with these.
SPINNER = re.compile(r"[·✢✳✶✻✽*] (?!.* for \d.* · done).*…")
AFTERWORD = re.compile(r"✻ Waiting for \d+ |∷ Interrupted")
READER_PROMPT = "$\u00a0"
READER_MENU = re.compile(r"\[\d+ suggestions?\]\s*")
READER_MODE = re.compile(r"\[[a-z' ]+ on\]")
TRANSCRIPT_VIEW = re.compile(r"\s*((working|dialog waiting) · )?Showing d")
BANNER = re.compile(r"▝▜█+▛?▘?▀? +([^·(…]+?)(?: with | \(| ·)")

IN_TRANSCRIPT_VIEW = Why.VIEW("its transcript view is open; Esc there goes back")
IN_AGENTS_VIEW = Why.VIEW("its agents view is open; Esc there goes back to the conversation")


class Pace(Enum):
    """What the last row of the conversation says of the main turn."""

    WORKING = auto()
    ENDED = auto()
    UNKNOWN = auto()


def _box(screen: Screen) -> range | None:
    """Its later rows are indented, as is the status line below it, so neither passes for a rule."""
    lines = screen.lines
    stop = next((at for at in reversed(range(len(lines))) if RULE.fullmatch(lines[at])), 0)
    start = next((at for at in reversed(range(stop)) if lines[at][:1].strip()), 0)
    if start and lines[start].startswith(PROMPTS) and lines[start - 1].rstrip().endswith("─"):
        return range(start, stop)
    return None


def footer(screen: Screen) -> list[str]:
    box = _box(screen)
    return screen.lines[box.stop + 1 :] if box else []


def above_box(screen: Screen) -> list[str]:
    box = _box(screen)
    return screen.lines[: box.start - 1] if box else []


def _plain_rows(screen: Screen) -> tuple[list[str], int | None]:
    """In screen-reader mode: the rows without a last announcement, and where the box begins."""
    rows = screen.text.split("\n")
    if len(rows) > 1 and READER_MODE.fullmatch(rows[-1]):
        rows.pop()
    starts = (at for at in reversed(range(len(rows))) if rows[at].startswith(READER_PROMPT))
    return rows, next(starts, len(rows) - 1 if rows[-1] == "$" else None)


def above_plain_box(screen: Screen) -> list[str]:
    rows, start = _plain_rows(screen)
    return rows[: start or 0]


def above_name(screen: Screen) -> str:
    """The text, without the rule that carries a session's name below a dialog."""
    rest, _, last = screen.text.rpartition("\n")
    return rest if NAMED_RULE.fullmatch(last) else screen.text


def _without_box(screen: Screen) -> Observation:
    words = " ".join(word for word in above_name(screen).split() if word.strip("─"))
    if AGENTS_VIEW.search(words[-150:]):
        return Observation(State.WAITING, IN_AGENTS_VIEW)
    if any(map(TRANSCRIPT_VIEW.match, screen.text.split("\n")[-3:])):
        return Observation(State.WAITING, IN_TRANSCRIPT_VIEW)
    if not DIALOG.search(words[-300:]):
        return Observation(None, Why.SUSPENDED() if SUSPENDED.search(words[-300:]) else None)
    if re.search(r"[Tt]rust this folder", words):
        return Observation(State.WAITING, Why.TRUST())
    return Observation(State.WAITING, Why.DIALOG())


def read(screen: Screen) -> Observation:
    box = _box(screen)
    if box is None:
        return _without_box(screen)
    if screen.lines[box.start].startswith(SHELL_MODE):
        return Observation(State.WAITING, Why.MODE())
    draft, below = "\n".join(screen.typed[at][2:].rstrip() for at in box), footer(screen)
    dim = screen.lines[box.start][2:].rstrip() if screen.cursor is None or not draft else ""
    if TO_SUBAGENT.fullmatch(dim) or MAIN_OUT_OF_VIEW.search("\n".join(below)):
        return Observation(State.WAITING, Why.SUBAGENT())
    if screen.cursor is None and PLACEHOLDER.fullmatch(draft):
        draft = ""
    busy = pace(screen) is Pace.WORKING or any(map(INTERRUPT_HINT.search, below))
    return Observation(State.BUSY if busy else State.READY, draft=draft.strip())


def read_plain(screen: Screen) -> Observation:
    """In screen-reader mode there are no rules, and the box is the last thing on the screen."""
    rows, start = _plain_rows(screen)
    if start is None:
        seen = _without_box(screen)
        return (
            seen
            if seen.hold
            else Observation(None, Why.UNRECOGNISED("its screen-reader mode shows no input box"))
        )
    above, box = rows[:start], rows[start:]
    if MAIN_OUT_OF_VIEW.search("\n".join(above[-12:])):
        return Observation(State.WAITING, Why.SUBAGENT())
    draft = "\n".join(row for row in box if not READER_MENU.fullmatch(row))[len(READER_PROMPT) :]
    return Observation(State.READY, draft=draft.strip())


def pace(screen: Screen) -> Pace:
    last = next((row for row in reversed(above_box(screen)) if row[:1].strip()), "")
    if SPINNER.match(last):
        return Pace.WORKING
    return Pace.ENDED if AFTERWORD.match(last) else Pace.UNKNOWN


def banner_model(screen: Screen) -> str | None:
    return next((found[1] for row in screen.lines if (found := BANNER.match(row))), None)


def shows_vim_mode(screen: Screen) -> bool:
    return any(map(INSERT_MODE.match, footer(screen)))


def says_unrecorded(screen: Screen) -> bool:
    return any(row.lstrip().startswith("⚠ Transcript saving is off") for row in footer(screen))
