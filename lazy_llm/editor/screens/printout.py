"""Getting all that a command printed, though its top has left the screen."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from lazy_llm.editor.screens import rows
from lazy_llm.editor.screens.watch import Command
from lazy_llm.session.session import Session
from lazy_llm.terminals import keys

HISTORY_ROWS = (200, 10_000)  # at first, and if the command is not among those
MOST_PAGES = 60
WAY_DOWN = "↓"  # in the hint on the last row of a conversation that is scrolled back

Settle = Callable[[Callable[[], None]], None]  # presses a key, and waits for its effect


def overlap(upper: list[str], lower: list[str], usual: int = 0) -> int:
    """How many rows the two share. Rows may repeat, so the `usual` count goes first."""
    upper, lower = rows.plain(upper), rows.plain(lower)
    counts = (usual, *range(len(upper), 0, -1))
    return next((count for count in counts if count and upper[-count:] == lower[:count]), 0)


def _page_back(session: Session, command: Command, screen: list[str], settle: Settle) -> list[str]:
    """A full-screen agent has no scrollback, but pages. A heading may cover its first row."""
    terminal, whole, shared, pages = session.terminal, screen[1:], 0, 0
    with terminal.lock():
        try:
            while pages < MOST_PAGES and not session.status.queue:
                pages += 1
                settle(partial(terminal.press, keys.NAMED["PageUp"]))
                picture = terminal.picture()
                hints = [at for at, row in enumerate(picture.rows) if WAY_DOWN in row]
                page = picture.rows[1 : max(hints, default=0)]
                shared = overlap(page, whole, shared if len(page) > shared else 0)
                if shared == len(page) or rows.plain(page) == rows.plain(whole[: len(page)]):
                    break
                whole = page + whole[shared:]
                if rows.echoed(whole, command.text):
                    return whole
        finally:
            for _ in range(pages):
                terminal.press(keys.NAMED["PageDown"])
            settle(partial(terminal.press, keys.NAMED["PageDown"]))
    return []


def _joined(above: list[str], screen: list[str]) -> list[str]:
    """`above` ends with an earlier state of this screen, to which more may have been printed."""
    old, new = rows.plain(above), rows.plain(screen)[1:4]
    starts = [at for at in range(len(old)) if old[at : at + len(new)] == new]
    return above[: starts[-1]] + screen[1:] if starts else above


def read(session: Session, command: Command, settle: Settle) -> tuple[int, list[str]]:
    """Its width, and its rows."""
    for history in HISTORY_ROWS:
        picture = session.terminal.picture(history)
        if (echoed := rows.echoed(picture.rows, command.text)) or len(picture.rows) < history:
            break
    whole = picture.rows
    if not echoed and not session.spec.adapter.scraped:
        screen = whole[-picture.height :]
        filled = len(rows.fresh(screen, command.before)) * 3 > len(rows.used(screen))
        if command.above is None and (filled or command.repeated):
            command.above = _page_back(session, command, screen, settle)
        whole = _joined(command.above, screen) if command.above else whole
    return picture.columns, rows.printed(whole, command.before, command.text)
