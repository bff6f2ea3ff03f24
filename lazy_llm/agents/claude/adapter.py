"""Claude Code: state from its session file and its screen, history from its transcript."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lazy_llm.agents.claude import commands, display, hooks, loading, prompts, store, streaming
from lazy_llm.agents.claude.inbox import DRAW_SECONDS, Inbox
from lazy_llm.agents.claude.keymap import CTRL_C, Keymap
from lazy_llm.agents.claude.recording import Recording
from lazy_llm.agents.claude.sessions import IDLE, Session, Sessions
from lazy_llm.agents.claude.settings import Settings
from lazy_llm.agents.claude.switching import Switch
from lazy_llm.agents.claude.usage import Usage
from lazy_llm.api import (
    Action,
    Adapter,
    Command,
    Console,
    Context,
    Conversation,
    Fixed,
    Image,
    Launch,
    LlmError,
    Mode,
    NotUnderstood,
    Observation,
    Reply,
    Request,
    Screen,
    Seat,
    SendPlan,
    State,
    Unrecorded,
    Vitals,
    Why,
    keys,
    span,
)

if TYPE_CHECKING:
    from lazy_llm.api import Prompt

WAITING_FOR = {"permission prompt": Why.PERMISSION, "input needed": Why.QUESTION}
OUT_OF_VIEW = {
    Why.SUBAGENT: "a subagent is in view, which the key would stop",
    Why.VIEW: "it shows something other than the conversation",
}
START_SECONDS = 10  # how long it may take to write its session file
# The reply is written after the status turns idle; after an early Esc it never is.
RECORD_SECONDS = 1.0
EXIT_SECONDS = 1.0  # a second Ctrl-C in the box within this time makes it exit


class Claude(Adapter):
    folded = re.compile(r"(\[(Pasted text|Image) #\d+[^\]]*\]\s*)+")
    new_command = "/clear"

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        argv = seat.process.argv()
        self._settings = Settings(argv, seat.cwd, seat.env)
        self._screen_reader = self._settings.screen_reader()  # it holds from its start
        self._recording = Recording(seat, self._settings)
        self._keymap = Keymap(self._settings.folder)
        self._inbox = Inbox(seat, self._keymap)
        self._sessions = Sessions(seat, attaches="attach" in argv[1:3])
        self._switch = Switch(seat.terminal, self._settings, self._keymap, self._screen_reader)
        self._usage = Usage()
        self._session: Session | None = None
        self._cleared_at = -EXIT_SECONDS

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        # Without styles, a dim suggestion in the box would look like the user's draft and hold the
        # queue.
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
        target = path + span(lines, "#L{}")
        return f'@"{target}"' if " " in path else f"@{target}"

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        return store.transcripts(project, env)

    @classmethod
    def resume_arguments(cls, conversation: Conversation) -> Sequence[str]:
        return "--resume", store.session_id(conversation)

    def resume_command(self, conversation: Conversation) -> str | None:
        """Unlike the flag, the command finds only those that began in its own folder."""
        name, session = store.session_id(conversation), self._session
        own = store.project_dir(self.seat.env, (session and session.cwd) or self.seat.cwd)
        return f"/resume {name}" if (own / f"{name}.jsonl").exists() else None

    def _shown(self) -> Session | None:
        self._session = self._sessions.shown()
        return self._session

    def _read(self, screen: Screen) -> Observation:
        seen = display.read(screen)
        boxed = seen.state in (State.READY, State.BUSY) or seen.why is Why.SUBAGENT
        return display.read_plain(screen) if self._screen_reader and not boxed else seen

    def observe(self, screen: Screen, context: Context) -> Observation:
        try:
            seen = self._judge(screen, context)
        except NotUnderstood as error:
            seen = Observation(None, Why.UNRECOGNISED(str(error)))
        return replace(
            seen, watch=[self._sessions.watched, self._inbox.folder, *self._recording.files()]
        )

    def _judge(self, screen: Screen, context: Context) -> Observation:
        seen, session = self._read(screen), self._shown()
        if session:
            self._recording.follow(session)
        if session and session.status == "waiting" and seen.hold is not display.IN_AGENTS_VIEW:
            return self._dialog(screen, session)
        if session and session.status in IDLE:
            self._inbox.discard(session.pid, before=session.status_updated_at / 1000)
        if seen.state not in (State.READY, State.BUSY):
            return seen
        if session is None:
            wait = self.seat.process.started_at() + START_SECONDS - context.now
            # The screen must do.
            return Observation(State.OPENING, again=wait) if wait > 0 else seen
        if (left := self._work_left(screen, seen, session)) != 0:
            return replace(seen, state=State.BUSY, again=left)
        idle = replace(seen, state=State.READY, background=session.status == "busy")
        doubted = context.doubt(idle, RECORD_SECONDS, session.status_updated_at / 1000)
        return doubted if doubted.again and self._files_lag(idle, session, context) else idle

    def _dialog(self, screen: Screen, session: Session) -> Observation:
        kind = WAITING_FOR.get(str(session.waiting_for))
        if kind is None:
            return Observation(State.WAITING, Why.DIALOG())
        since = session.status_updated_at / 1000
        left = since + DRAW_SECONDS - time.time()
        request = self._inbox.request(session.pid, screen, since)
        if request is None and (cause := loading.obstacle(self._settings, self.seat.env)):
            return Observation(
                State.WAITING,
                kind(f"{kind()} in {self.seat.terminal.ways_in}, and not here as {cause}"),
            )
        again = left if request is None and left > 0 else None
        return Observation(State.WAITING, kind(), request=request, again=again)

    def _work_left(self, screen: Screen, seen: Observation, session: Session) -> float | None:
        """Zero once the main turn is over.

        A status outranks the screen, where a user's words can show.
        """
        if session.status != "busy":
            return 0 if session.status in IDLE or seen.state is State.READY else None
        try:
            return self._recording.of(session).activity.left(session, display.pace(screen))
        except NotUnderstood:
            return None

    def _files_lag(self, seen: Observation, session: Session, context: Context) -> bool:
        try:
            turn = self.conversation().newest()
        except Unrecorded:
            unread = (session.prompted_at or 0) / 1000 < context.sent_at
            may_return = context.interrupted_at > context.sent_at  # the prompt, to the box
            return not seen.draft and (unread or may_return)
        except NotUnderstood:
            return False
        return turn is not None and not turn.done

    def conversation(self) -> Conversation:
        self._recording.check()
        if session := self._shown():
            return self._recording.of(session).transcript
        late = time.time() - self.seat.process.started_at() > START_SECONDS
        if late and self._read(self.seat.terminal.screen()).state in (State.READY, State.BUSY):
            raise NotUnderstood(f"{self._sessions.own_file} does not name its conversation")
        return Fixed()

    def version(self) -> str | None:
        return self._session.version if self._session else None

    def vitals(self, seen: Observation) -> Vitals:
        transcript, banner = self._recording.latest(), display.banner_model(seen.screen)
        known = self._usage.of(transcript.log, banner) if transcript else Vitals(model=banner)
        return replace(known, mode=self._switch.current(seen))

    def writing(self, seen: Observation) -> str:
        read = streaming.plain_text if self._screen_reader else streaming.text
        return read(seen.screen) if seen.state is State.BUSY else ""

    def modes(self, seen: Observation) -> Sequence[Mode]:
        return self._switch.offered()

    def route(self, mode: str, seen: Observation) -> Sequence[str] | None:
        return self._switch.route(mode, seen)

    def set_mode(self, mode: str, seen: Observation, console: Console) -> None:
        self._switch.set(mode, seen, console, partial(self.key, "submit"))

    def takes_input(self, seen: Observation) -> bool:
        return self._read(seen.screen).state in (State.READY, State.BUSY)

    def steer(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        """It joins once the running tool call is over, and else begins the next turn."""
        return self.plan(prompt, seen, console)

    def attach(self, image: Image, console: Console) -> str:
        image.paste(str(image.copy()), r"\[Image\s+#\d+\]")
        return image.words

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        text, refusal = prompt.text, partial(self._refusal, time.time())
        plan = replace(
            super().plan(prompt, seen, console),
            repeats=lambda *_: True,
            refusal=refusal,
            erase=CTRL_C,
        )
        if prompts.IMAGE_END.search(text):  # it would miss a key while it looks for the file
            plan = replace(plan, delay=0.0)
        if prompt.kind != "text":
            return plan
        words = "" if prompts.only_images(text) else text
        return replace(plan, paste=prompts.escape(text), caveat=prompts.caveat(text), words=words)

    def _refusal(self, since: float, seen: Observation) -> str | None:
        """A prompt that it has taken, and that is back in the box, was blocked by a hook."""
        returned = self._session and seen.draft and (self._session.prompted_at or 0) / 1000 >= since
        return self._recording.refusal(since) or ("its screen says why" if returned else None)

    def bound_key(self, action: Action) -> bytes:
        if action == "submit":
            return self._keymap.submit()
        screen = self.seat.terminal.screen()
        return self._keymap.interrupt(display.shows_vim_mode(screen) or self._settings.vim_mode())

    def likely_cause(self, action: Action, seen: Observation) -> str | None:
        if action == "interrupt" and self.key(action) == keys.ESCAPE and self._settings.vim_mode():
            return "in its Vim mode, Esc may only leave Insert mode"
        return None

    def interrupt(self, seen: Observation, console: Console) -> None:
        """Before any output it puts the prompt back in its box, which would hold the queue."""
        key = self.key("interrupt", self._keymap.decline if seen.state is State.WAITING else None)
        if key == CTRL_C:
            self._space_out()
            seen = console.look()
        if seen.why in OUT_OF_VIEW:
            raise LlmError(f"it was not interrupted, as {OUT_OF_VIEW[seen.why]}")
        ending = key == CTRL_C and seen.again and seen.state is not State.WAITING
        if seen.state is State.READY or ending:
            return  # the turn is over, and the key would now go to the box
        pressed_at = time.time()
        self.seat.terminal.press(key)
        if not seen.draft and (prompt := self._unanswered(console.context.sent)):
            after = console.until_seen(
                lambda now: (
                    now.state in (State.READY, State.WAITING) or self._has_moved_on(pressed_at)
                )
            )
            if self.holds(after, prompt) or self.holds(after, prompts.escape(prompt)):
                self._space_out()
                self.seat.terminal.press(CTRL_C)  # its own history keeps the prompt
                self._cleared_at = time.monotonic()

    def _has_moved_on(self, since: float) -> bool:
        """With a steered prompt in line, an interrupt takes it straight to the next turn."""
        with suppress(NotUnderstood):
            turn = self.conversation().newest()
            return turn is not None and (turn.time or 0) > since
        return False

    def _space_out(self) -> None:
        time.sleep(max(0.0, self._cleared_at + EXIT_SECONDS - time.monotonic()))

    def _unanswered(self, sent: str) -> str:
        """The prompt of a turn that has no text yet. Under a slow hook, ours is not on record."""
        try:
            turn = self.conversation().newest()
        except NotUnderstood:
            return sent
        return sent if turn is None or turn.done else "" if turn.response else turn.prompt

    def answer(self, request: Request, reply: Reply, console: Console) -> None:
        self._inbox.answer(request, reply, console.until)
