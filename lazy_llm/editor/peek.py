"""The agent's own screen, in a float. lua/lazy_llm/peek/ is the other half."""

from __future__ import annotations

import re
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why, why
from lazy_llm.editor.bridge import Bridge
from lazy_llm.editor.context import Context
from lazy_llm.editor.screens import printout, rows
from lazy_llm.editor.screens.watch import Command, Menu, Watch
from lazy_llm.errors import LlmError, describe
from lazy_llm.session import events
from lazy_llm.session.loop import Loop
from lazy_llm.session.session import Session
from lazy_llm.system import log
from lazy_llm.system.clock import Clock
from lazy_llm.terminals.base import Terminal, TerminalGone

if TYPE_CHECKING:
    from lazy_llm.editor.routes import Lane

FRAME_SECONDS = 0.03  # the least time between frames while output flows
KEY_SECONDS, STILL_SECONDS = 2.0, 0.1
PASTE = re.compile(r"\x1b\[200~(.*?)\x1b\[201~", re.DOTALL)


@dataclass
class Float:
    session: Session
    terminal: Terminal
    subject: Menu | Command | None  # what it is up for; it ends with that
    entered: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    drawn: dict[str, object] | None = None


class Peeks:
    """There is one float at a time. It changes only on its own loop."""

    def __init__(self, bridge: Bridge, clock: Clock) -> None:
        self._bridge, self._clock = bridge, clock
        self._watches: dict[Session, Watch] = {}
        self._float: Float | None = None
        self._drawn_at = -FRAME_SECONDS
        self._looked = threading.Event()
        self._loop = Loop("peek", clock, self._tick)

    def hear(self, session: Session, event: events.Event) -> None:
        watch = self._watches.setdefault(session, Watch())
        watch.hear(session, event, self._clock.now())
        if isinstance(event, events.Looked) and watch.command:
            self._looked.set()
        shown, subject = self._float, watch.menu or watch.command
        if (shown and shown.session is session) or (subject and not subject.dismissed):
            self._wake()

    def _wake(self) -> None:
        self._loop.post(lambda: None)

    def post(self, id: str, job: Callable[[Float], None]) -> None:
        """Nothing happens if that float has gone."""

        def run() -> None:
            try:
                if self._float and self._float.id == id:
                    job(self._float)
            except TerminalGone:
                self._end()
            except LlmError as error:
                self._bridge.tell("notify", "error", describe(error), "peek.failed")

        self._loop.post(run)

    def open(self, session: Session) -> None:
        def open() -> None:
            terminal = session.terminal
            self._end()
            self._float = Float(session, terminal, self._watch(session).menu)
            self.enter(self._float)

        self._loop.ask(open)

    def menu(self, session: Session) -> Menu | None:
        return self._watch(session).menu

    def enter(self, shown: Float) -> None:
        shown.entered = True
        shown.terminal.attend(self._wake)

    def leave(self, shown: Float) -> None:
        watch = self._watch(shown.session)
        for subject in (watch.menu, watch.command):
            if subject and (shown.entered or subject is shown.subject):
                subject.dismissed = True
        self._end()

    def _watch(self, session: Session) -> Watch:
        return self._watches.setdefault(session, Watch())

    def _end(self) -> None:
        if shown := self._float:
            self._float = None
            if isinstance(shown.subject, Command):
                shown.subject.read = None
            self._bridge.tell("peek", "gone", shown.id)
            with log.swallowing("ending a peek", LlmError):
                shown.terminal.fit(None)
                if shown.entered:
                    shown.terminal.attend(None)

    def _tick(self) -> float | None:
        now = self._clock.now()
        if now < self._drawn_at + FRAME_SECONDS:
            return self._drawn_at + FRAME_SECONDS
        self._drawn_at = now
        if self._float and not self._draw(self._float):
            self._end()
        for session, watch in list(self._watches.items()):
            self._offer(session, watch, now)
        menus = [watch.menu for watch in list(self._watches.values())]
        return min((menu.due for menu in menus if menu and menu.due > now), default=None)

    def _offer(self, session: Session, watch: Watch, now: float) -> None:
        shown, status, menu = self._float, session.status, watch.menu
        if shown and not (menu and isinstance(shown.subject, Command)):
            return
        if menu and (menu.ours or menu.due > now or not (status.queue or watch.expected)):
            return
        idle = status.state is State.READY and why(status.hold) is not Why.UNSEEN
        subject = menu or (watch.command if idle else None)
        if subject and not subject.dismissed and status.terminal and not watch.attended:
            offered = Float(session, status.terminal, subject)
            if self._draw(offered):
                self._end()
                self._float = offered

    def _draw(self, shown: Float) -> bool:
        """False if there is nothing to show."""
        frame = None
        with log.swallowing("drawing a peek", LlmError):
            if shown.session.status.terminal is shown.terminal:
                frame = self._frame(shown, self._watch(shown.session))
        if frame and frame != shown.drawn:
            shown.drawn = frame
            self._bridge.tell("peek", "draw", {"id": shown.id, "agent": shown.session.name} | frame)
        return frame is not None

    def _frame(self, shown: Float, watch: Watch) -> dict[str, object] | None:
        subject, menu = shown.subject, watch.menu
        if isinstance(subject, Command):
            return self._printout(shown, subject, watch)
        if not shown.entered and (menu is not subject or shown.terminal.visible()):
            return None
        if menu and menu is not subject and menu.asks:
            menu = None  # it is no next page, so keys meant for the last must not answer it
        shown.subject = subject or menu  # the user may have opened one
        picture = shown.terminal.picture()
        used = rows.used(picture.rows) or [0]
        fresh = rows.fresh(picture.rows, watch.usual) or used
        return vars(picture) | {
            "entered": shown.entered,
            "menu": menu is not None and shown.subject is not None,
            "ended": menu is None and shown.subject is not None,
            "used": (used[0], used[-1]),
            "fresh": (fresh[0], fresh[-1]),
        }

    def _settle(self, press: Callable[[], None]) -> None:
        """Wait until the screen has changed, and has then been still for a moment."""
        self._looked.clear()
        press()
        deadline, seconds = self._clock.now() + KEY_SECONDS, KEY_SECONDS
        while self._clock.wait(self._looked, seconds) and self._clock.now() < deadline:
            self._looked.clear()
            seconds = STILL_SECONDS

    def _printout(self, shown: Float, command: Command, watch: Watch) -> dict[str, object] | None:
        if command is not watch.command or watch.menu:
            return None
        if watch.attended or shown.terminal.visible():
            command.dismissed = True
            return None
        if (screen := watch.usual) == command.read:
            return shown.drawn
        columns, printed = printout.read(shown.session, command, self._settle)
        command.read = screen
        if not printed:
            return shown.drawn  # the screen may be half drawn
        return {"rows": printed, "columns": columns, "command": command.text}


