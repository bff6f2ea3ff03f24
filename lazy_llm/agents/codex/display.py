"""Codex's screen: the conversation, then an input box and a footer, or a dialog in their place."""

from __future__ import annotations

import re
from typing import NamedTuple

from lazy_llm.agents.codex import sidebar, title
from lazy_llm.api import Observation, Screen, State, Why

RULE = re.compile(r"─{8,}\s*")
BANNER = re.compile(r"\s*(?:>_ )?OpenAI Codex \(v([^)]+)\)")
PLACEHOLDER = "Ask Codex to do anything"
SIDE_PLACEHOLDER = "Ask a follow-up question"
SUBAGENT_PLACEHOLDER = "Viewing sub-agent"
MARGIN = 2  # columns before the text of the box
SPARKLE = re.compile("[⠀-⣿]")  # these twinkle in and around the empty box of a new conversation
SCROLL_ARROW = re.compile(r"\s[↑↓]\s*$")
CHOICE = re.compile(r"› \d+\. ")
MAX_FOOTER_ROWS = 6
# Any key may be rebound, so hints are known by their shape.
KEY = r"(?:(?:ctrl|alt|shift)\+|[\^⌃⌥⇧])*(?:esc|enter|tab|space|f\d+|\S)"
CHORD = rf"(?<!\S){KEY}(?: {KEY})?"
# The status line, with whatever the user has named, stands between the box and this row of hints.
LOADING = re.compile(rf"\s*({CHORD} for shortcuts)?\s*(INSERT|NORMAL)?\s*")
WORKING = re.compile(rf"(^\s*| · ){CHORD}( twice)? to (interrupt|queue|queue message)(\s\s| · |$)")
VIM_MODE = re.compile(r" (INSERT|NORMAL|REPLACE)( · .*)?$")
OWN_HINTS = re.compile(r"← for agents|for shortcuts|to queue|⚠ \d")
BOX_HINTS = re.compile(rf"{OWN_HINTS.pattern}|context left")  # the status line may have that too
# In these the box is on show, but keys mean something else: in the first, Enter rewinds the
# conversation.
MODES = {
    r"^\s*Browsing\b.*(↵|rewind|esc)": "it is browsing its transcript",
    r"^\s*reverse-i-search:": "it is searching its history",
    r"^\s*(Type to find|Find:)|esc cancel$": "it is searching its transcript",
    r"esc close$": "it shows its shortcuts",
}
TIMER = re.compile(r"\S.*\((\d+[hm] )*\d+s\b")  # on the row that says what it is working on
CUT_STATUS = re.compile(r"[^\s›].*…")  # that row in a narrow terminal
STATUS_ROWS = 12  # how far above the box that row may be
COMMAND_POPUP = re.compile(r"› /\S+  ")
MENTION_POPUP = re.compile(r"  \S+ insert · ")
VIM_SEARCH = re.compile(r"  [/?](?! for shortcuts)")
SIDE_CHAT = Why.VIEW("it shows a side chat, of which it keeps no record")
SUBAGENT = Why.SUBAGENT("a subagent is in view; go back to the main agent with /subagents")
BLOCKED = re.compile(r"^• Blocked by hook\n +└ (.*(?:\n {4}.*)*)(?![\s\S]*\n› )", re.MULTILINE)
DIALOGS = {
    r"open in another app": Why.DIALOG("its conversation is open in another app"),
    r"1\. Trust and continue": Why.TRUST(),
    r"1\. Review hooks": Why.TRUST("it asks whether to trust its hooks"),
    r"1\. Yes, (proceed|implement this)": Why.PERMISSION(),
    r"enter (to )?submit|to submit (answer|all)|to (add|clear) notes": Why.QUESTION(),
}
HINTS = re.compile(
    rf"{CHORD} (to )?"
    r"(back|go back|cancel|close|dismiss|exit|quit|skip|confirm|continue|select|submit)\b"
    r"|\^c(/q)? (exit|quit)|↑/↓\S* select|to (add|clear) notes|\d\. No, and tell Codex"
    r"|clear search/close"
)
# A small dialog floats over the conversation, and leaves the box on show without its hints.
FLOATING = re.compile(rf"› \d+\. [\s\S]*  {KEY} (select|confirm)( ·|\s)+{KEY} (back|cancel|close)")


