"""OpenCode: state from its screen, history from its database.

A launch adds nothing, so every copy works alike.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from lazy_llm.agents.opencode import (
    answers,
    arguments,
    commands,
    display,
    keymap,
    legacy,
    likeness,
    modes,
    pasting,
    requests,
    settings,
    stopping,
    streaming,
    vitals,
)
from lazy_llm.agents.opencode.binding import Binding
from lazy_llm.agents.opencode.database import Database
from lazy_llm.agents.opencode.display import Kind, View
from lazy_llm.agents.opencode.session import Session
from lazy_llm.api import (
    Action,
    Adapter,
    Command,
    Console,
    Context,
    Conversation,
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
    drawn,
    span,
)

if TYPE_CHECKING:
    from lazy_llm.api import Prompt

START_SECONDS = 30.0  # how long it may take to draw its first screen
# How long the screen may lag behind a turn that is on record; some failures never end one.
RECORD_SECONDS = 5.0
KEYBINDS = {
    "submit": ("input_submit", "prompt_submit", "input_newline"),
    "interrupt": ("session_interrupt",),
}
BEGIN_SECONDS = 15.0  # how long a turn may take to show, where there is no record of it
ASKING = (Kind.PERMISSION, Kind.REASON, Kind.QUESTION)
HOLDS = {
    Kind.SHELL: Why.MODE(),
    Kind.PERMISSION: Why.PERMISSION(),
    Kind.REASON: Why.QUESTION("it asks why permission is denied"),
    Kind.QUESTION: Why.QUESTION(),
    Kind.SUBAGENT: Why.SUBAGENT("it shows a subagent's session; go back to the parent"),
    Kind.COVERED: Why.VIEW("its sidebar covers the input box; hide it or widen the window"),
    Kind.DIFFS: Why.VIEW("it shows its diff viewer"),
    Kind.OVERLAY: Why.DIALOG(),
}


class OpenCode(Adapter):
    new_command = "/new"
    folded = pasting.COLLAPSED
    stall_seconds = 120.0  # drawing a list of 3,000 items keeps it from its input for 20 s

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._database = Database(seat.env)
        argv = seat.process.argv()
        self._binding = Binding(self._database, arguments.server(argv), arguments.session(argv))
        self._lock = threading.Lock()
        self._blind = True  # until its first screen is read
        self._settings: settings.Settings | None = None
        self._version: str | None = None
        self._measured = False  # whether it has shown how full a context is

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        return Launch(arguments.resuming(command))

    @classmethod
    def resume_arguments(cls, conversation: Conversation) -> Sequence[str]:
        if not isinstance(conversation, Session):
            raise LlmError("that conversation is from an older OpenCode, and not in its database")
        return arguments.SESSION, conversation.id

    def resume_command(self, conversation: Conversation) -> str | None:
        return None  # /sessions is a menu, and finds them only by title

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return commands.find(project, env)

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        return f"@{path}" + span(lines, "#{}")

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        database = Database(env)
        query = (
            "SELECT id FROM session WHERE directory IN (?, ?) AND parent_id IS NULL "
            "ORDER BY time_updated DESC"
        )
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
        # `opencode FOLDER` moves there once it has started.
        return self.seat.process.cwd() or self.seat.cwd

    def _follow(self, screen: Screen) -> View:
        view = display.read(screen)
        with self._lock:
            self._binding.update(view, screen.title, self._folder())
            self._blind = False
        return view

    def observe(self, screen: Screen, context: Context) -> Observation:
        view = self._follow(screen)
        if view.kind is Kind.UNKNOWN:
            wait = (
                0
                if self._settings
                else self.seat.process.started_at() + START_SECONDS - context.now
            )
            # It prints nothing, and only gives up raw mode.
            suspended = self.seat.terminal.reads_lines()
            unknown = Observation(None, Why.SUSPENDED() if suspended else None)
            return Observation(State.OPENING, again=wait) if wait > 0 else unknown
        self._settings, self._version = self._configured(), self._version or display.version(screen)
        if view.kind in HOLDS:
            seen = Observation(State.WAITING, HOLDS[view.kind], request=self._request(view))
            at_work = view.kind in ASKING or self._is_under_way()
        else:
            seen = Observation(State.BUSY if view.busy else State.READY, draft=view.draft)
            seen = seen if view.busy else self._doubted(seen, view, context)
            seen = replace(seen, background=seen.state is State.READY and self._is_helped())
            at_work = seen.state is State.BUSY or seen.background
        # Never while it is idle: every other OpenCode on the machine writes to the same log.
        return replace(seen, watch=[Path(f"{self._database.path}-wal")] if at_work else [])

    def _is_open(self, session: Session) -> bool:
        """Whether its turn goes on. One that an earlier run left open does not."""
        turn = session.newest()
        return bool(turn and not turn.done and (turn.time or 0) >= self.seat.process.started_at())

    def _is_under_way(self) -> bool:
        with suppress(NotUnderstood):
            return (session := self._binding.session) is not None and self._is_open(session)
        return False

    def _is_helped(self) -> bool:
        """Whether a subagent is at work."""
        session = self._binding.session
        with suppress(NotUnderstood):
            return any(map(self._is_open, session.children() if session else ()))
        return False

    def _doubted(self, seen: Observation, view: View, context: Context) -> Observation:
        try:
            turn = self.conversation().newest()
        except NotUnderstood:
            # The box empties before the turn begins, and on the home screen it is then replaced.
            if (
                view.draft
                or context.entered is None
                or (before := display.read(context.entered)).menu
            ):
                return seen
            ended = view.above != before.above and likeness.ends_in_footer(view)
            return seen if ended else context.doubt(seen, BEGIN_SECONDS)
        if turn and not turn.done and (turn.time or 0) > self.seat.process.started_at() - 1:
            return context.doubt(seen, RECORD_SECONDS, turn.time or 0)
        return seen

    def _request(self, view: View) -> Request | None:
        session = self._binding.session
        with suppress(NotUnderstood):
            if session and view.kind in (Kind.PERMISSION, Kind.QUESTION):
                return requests.find(view, session.calls(), settings.data_folder(self.seat.env))
        return None

    def conversation(self) -> Conversation:
        if self.seat.env.get("OPENCODE_DB") == ":memory:":
            raise Unrecorded("it keeps no transcript, as OPENCODE_DB is :memory:")
        if self._blind:
            with suppress(LlmError):
                self._follow(self.seat.terminal.screen())
        with self._lock:
            return self._binding.conversation()

    def version(self) -> str | None:
        return self._version

    @cached_property
    def _modes(self) -> dict[str, Mode]:
        return modes.find(self._folder(), self.seat.env, self._database)

    @cached_property
    def _gauge(self) -> vitals.Gauge:
        return vitals.Gauge(self._folder(), self.seat.env)

    def _mode(self, view: View) -> str | None:
        name = modes.shown(view, self._modes)
        if name and name not in self._modes:
            self._modes[name] = modes.unlisted(name)
        return name

    def vitals(self, seen: Observation) -> Vitals:
        view, usage = display.read(seen.screen), None
        if view.kind is not Kind.BOX:
            return Vitals()
        told = Vitals(self._mode(view), self._gauge.model(view))
        if view.home:
            return replace(told, tokens=0, context=0 if self._measured else None)
        with suppress(NotUnderstood):
            usage = session.usage() if (session := self._binding.session) else None
        context = self._gauge.percent(view, usage)
        self._measured = self._measured or context is not None
        return replace(told, tokens=usage.tokens if usage else None, context=context)

    def writing(self, seen: Observation) -> str:
        view = display.read(seen.screen)
        return streaming.retry(view) or streaming.text(view)

    def modes(self, seen: Observation) -> Sequence[Mode]:
        return list(self._modes.values())

    def route(self, mode: str, seen: Observation) -> Sequence[str] | None:
        """A turn keeps the agent that it began with, whichever the box names."""
        return None

    def set_mode(self, mode: str, seen: Observation, console: Console) -> None:
        if seen.state is State.WAITING:
            raise LlmError(f"its agent cannot be changed while {seen.hold}")
        key = self._keymap.key("agent_cycle", "agent_cycle_reverse")
        modes.cycle_to(mode, self.seat.terminal, console.until, key, self._mode)

    def takes_input(self, seen: Observation) -> bool:
        view = display.read(seen.screen)
        return view.kind is Kind.BOX and not view.home

    def steer(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        """It stores the prompt at once, and the model reads it after the reply under way."""
        return self.plan(prompt, seen, console)

    def attach(self, image: Image, console: Console) -> str:
        image.paste(str(image.copy()), r"\[Image\s+\d+\]")
        return image.words

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        text, plan = prompt.text, super().plan(prompt, seen, console)
        # A paste is taken in after an Enter that follows it at once, hence the delay.
        plan = replace(plan, delay=0.0, press=partial(self._unpadded, plan.key))
        if prompt.kind == "text":
            paste, caveat = (
                pasting.escape(text, self._folder()),
                pasting.caveat(text, self._folder()),
            )
            return replace(plan, before=pasting.lead(text).encode(), paste=paste, caveat=caveat)
        if action := self._action(text, display.read(seen.screen)):
            select = self._keymap.key("prompt.autocomplete.select", "prompt.autocomplete.complete")
            # With a space after it, it would go to the model.
            return replace(
                plan,
                paste=action,
                key=select,
                press=None,
                holds=partial(self.holds, menu=(action,)),
            )
        return plan

    def _action(self, text: str, view: View) -> str | None:
        """The command's name, if it is one that runs from the completion menu."""
        word, *rest = text.split(maxsplit=1)
        name = commands.ALIASES.get(word, word)
        if name not in commands.ACTIONS | commands.SESSION_ACTIONS:
            return None
        if rest:
            raise LlmError(f"OpenCode's {word} takes no arguments")
        if name in commands.SESSION_ACTIONS and view.home:
            raise LlmError(f"OpenCode has {word} only once a conversation has begun")
        if name == "/redo" and (session := self._binding.session) and not session.undone():
            raise LlmError("OpenCode has /redo only after an /undo")
        return name

    def _unpadded(self, submit: bytes, seen: Observation) -> bytes:
        """It puts a space after a folded paste."""
        erase = (
            self._keymap.keys("input_backspace")[:1]
            if pasting.COLLAPSED.fullmatch(seen.draft)
            else []
        )
        return b"".join([*erase, submit])

    def holds(self, seen: Observation, text: str, menu: tuple[str, ...] = ()) -> bool:
        """Enter takes the first completion, if any, so that must be the command itself."""
        view, ours = display.read(seen.screen), drawn(text)
        in_part = (
            view.cut
            and bool(seen.draft)
            and all(drawn(row) in ours for row in seen.draft.split("\n"))
        )
        return (in_part or super().holds(seen, text)) and view.menu[:1] == menu

    def bound_key(self, action: Action) -> bytes | None:
        key = self._keymap.submit() if action == "submit" else self._keymap.interrupt()
        return None if key == keymap.ESCAPE and action == "interrupt" else key

    def likely_cause(self, action: Action, seen: Observation) -> str | None:
        view = display.read(seen.screen)
        if view.kind in HOLDS:
            return HOLDS[view.kind]
        if action == "interrupt" and view.menu:
            return "its completion menu is open"
        rebound = self._keymap.rebound(*KEYBINDS[action])
        if rebound is None or getattr(self.seat.options.keys, action):
            return None
        problem = f"{self._keymap.describe(rebound)} may be newer than its start, or share its key"
        return f"{problem}; the option agents.opencode.keys.{action} names another"

    def interrupt(self, seen: Observation, console: Console) -> None:
        console.until_seen(lambda seen: seen.again is None)  # a turn is on record before it shows
        stopping.stop(self.seat.terminal, console.until, self._keymap, self.key("interrupt"))

    def answer(self, request: Request, reply: Reply, console: Console) -> str | None:
        calls = session.calls() if (session := self._binding.session) else []
        hand = answers.Hand(
            self.seat.terminal, console.until, self._configured(), self._request, request
        )
        return hand.answer(reply, calls)

    def release(self) -> None:
        self._database.close()