def open_peek(context: Context, name: str | None = None) -> None:
    session = context.target(name)
    session.placed()
    context.listener(Peeks).open(session)


def answer(context: Context) -> bool:
    """Enter a menu, though it has no float. False if there is none."""
    peeks, sessions = context.listener(Peeks), context.sessions
    target = sessions.projects.target(context.cwd)
    for session in sorted(sessions.running(), key=lambda one: one is not target):
        menu = peeks.menu(session)
        if menu and not (menu.asks and session.terminal.visible()):
            peeks.open(session)
            return True
    return False


def enter(context: Context, peek: str) -> None:
    peeks = context.listener(Peeks)
    peeks.post(peek, peeks.enter)


def leave(context: Context, peek: str) -> None:
    peeks = context.listener(Peeks)
    peeks.post(peek, peeks.leave)


def fit(context: Context, peek: str, columns: int, rows: int) -> None:
    context.listener(Peeks).post(peek, lambda shown: shown.terminal.fit((columns, rows)))


def keys(context: Context, peek: str, typed: str) -> None:
    """A paste in `typed` is bracketed, whether or not the agent wants that."""

    def forward(shown: Float) -> None:
        for at, piece in enumerate(PASTE.split(typed)):
            if at % 2:
                shown.terminal.paste(piece.encode("utf-8", "replace").decode())
            elif piece:
                shown.terminal.press(piece.encode("utf-8", "surrogateescape"))

    context.listener(Peeks).post(peek, forward)


LANES: dict[Lane, dict[str, Any]] = {
    "loop": {"peek.enter": enter, "peek.leave": leave, "peek.fit": fit, "peek.keys": keys},
    "write": {"peek.open": open_peek, "peek.answer": answer},
}
