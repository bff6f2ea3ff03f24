"""OpenCode: state from its screen, history from its database. A launch adds nothing, so every copy works alike."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from lazy_llm.agents.base import Action, Agent, Look, Seat, Sight
from lazy_llm.agents.commands import Command
from lazy_llm.agents.opencode import (
    answers,
    commands,
    display,
    invocation,
    keymap,
    legacy,
    likeness,
    pasting,
    requests,
    settings,
    stopping,
)
from lazy_llm.agents.opencode.binding import Binding
from lazy_llm.agents.opencode.database import Database
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.session import Session
from lazy_llm.config import AgentOptions
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Unrecorded
from lazy_llm.delivery.events import State
from lazy_llm.delivery.text import essence
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Reply, Request
from lazy_llm.terminals.base import Screen

START_SECONDS = 30.0  # how long it may take to draw its first screen
RECORD_SECONDS = 5.0  # how long the screen may lag behind a turn that is on record; some failures never end one
KEYBINDS = {"submit": ("input_submit", "prompt_submit", "input_newline"), "interrupt": ("session_interrupt",)}
BEGIN_SECONDS = 15.0  # how long a turn may take to show, where there is no record of it
HOLDS = {
    Kind.SHELL: "its input box is in shell mode",
    Kind.PERMISSION: "it asks for permission",
    Kind.REASON: "it asks why permission is denied",
    Kind.QUESTION: "it asks a question",
    Kind.SUBAGENT: "it shows a subagent's session; go back to the parent",
    Kind.COVERED: "its sidebar covers the input box; hide it or widen the window",
    Kind.OVERLAY: "it shows a dialog",
}


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    tested = "1.19.5"
    collapsed_paste = pasting.COLLAPSED
    stall_seconds = 120.0  # drawing a list of 3,000 items keeps it from its input for 20 s

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._database = Database(seat.env)
        self._binding = Binding(self._database, invocation.server(seat.process.argv()))
        self._lock = threading.Lock()
        self._view: View | None = None  # the last one seen
        self._settings: settings.Settings | None = None
        self._started = False
        self._version: str | None = None
        self._behind = False  # whether the database has yet to show what the screen does
        self._open_turn = ("", 0.0)  # one that is unfinished under an idle screen, and since when
        self._sent: tuple[View, float] | None = None  # the screen at our submit, until it is seen at work
        self._action: str | None = None  # the command being sent, if it runs from the completion menu
        self._padded = False  # whether a collapsed paste would still have the space that OpenCode puts after it

    @classmethod
    def recognises(cls, argv: Sequence[str], options: AgentOptions) -> bool:
        return invocation.is_interactive(argv)

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return commands.find(project, env)

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        return f"@{path}" + (f"#{lines[0]}" + (f"-{lines[1]}" if lines[1] != lines[0] else "") if lines else "")

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        database = Database(env)
        query = "SELECT id FROM session WHERE directory IN (?, ?) AND parent_id IS NULL ORDER BY time_updated DESC"
        folders = str(project), str(project.resolve())
        current = (Session(database, name) for (name,) in database.rows(query, *folders))
        known = {name for (name,) in database.rows("SELECT id FROM session")}
        return chain(current, legacy.sessions(env, set(folders), known))

    def _configured(self) -> settings.Settings:
        """As they were at its first screen: it reads them only once."""
        return self._settings or settings.load(self._folder(), self.seat.env)

    @property
    def _keymap(self) -> keymap.Keymap:
        return keymap.Keymap(self._configured())

    def _folder(self) -> Path:
        return self.seat.process.cwd() or self.seat.cwd  # `opencode FOLDER` moves there once it has started

    def _follow(self, screen: Screen) -> View:
        view = display.read(screen)
        with self._lock:
            self._binding.update(view, screen.title, self._folder())
            self._view = view
        return view

    def observe(self, screen: Screen) -> Sight:
        view, self._behind = self._follow(screen), False
        if view.kind is Kind.UNKNOWN:
            wait = 0 if self._started else self.seat.process.started_at() + START_SECONDS - time.time()
            return Sight(State.OPENING, again=wait) if wait > 0 else Sight(None)
        self._settings = self._configured()
        self._started, self._version = True, self._version or display.version(screen)
        if view.busy or view.kind in HOLDS:
            self._sent = None
        if view.kind in HOLDS:
            request = self._request(view)
            self._behind = request is None and view.kind in (Kind.PERMISSION, Kind.QUESTION)
            return Sight(State.WAITING, HOLDS[view.kind], request=request)
        if view.busy:
            self._open_turn = ("", 0.0)
        wait = 0 if view.busy else self._lag(view)
        self._behind = wait > 0
        return Sight(State.BUSY if view.busy or wait > 0 else State.READY, draft=view.draft, again=max(wait, 0) or None)

    def awaits_resume(self, screen: Screen) -> bool:
        return self.seat.terminal.reads_lines()  # it prints nothing, and only gives up raw mode

    def _lag(self, view: View) -> float:
        """How much longer an idle screen is doubted, because the newest turn has not ended."""
        try:
            turn = self.conversation().newest()
        except NotUnderstood:
            return self._lag_on_screen(view)
        if turn and not turn.done and (turn.time or 0) > self.seat.process.started_at() - 1:
            if self._open_turn[0] != turn.id:
                self._open_turn = turn.id, time.monotonic()
            return self._open_turn[1] + RECORD_SECONDS - time.monotonic()
        return 0

    def _lag_on_screen(self, view: View) -> float:
        """The box empties before the turn begins, and on the home screen it is then replaced."""
        if self._sent is None or view.draft:
            return 0
        before, since = self._sent
        if view.above != before.above and likeness.ends_in_footer(view):
            return 0
        return since + BEGIN_SECONDS - time.monotonic()

    def _request(self, view: View) -> Request | None:
        session = self._binding.session
        with suppress(NotUnderstood):
            if session and view.kind in (Kind.PERMISSION, Kind.QUESTION):
                return requests.find(view, session.calls())
        return None

    def conversation(self) -> Conversation:
        if self.seat.env.get("OPENCODE_DB") == ":memory:":
            raise Unrecorded("it keeps no transcript, as OPENCODE_DB is :memory:")
        if self._view is None:
            with suppress(LlmError):
                self._follow(self.seat.terminal.screen())
        with self._lock:
            return self._binding.conversation()

    def expect(self, text: str) -> Callable[[], bool]:
        recorded = super().expect(text)

        def receipt() -> bool:
            try:
                return recorded()
            except Unrecorded:  # that shows only once it has opened a session
                return self._view is not None and not self._view.draft

        return receipt

    def watched(self) -> list[Path]:
        """Only while it matters: every other OpenCode on the machine writes to the same log."""
        return [Path(f"{self._database.path}-wal")] if self._behind else []

    def version(self) -> str | None:
        return self._version

    def transmit(self, text: str) -> bool:
        """Only the spaces before the text go some better way than a paste."""
        if lead := pasting.lead(text):
            self.seat.terminal.press(lead.encode())
        return False

    def escape(self, text: str) -> str:
        self._padded, self._action = True, None
        return pasting.escape(text, self._folder())

    def escape_command(self, text: str) -> str:
        word, *rest = text.split(maxsplit=1)
        name, self._padded, self._action = commands.ALIASES.get(word, word), True, None
        if name not in commands.ACTIONS | commands.SESSION_ACTIONS:
            return text + " "
        if rest:
            raise LlmError(f"OpenCode's {word} takes no arguments")
        if name in commands.SESSION_ACTIONS and self._view and self._view.home:
            raise LlmError(f"OpenCode has {word} only once a conversation has begun")
        if name == "/redo" and (session := self._binding.session) and not session.undone():
            raise LlmError("OpenCode has /redo only after an /undo")
        self._action = name
        self._select()  # where it has no such key, nothing is pasted
        return name  # with a space after it, it would go to the model

    def caveat(self, text: str) -> str | None:
        return pasting.caveat(text, self._folder())

    def submit_delay(self, text: str) -> float | None:
        return 0.0  # a paste is taken in after an Enter that follows it at once

    def holds(self, sight: Sight, text: str) -> bool:
        """Enter takes the first completion while there is one, so that must be the command itself."""
        menu = self._view.menu if self._view else ()
        shown = super().holds(sight, text)
        if self._view and self._view.cut and sight.draft:
            ours = essence(text)
            shown = shown or all(essence(row) in ours for row in sight.draft.split("\n"))
        return shown and menu[:1] == ((self._action,) if self._action else ())

    def bound_key(self, action: Action) -> bytes | None:
        key = self._keymap.submit() if action == "submit" else self._keymap.interrupt()
        return None if key == keymap.ESCAPE and action == "interrupt" else key

    def likely_cause(self, action: Action) -> str | None:
        view = self._view or View(Kind.UNKNOWN)
        if view.kind in HOLDS:
            return HOLDS[view.kind]
        if action == "interrupt" and view.menu:
            return "its completion menu is open"
        rebound = self._keymap.rebound(*KEYBINDS[action])
        if rebound is None or getattr(self.seat.options.keys, action):
            return None
        problem = f"{self._keymap.describe(rebound)} may be newer than its start, or share its key"
        return f"{problem}; the option agents.{self.name}.keys.{action} names another"

    def _select(self) -> bytes:
        return self._keymap.key("prompt.autocomplete.select", "prompt.autocomplete.complete")

    def submit(self) -> None:
        padded = self._padded and self._view and pasting.COLLAPSED.fullmatch(self._view.draft)
        self._padded = False
        key = self._select() if self._action else self.key("submit")
        self._sent = (self._view, time.monotonic()) if self._view and not self._action else None
        erase = self._keymap.keys("input_backspace")[:1] if padded else []
        self.seat.terminal.press(b"".join([*erase, key]))

    def interrupt(self, look: Look) -> None:
        def caught_up(screen: Screen) -> bool:  # a turn is on record before the screen shows it
            view = display.read(screen)
            return view.busy or view.kind is not Kind.BOX or not self._behind

        look(caught_up)
        stopping.stop(self.seat.terminal, look, self._keymap, self.key("interrupt"))

    def answer(self, request: Request, reply: Reply, look: Look) -> None:
        session = self._binding.session
        alone = session is not None and not requests.has_twin(request, session.calls())
        hand = answers.Hand(self.seat.terminal, look, self._configured(), self._request, request)
        hand.answer(reply, alone)

    def release(self) -> None:
        self._database.close()
