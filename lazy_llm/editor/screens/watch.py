"""From a session's events to the menu that it shows, and the command that may print."""

from __future__ import annotations

from dataclasses import dataclass, replace

from lazy_llm.agents.observation import Observation
from lazy_llm.delivery.events import State
from lazy_llm.delivery.outbox import Prompt
from lazy_llm.delivery.reasons import Why, why
from lazy_llm.service.caller import Notice
from lazy_llm.session import events
from lazy_llm.session.session import Session

MENU_SECONDS = 0.25  # a dialog that passes sooner is worth no float
REQUEST_SECONDS = 1.5  # the request for our own dialog may lag the agent's screen
MENUS = {Why.TRUST, Why.DIALOG, Why.VIEW, Why.MODE, Why.SHELL, Why.SUBAGENT, Why.UNRECOGNISED}
REQUESTS = {Why.PERMISSION, Why.QUESTION}
FRESH_STARTS = ("/clear", "/new")  # all that follows them is a banner


@dataclass(eq=False)
class Menu:
    """Whatever on the screen waits for a person's keys."""

    kind: Why
    due: float  # from when it counts
    ours: bool  # our own dialog shows it
    dismissed: bool = False

    @property
    def asks(self) -> bool:
        """The agent has raised it in a turn, for a permission or an answer."""
        return self.ours or self.kind in REQUESTS

    @property
    def sort(self) -> tuple[bool, ...]:
        """While this stays the same, it is the same menu."""
        return self.ours, self.asks, self.kind is Why.TRUST


@dataclass(eq=False)
class Command:
    text: str
    before: list[str]  # the screen before it was typed
    repeated: bool  # so what it prints may look like that
    above: list[str] | None = None  # the rows that had scrolled off, once they were looked for
    read: list[str] | None = None  # the screen when its output was last looked for
    dismissed: bool = False


def with_way_in(notice: Notice, event: events.Event) -> Notice:
    """A shell command tells of the same holds, but has no float to offer."""
    if isinstance(event, events.Held) and why(event.reason) in (*MENUS, Why.DRAFT):
        way = ":Llm answer or " * (why(event.reason) in MENUS) + ":Llm peek"
        return replace(notice, text=f"{notice.text}; {way} goes there")
    return notice


def _prints(session: Session, prompt: Prompt) -> bool:
    name = prompt.text.strip()
    fresh = name in (*FRESH_STARTS, getattr(session.adapter, "new_command", ""))
    return prompt.kind == "command" and not fresh


class Watch:
    """Only its session's thread calls `hear`. Others may read it, and dismiss."""

    def __init__(self) -> None:
        self.menu: Menu | None = None
        self.command: Command | None = None
        self.expected = True  # a menu now is the start's, or was opened by the user's command
        self.usual: list[str] = []  # the last screen with no menu
        self.attended = False
        self._sent = ""

    def hear(self, session: Session, event: events.Event, now: float) -> None:
        match event:
            case events.Looked(seen):
                self._looked(session, seen, now)
            case events.Status(State.CLOSED):
                self.menu, self.command, self.expected, self.usual = None, None, True, []
            case events.Status(sending=True) | events.Responded() | events.Adjusted():
                self.command = None
            case events.Sent(prompt):
                self.expected = prompt.kind == "command"
                command = Command(prompt.text, self.usual, repeated=prompt.text == self._sent)
                self.command = command if _prints(session, prompt) else None
                self._sent = prompt.text
            case events.TurnStarted(prompt) if prompt:
                self.command, self.expected = None, False

    def _looked(self, session: Session, seen: Observation, now: float) -> None:
        kind, menu = why(session.status.hold), self.menu
        self.attended = seen.screen.attended
        if menu and menu.due <= now:
            self.command = None  # what follows is the menu's doing
        ours = session.request is not None
        if ours or kind in MENUS or kind in REQUESTS:
            in_turn = kind in REQUESTS or not self.expected
            found = Menu(kind, now + (REQUEST_SECONDS if in_turn else MENU_SECONDS), ours)
            self.menu = menu if menu and menu.sort == found.sort else found
        elif seen.state is not None:  # a half-drawn frame ends nothing
            self.menu, self.usual = None, seen.screen.lines
