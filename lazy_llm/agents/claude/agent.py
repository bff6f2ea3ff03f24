"""Claude Code: state from its session file and its screen, history from its transcript."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents.base import Action, Agent, Look, Seat, Sight, arguments
from lazy_llm.agents.claude import commands, display, hooks, loading, prompts, store
from lazy_llm.agents.claude.inbox import Inbox
from lazy_llm.agents.claude.keymap import CTRL_C, Keymap
from lazy_llm.agents.claude.recording import Recording
from lazy_llm.agents.claude.sessions import IDLE, Session, Sessions
from lazy_llm.agents.claude.settings import Settings
from lazy_llm.agents.commands import Command
from lazy_llm.config import AgentOptions
from lazy_llm.conversation.turns import Conversation, Fixed, NotUnderstood, Unrecorded
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Reply, Request
from lazy_llm.terminals import keys
from lazy_llm.terminals.base import Launch, Screen

HEADLESS_FLAGS = {"-p", "--print", "-v", "--version", "-h", "--help", "--output-format", "--input-format"}
HEADLESS_FLAGS |= {"--bg-pty-host", "--bg-spare"}
SUBCOMMANDS = {"agents", "auth", "config", "daemon", "doctor", "install", "mcp", "plugin", "setup-token", "update"}
WAITING_FOR = {"permission prompt": "it asks for permission", "input needed": "it asks a question"}
OUT_OF_VIEW = {
    display.IN_SUBAGENT: "a subagent is in view, which the key would stop",
    display.IN_AGENTS_VIEW: "its agents view is open",
}
START_SECONDS = 10  # how long it may take to write its session file
RECORD_SECONDS = 1.0  # the reply is written after the status turns idle; after an early Esc it never is
EXIT_SECONDS = 1.0  # a second Ctrl-C in the box within this time makes it exit


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    tested = "2.1.358"
    repeats_enter = True
    collapsed_paste = re.compile(r"(\[(Pasted text|Image) #\d+[^\]]*\]\s*)+")

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        argv = seat.process.argv()
        self._settings = Settings(argv, seat.cwd, seat.env)
        self._screen_reader = self._settings.screen_reader()  # it holds from its start
        self._recording = Recording(seat, self._settings)
        self._keymap = Keymap(self._settings.folder)
        self._inbox = Inbox(seat, self._keymap)
        self._sessions = Sessions(seat, attaches="attach" in argv[1:3])
        self._session: Session | None = None
        self._sent, self._sent_at = "", 0.0
        self._interrupted_at = 0.0
        self._cleared_at = -EXIT_SECONDS

    @classmethod
    def recognises(cls, argv: Sequence[str], options: AgentOptions) -> bool:
        words = arguments(argv, "claude")
        if words is None and any(re.search(r"claude-code/cli\.js$|claude/versions/[\d.]+$", w) for w in argv[:2]):
            words = list(argv[1:])
        if words is None:
            return False
        return not (HEADLESS_FLAGS & {word.partition("=")[0] for word in words} or SUBCOMMANDS & set(words[:1]))

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        # Without styles, a dim suggestion in the box would look like the user's draft and hold the queue.
        env = {} if shows_styles else {"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"}
        return loading.launch(command, env)

    @classmethod
    def setup(cls, env: Mapping[str, str]) -> dict[Path, str]:
        path = store.config_dir(env) / "settings.json"
        return {path: hooks.settings_with_hook(path)}

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return commands.find(project, store.config_dir(env))

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        target = path + (f"#L{lines[0]}" + (f"-{lines[1]}" if lines[1] != lines[0] else "") if lines else "")
        return f'@"{target}"' if " " in path else f"@{target}"

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        return store.transcripts(project, env)

    def _shown(self) -> Session | None:
        self._session = self._sessions.shown()
        return self._session

    def _read(self, screen: Screen) -> Sight:
        sight = display.read(screen)
        boxed = sight.state in (State.READY, State.BUSY) or sight.why == display.IN_SUBAGENT
        return display.read_plain(screen) if self._screen_reader and not boxed else sight

    def observe(self, screen: Screen) -> Sight:
        sight = self._read(screen)
        try:
            session = self._shown()
        except NotUnderstood as error:
            return Sight(None, str(error))
        if session and session.status == "waiting" and sight.why != display.IN_AGENTS_VIEW:
            return self._dialog(screen, session)
        if session and session.status in IDLE:
            self._inbox.discard(session.pid, before=session.status_updated_at / 1000)
        if sight.state not in (State.READY, State.BUSY):
            return sight
        if session is None:
            wait = self.seat.process.started_at() + START_SECONDS - time.time()
            return Sight(State.OPENING, again=wait) if wait > 0 else sight  # the screen must do
        left = self._work_left(screen, sight, session)
        if left == 0:
            left = self._record_left(sight, session)
        return replace(sight, state=State.READY if left == 0 else State.BUSY, again=left or None)

    def _dialog(self, screen: Screen, session: Session) -> Sight:
        why = WAITING_FOR.get(str(session.waiting_for))
        if why is None:
            return Sight(State.WAITING, "it shows a dialog")
        request = self._inbox.request(session.pid, screen, session.status_updated_at / 1000)
        if request is None and (cause := loading.obstacle(self._settings, self.seat.env)):
            why += f" in {self.seat.terminal.label}, and not here as {cause}"
        return Sight(State.WAITING, why, request=request)

    def _work_left(self, screen: Screen, sight: Sight, session: Session) -> float | None:
        """Zero once the main turn is over. A status outranks the screen, where a user's words can show."""
        if session.status != "busy":
            return 0 if session.status in IDLE or sight.state is State.READY else None
        try:
            return self._recording.of(session).activity.left(session, display.pace(screen))
        except NotUnderstood:
            return None

    def _record_left(self, sight: Sight, session: Session) -> float:
        """How much longer to wait for its files to catch up with the screen."""
        left = max(self._sent_at, session.status_updated_at / 1000) + RECORD_SECONDS - time.time()
        if left <= 0:
            return 0
        try:
            turn = self.conversation().newest()
            behind = turn is not None and not turn.done
        except Unrecorded:
            unread = (session.prompted_at or 0) / 1000 < self._sent_at
            may_return = self._interrupted_at > self._sent_at  # the prompt, to the box
            behind = not sight.draft and (unread or may_return)
        except NotUnderstood:
            behind = False
        return left if behind else 0

    def conversation(self) -> Conversation:
        self._recording.check()
        if session := self._shown():
            return self._recording.of(session).transcript
        late = time.time() - self.seat.process.started_at() > START_SECONDS
        if late and self._read(self.seat.terminal.screen()).state in (State.READY, State.BUSY):
            raise NotUnderstood(f"{self._sessions.own_file} does not name its conversation")
        return Fixed()

    def watched(self) -> list[Path]:
        return [self._sessions.watched, self._inbox.folder, *self._recording.files()]

    def version(self) -> str | None:
        return self._session.version if self._session else None

    def escape(self, text: str) -> str:
        return prompts.escape(text)

    def caveat(self, text: str) -> str | None:
        return prompts.caveat(text)

    def submit_delay(self, text: str) -> float | None:
        """It looks for an image's file before it takes the paste, and would miss a key meanwhile."""
        return 0.0 if prompts.IMAGE_END.search(text) else None

    def expect(self, text: str) -> Callable[[], bool]:
        self._sent, self._sent_at = text, time.time()
        return super().expect("" if prompts.only_images(text) else text)

    def submit(self) -> None:
        self._sent_at = time.time()
        super().submit()

    def bound_key(self, action: Action) -> bytes:
        if action == "submit":
            return self._keymap.submit()
        screen = self.seat.terminal.screen()
        if self.observe(screen).state is State.WAITING:
            return self._keymap.decline()
        return self._keymap.interrupt(display.shows_vim_mode(screen) or self._settings.vim_mode())

    def likely_cause(self, action: Action) -> str | None:
        if action == "interrupt" and self.key(action) == keys.ESCAPE and self._settings.vim_mode():
            return "in its Vim mode, Esc may only leave Insert mode"
        return None

    def interrupt(self, look: Look) -> None:
        """Before any output it puts the prompt back in its box, which would hold the queue."""
        key = self.key("interrupt")
        if key == CTRL_C:
            self._space_out()
        screen = self.seat.terminal.screen()
        before = self.observe(screen)
        if before.why in OUT_OF_VIEW:
            raise LlmError(f"it was not interrupted, as {OUT_OF_VIEW[before.why]}")
        if before.state is State.READY or (key == CTRL_C and before.again):
            return  # the turn is over, and the key would now go to the box
        self._interrupted_at = time.time()
        self.seat.terminal.press(key)
        if not before.draft and (prompt := self._unanswered()):
            after = self._read(look(lambda now: self.observe(now).state in (State.READY, State.WAITING)))
            if self.holds(after, prompt):
                self._space_out()
                self.seat.terminal.press(CTRL_C)  # its own history keeps the prompt
                self._cleared_at = time.monotonic()

    def _space_out(self) -> None:
        time.sleep(max(0.0, self._cleared_at + EXIT_SECONDS - time.monotonic()))

    def _unanswered(self) -> str:
        """The prompt of a turn that has no text yet."""
        try:
            turn = self.conversation().newest()
        except NotUnderstood:
            return self._sent
        return self._sent if turn is None else "" if turn.response else turn.prompt

    def awaits_resume(self, screen: Screen) -> bool:
        return display.SUSPENDED.search(" ".join(screen.text[-300:].split())) is not None

    def answer(self, request: Request, reply: Reply, look: Look) -> None:
        self._inbox.answer(request, reply, look)
