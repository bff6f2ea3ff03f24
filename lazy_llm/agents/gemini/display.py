"""What Gemini CLI's screen and title say of its state."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lazy_llm.agents.gemini import layout, reader
from lazy_llm.agents.gemini.layout import EMPTY, SIGN
from lazy_llm.api import Observation, Reason, Screen, State, Why

# A hint or a tip that has no room beside the status is drawn over it, from the first column.
WORKING = re.compile(
    r" ?([\u2800-\u28ff] |Executing Hook|! Shell awaiting)| {0,2}Queued \(press"
    r"| ?\S.*\(esc to cancel, \d|Tip: |\? for shortcuts|press tab twice"
)
ASIDE = re.compile(
    r" {8,}(Tip: .*|\? for shortcuts|press tab twice.*)"
)  # at the right of the status
ACTIVITY = re.compile(r" {0,3}[^\s●]")  # hints stand at the right, and "●" is before a mode
DIALOG = re.compile(r"●|\besc\b", re.IGNORECASE)
TOOL_DIALOG = re.compile(r"^● +(\d+\.|Done)|Esc\s+to\s+cancel", re.MULTILINE)
PLAN_KEYS = re.compile(r"to\s+edit\s+plan\s+·\s+Esc\s+to\s+cancel$")
TOOL_ENDED = re.compile(r"[✓x-] ")
SHELL_FOCUS = re.compile(r"(?![✓x-] )\S? +Shell.*\(\S+ to unfocus\)$")
TASKS_UNFOCUSED = re.compile(r"\(PID: \d+\) +Close")
BROWSER = re.compile(r"^ ?(Chat Sessions \(|No auto-saved conversations)", re.MULTILINE)
MENU_CHARS = 12
BLOCKED = re.compile(r"^⚠ +Agent execution (?:blocked|stopped): (.*(?:\n {3}\S.*)*)", re.MULTILINE)
OTHER_MODE = Why.MODE("its input box is in shell or search mode")


def _lines(screen: Screen) -> list[str]:
    return layout.rows(screen.text.split("\n"))


def dialog(screen: Screen) -> list[str]:
    """The rows inside the frame that is in the place of the box.

    A setting keeps the box under a tool's dialog.
    """
    lines = _lines(screen)
    if rows := layout.frame(lines, len(lines)):
        return rows
    box = layout.box(lines)
    rows = layout.frame_over(lines, box.start) if box else []
    return rows if TOOL_DIALOG.search("\n".join(rows)) and not TOOL_ENDED.match(rows[0]) else []


def is_plan(rows: Sequence[str]) -> bool:
    """By its first or last words, as a plan or a change may quote any others."""
    return rows[0].startswith("Ready to start impl") or bool(PLAN_KEYS.search(" ".join(rows[-4:])))


def _why(rows: Sequence[str]) -> Reason:
    words = " ".join(" ".join(rows).split())
    if is_plan(rows) or re.search(r"\d\. Allow once", words):
        return Why.PERMISSION()
    if "Answer Questions" in words or re.search(r"to switch questions|to edit answers", words):
        return Why.QUESTION()
    return Why.TRUST() if "Trust folder" in words else Why.DIALOG()


def box_rows(screen: Screen) -> list[str]:
    """Blank ones too, which a draft leaves out."""
    lines = layout.rows(screen.lines)
    return [lines[at] for at in layout.box(lines) or reader.box(lines) or ()]


def offers(screen: Screen, command: str) -> bool:
    """Whether the completion menu lists this command. A narrow one cuts long names."""
    margin = "" if reader.box(screen.lines) else " "
    return any(line.startswith(margin + command[1:MENU_CHARS]) for line in screen.lines)


def may_complete(seen: Observation) -> bool:
    """Whether the draft may have opened a completion menu, which hides the mode."""
    return seen.draft.startswith("/") or "@" in seen.draft


def conversation(scrollback: Sequence[str]) -> str:
    """What an earlier run or session left is above the last banner."""
    lines = layout.rows(scrollback)
    box = layout.box(lines) or reader.box(lines)
    return layout.BANNER.split("\n".join(reader.as_drawn(lines[: box.start if box else None])))[-1]


def refusal(seen: Observation) -> str | None:
    """A hook's reason for blocking the last prompt on show, which the session file lacks."""
    lines = _lines(seen.screen)
    box = None if seen.draft else layout.box(lines)
    found = BLOCKED.search("\n".join(layout.above(lines, box.start))) if box else None
    return " ".join(found[1].split()) if found else None