class Box(NamedTuple):
    rows: range
    footer: str

    @property
    def hints(self) -> str:
        return self.footer.rpartition("\n")[2]


def _plain(line: str) -> str:
    return SPARKLE.sub(" ", line).rstrip()


def _hints(rows: list[str]) -> bool:
    return bool(HINTS.search(" ".join(" ".join([row for row in rows if row.strip()][-4:]).split())))


def _box(screen: Screen) -> Box | None:
    """Its edges are rules, or blank shaded rows if the terminal tells Codex its background."""
    lines = "\n".join(map(_plain, sidebar.without(screen).lines)).rstrip().split("\n")
    start = max(
        (at for at, line in enumerate(lines) if line[:1].strip() and not RULE.fullmatch(line)),
        default=0,
    )
    if start == 0 or lines[start][:1] not in ("›", "»", "!"):
        return None
    edge = lines[start - 1]
    ends = [
        at
        for at in range(start + 1, len(lines))
        if (RULE.fullmatch(lines[at]) if edge else not lines[at])
    ]
    stop = ends[-1] if ends and len(lines) - ends[-1] <= MAX_FOOTER_ROWS + 1 else len(lines)
    if edge:
        is_box = bool(RULE.fullmatch(edge)) and stop < len(lines)
    else:  # a menu's choice has the same mark, and so has an earlier prompt above a dialog
        marked = stop < len(lines) - 1 and (
            BOX_HINTS.search(lines[-1]) or VIM_MODE.search(lines[-1])
        )
        is_box = bool(marked) or not (CHOICE.match(lines[start]) or _hints(lines[start + 1 :]))
    return Box(range(start, stop), "\n".join(lines[stop + 1 :])) if is_box else None


def has_box(screen: Screen) -> bool:
    return _box(screen) is not None


def footer(screen: Screen) -> str:
    return box.footer if (box := _box(screen)) else ""


def vim_mode(screen: Screen) -> str | None:
    match = VIM_MODE.search(box.hints) if (box := _box(screen)) else None
    return match[1] if match else None


def _above(screen: Screen, box: Box) -> list[str]:
    lines = sidebar.without(screen).lines
    return [line.rstrip() for line in lines[: box.rows.start - 1][-STATUS_ROWS:]]


def has_popup(screen: Screen) -> bool:
    """Of completions for the draft."""
    box = _box(screen)
    if not (box and (draft := read(screen).draft)):
        return False
    rows = _above(screen, box)
    lists_commands = draft.startswith("/") and any(map(COMMAND_POPUP.match, rows))
    return lists_commands or any(map(MENTION_POPUP.match, rows[-2:]))


def may_be_working(screen: Screen) -> bool:
    """Signs that a name or a response could imitate, and a popup, which hides the hints."""
    rows = _above(screen, box) if (box := _box(screen)) else []
    status = any(TIMER.match(row) or CUT_STATUS.fullmatch(row) for row in rows)
    return status or has_popup(screen) or title.is_active(screen.title)


def version(screen: Screen) -> str | None:
    return next(
        (match[1] for line in reversed(screen.lines) if (match := BANNER.match(line))), None
    )


def history(screen: Screen) -> list[str] | None:
    """The rows of the conversation. None where it plainly has not begun."""
    screen = sidebar.without(screen)
    box = _box(screen)
    lines = screen.lines[: box.rows.start - 1] if box else screen.lines
    banner = max((at for at, line in enumerate(lines) if BANNER.match(line)), default=None)
    if banner is None:
        return lines
    lines = lines[banner + 2 :]  # the row under the banner is the folder
    return lines if any(re.match(r"› (?!/)|.*Worked for ", line) for line in lines) else None


