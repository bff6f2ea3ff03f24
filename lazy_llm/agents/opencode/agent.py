"""OpenCode: state from its screen, history from its database. A launch adds nothing, so every copy works alike."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.base import Agent, Look, Seat, Sight, arguments
from lazy_llm.agents.commands import Command
from lazy_llm.agents.opencode import answers, commands, display, pasting, requests
from lazy_llm.agents.opencode.binding import Binding
from lazy_llm.agents.opencode.database import Database
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.session import Session
from lazy_llm.config import AgentOptions
from lazy_llm.conversation.turns import Conversation, NotUnderstood
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Reply, Request
from lazy_llm.terminals import keys
from lazy_llm.terminals.base import Screen

SUBCOMMANDS = {
    *("acp", "agent", "auth", "completion", "console", "db", "debug", "export", "generate", "github", "import", "mcp"),
    *("models", "plug", "plugin", "pr", "providers", "run", "serve", "session", "stats", "uninstall", "upgrade", "web"),
}
HEADLESS_FLAGS = {"-h", "--help", "-v", "--version"}
VALUE_FLAGS = {"-m", "--model", "-s", "--session", "--prompt", "--agent", "--log-level", "--port", "--hostname"}
START_SECONDS = 30.0  # how long it may take to draw its first screen
RECORD_SECONDS = 5.0  # how long the screen may lag behind a turn that is on record; some failures never end one
HOLDS = {
    Kind.SHELL: "its input box is in shell mode",
    Kind.PERMISSION: "it asks for permission",
    Kind.REASON: "it asks why permission is denied",
    Kind.QUESTION: "it asks a question",
    Kind.OVERLAY: "it shows a dialog",
}


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    tested = "1.19.5"
    interrupt_key = answers.ESCAPE * 2
    collapsed_paste = pasting.COLLAPSED
    stall_seconds = 120.0  # drawing a list of 3,000 items keeps it from its input for 20 s

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._database = Database(seat.env)
        self._binding = Binding(self._database)
        self._lock = threading.Lock()
        self._view: View | None = None  # the last one seen
        self._started = False
        self._version: str | None = None
        self._behind = False  # whether the database has yet to show what the screen does
        self._open_turn = ("", 0.0)  # one that is unfinished under an idle screen, and since when
        self._action: str | None = None  # the command being sent, if it runs from the completion menu
        self._padded = False  # whether a collapsed paste would still have the space that OpenCode puts after it

    @classmethod
    def recognises(cls, argv: Sequence[str], options: AgentOptions) -> bool:
        words = arguments(argv, "opencode", ".opencode", ".opencode-wrapped")
        if words is None or HEADLESS_FLAGS & set(words):
            return False
        free = (w for before, w in zip(["", *words], words, strict=False) if w[0] != "-" and before not in VALUE_FLAGS)
        return next(free, None) not in SUBCOMMANDS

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
        return (Session(database, name) for (name,) in database.rows(query, str(project), str(project.resolve())))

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
        self._started, self._version = True, self._version or display.version(screen)
        if view.kind in HOLDS:
            request = self._request(view)
            self._behind = request is None and view.kind in (Kind.PERMISSION, Kind.QUESTION)
            return Sight(State.WAITING, HOLDS[view.kind], request=request)
        if view.busy:
            self._open_turn = ("", 0.0)
        wait = 0 if view.busy else self._lag()
        self._behind = wait > 0
        return Sight(State.BUSY if view.busy or wait > 0 else State.READY, draft=view.draft, again=max(wait, 0) or None)

    def awaits_resume(self, screen: Screen) -> bool:
        return self.seat.terminal.reads_lines()  # it prints nothing, and only gives up raw mode

    def _lag(self) -> float:
        """How much longer an idle screen is doubted, because the newest turn has not ended."""
        with suppress(NotUnderstood):
            turn = self._binding.conversation().newest()
            if turn and not turn.done and (turn.time or 0) > self.seat.process.started_at() - 1:
                if self._open_turn[0] != turn.id:
                    self._open_turn = turn.id, time.monotonic()
                return self._open_turn[1] + RECORD_SECONDS - time.monotonic()
        return 0

    def _request(self, view: View) -> Request | None:
        session = self._binding.session
        with suppress(NotUnderstood):
            if session and view.kind in (Kind.PERMISSION, Kind.QUESTION):
                return requests.find(view, session.calls())
        return None

    def conversation(self) -> Conversation:
        if self._view is None:
            with suppress(LlmError):
                self._follow(self.seat.terminal.screen())
        with self._lock:
            return self._binding.conversation()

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
        return name  # with a space after it, it would go to the model

    def caveat(self, text: str) -> str | None:
        return pasting.caveat(text, self._folder())

    def submit_delay(self, text: str) -> float | None:
        return 0.0  # a paste is taken in after an Enter that follows it at once

    def holds(self, sight: Sight, text: str) -> bool:
        """Enter takes the first completion while there is one, so that must be the command itself."""
        menu = self._view.menu if self._view else ()
        return super().holds(sight, text) and menu[:1] == ((self._action,) if self._action else ())

    def submit(self) -> None:
        padded = self._padded and self._view and pasting.COLLAPSED.fullmatch(self._view.draft)
        self._padded = False
        self.seat.terminal.press(keys.BACKSPACE * bool(padded) + self.submit_key)

    def answer(self, request: Request, reply: Reply, look: Look) -> None:
        answers.Hand(self.seat.terminal, look, self._request, request).answer(reply)

    def release(self) -> None:
        self._database.close()