def title_tells(screen: Screen) -> bool:
    """Settings can turn the title off, or keep the state out of it."""
    return screen.title.startswith(("◇", "✋", "✦", "⏲"))


def _diversion(lines: Sequence[str], start: int) -> Reason | None:
    """What would get our keys, though the box looks as it always does."""
    if any(map(SHELL_FOCUS.match, layout.frame_over(lines, start))):
        return Why.SHELL()
    tasks = layout.frame(lines, start, "└")
    if tasks and not TASKS_UNFOCUSED.search(tasks[0]):
        cut = "(Focused)" not in "".join(tasks)  # a narrow pane leaves no room to say
        return (
            Why.VIEW("its background tasks are shown, and may have the keyboard")
            if cut
            else Why.SHELL()
        )
    if any(line.startswith("In Copy Mode.") for line in layout.above(lines, start)):
        return Why.MODE("it is in copy mode")
    return None


def _at_box(lines: Sequence[str], box: range, asks: bool, works: bool) -> Observation:
    if why := _diversion(lines, box.start):
        return Observation(State.WAITING, why)
    if asks:
        return Observation(State.WAITING, Why.DIALOG("it needs you"))
    sign = SIGN.match(lines[box.start])
    if not sign or sign[1] not in ">*":
        return Observation(State.WAITING, OTHER_MODE)
    first, rest = (
        lines[box.start][sign.end() :],
        (line[3:] for line in lines[box.start + 1 : box.stop]),
    )
    draft = "" if EMPTY.match(first) else "\n".join([first, *rest])
    status = layout.above(lines, box.start)
    works = (
        works
        or any(map(WORKING.match, status))
        or bool(ACTIVITY.match(layout.activity(lines, box.start)))
    )
    # A draft of spaces alone hides the placeholder, and is trimmed from what we send.
    return Observation(State.BUSY if works else State.READY, draft=draft.strip())


def _read_aloud(lines: Sequence[str], box: range, works: bool) -> Observation:
    works = works or reader.works(lines, box.start)
    if any("(Focused)" in line for line in layout.above(reader.as_drawn(lines), box.start)):
        return Observation(State.WAITING, Why.SHELL())
    if lines[box.start].startswith(("Shell", "(")):
        return Observation(State.WAITING, OTHER_MODE)
    first = reader.SIGN.sub("", lines[box.start], count=1)
    draft = "\n".join([first, *lines[box.start + 1 :]])
    empty = EMPTY.match(first) and len(box) <= 2  # the placeholder may wrap
    return Observation(State.BUSY if works else State.READY, draft="" if empty else draft.strip())


def read(screen: Screen) -> Observation:
    """The title is only ever a reason to wait: it says Ready at most dialogs, and can be off."""
    lines = _lines(screen)
    asks, works = screen.title.startswith("✋"), screen.title.startswith(("✦", "⏲"))
    rows, box = dialog(screen), layout.box(lines)
    if rows and (asks or DIALOG.search(" ".join(rows))):
        return Observation(State.WAITING, _why(rows))
    if box and not rows:
        return _at_box(lines, box, asks, works)
    if asks or BROWSER.search(screen.text):
        return Observation(State.WAITING, Why.DIALOG())
    if box := reader.box(lines):
        return _read_aloud(lines, box, works)
    return Observation(State.BUSY if works else None)