def refusal(seen: Observation) -> str | None:
    """A hook's reason for blocking the last prompt on show. The rollout has neither."""
    rows = (row.rstrip() for row in history(seen.screen) or ())
    found = None if seen.draft else BLOCKED.search("\n".join(rows))
    return " ".join(found[1].split()) if found else None


def _draft(screen: Screen, rows: range) -> str:
    shown, typed = (
        "".join(_plain(lines[at])[MARGIN:] for at in rows) for lines in (screen.lines, screen.typed)
    )
    if (shown and not typed) or (shown == PLACEHOLDER and screen.cursor is None):
        return ""
    return "\n".join(
        SCROLL_ARROW.sub("", screen.typed[at][MARGIN:]).rstrip() for at in rows
    ).strip()


def _dialog(screen: Screen) -> Observation:
    rows = [line for line in screen.lines if line.strip()]
    if not _hints(rows):
        return Observation(None)
    choice = max(
        (at for at, row in enumerate(rows) if re.match(r"[\s›]*1\. ", row)), default=len(rows)
    )
    words = " ".join(" ".join(rows[min(choice, len(rows) - 6) :]).split())
    return Observation(
        State.WAITING,
        next((why for sign, why in DIALOGS.items() if re.search(sign, words)), Why.DIALOG()),
    )


def _has_keys(main: Screen, box: Box | None) -> bool:
    """Beside a sidebar, only the box that has the keys shows its rules or its hints."""
    ruled = bool(box and main.lines[box.rows.start - 1].strip())
    bare = bool(box and not main.lines[box.rows.start][MARGIN:].strip())  # not even a placeholder
    return bool(main.lines[-1].strip()) or (ruled and not bare)


def _is_covered(screen: Screen, box: Box) -> bool:
    if any(sign.search(box.hints) for sign in (OWN_HINTS, WORKING, VIM_MODE)):
        return False
    return bool(FLOATING.search("\n".join(screen.lines[: box.rows.start])))


def _is_working(screen: Screen, box: Box) -> bool:
    if WORKING.search(box.hints):
        return True
    timed = any(TIMER.match(row) and "to interrupt" in row for row in _above(screen, box))
    return timed and (title.is_active(screen.title) or history(screen) is None)


def read(whole: Screen) -> Observation:
    screen = sidebar.without(whole)
    box = _box(screen)
    if box is None:
        return _dialog(screen)
    if screen is not whole and not _has_keys(screen, box):
        return Observation(
            State.WAITING,
            SIDE_CHAT
            if SIDE_PLACEHOLDER in whole.text
            else Why.VIEW("the keyboard is in its sidebar"),
        )
    first, draft = _plain(screen.lines[box.rows.start]), _draft(screen, box.rows)
    if not draft and _is_covered(screen, box):
        return Observation(State.WAITING, Why.DIALOG())
    if first.startswith("!"):
        return Observation(State.WAITING, Why.MODE())
    if first[MARGIN:] == SIDE_PLACEHOLDER:
        return Observation(State.WAITING, SIDE_CHAT)
    if first[MARGIN:].startswith(SUBAGENT_PLACEHOLDER):
        return Observation(State.WAITING, SUBAGENT)
    for sign, why in MODES.items():
        if re.search(sign, box.hints):
            return Observation(State.WAITING, Why.MODE(why))
    cursor_left = screen.cursor is None or screen.cursor[0] > box.rows.stop
    if not draft and cursor_left and VIM_SEARCH.match(box.hints):
        return Observation(State.WAITING, Why.MODE("its input box is in a Vim search"))
    if not draft and LOADING.fullmatch(box.footer):
        return Observation(State.OPENING)  # a trust dialog may yet follow
    return Observation(State.BUSY if _is_working(screen, box) else State.READY, draft=draft)
