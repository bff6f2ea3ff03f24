"""pi: state from its screen, history from the session file that our extension names."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from lazy_llm.agents.pi import dialogs, display, store
from lazy_llm.agents.pi.binding import Binding
from lazy_llm.agents.pi.manifest import PROCESS
from lazy_llm.agents.pi.transcript import Transcript
from lazy_llm.api import (
    Action,
    Command,
    Console,
    Context,
    Conversation,
    Focus,
    Image,
    Launch,
    Logged,
    Menu,
    NotUnderstood,
    Observation,
    Permission,
    Recorded,
    Reply,
    Request,
    Screen,
    Seat,
    SendPlan,
    State,
    Table,
    Unrecorded,
    Vitals,
    Why,
    arguments,
    built_in,
    commands,
    formats,
    keys,
    modified,
    shield,
)

if TYPE_CHECKING:
    from lazy_llm.api import Prompt

START_SECONDS = 15.0  # for how long a missing title is taken to mean that it is starting
CLOCK_SECONDS = 1.0  # how far off a process's start time can be
ACTIONS = {"submit": "tui.input.submit", "interrupt": "app.interrupt"}
DIALOG_KEYS = {"up": keys.UP, "down": keys.DOWN, "confirm": keys.ENTER, "cancel": keys.ESCAPE}
MOST_DIALOGS = 10
TABS = "pi turns each tab in a prompt into four spaces"


def _was_starting(entered: Observation, seen: Observation) -> bool:
    return "Startup is still in progress" in seen.screen.text


def _moved_on(before: Observation, seen: Observation) -> bool:
    return seen.state is not None and (seen.state, seen.request) != (before.state, before.request)


class Pi(Recorded):
    transcript = Transcript
    folded = re.compile(r"\[paste #\d+ [^\]]*\]")
    new_command: ClassVar[str] = "/new"
    package, process = "@earendil-works/pi-coding-agent", PROCESS
    resume_flags = "--session", "--session-id", "--fork"
    continue_flags = "-c", "--continue", "-r", "--resume", "--no-session"

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._started = seat.process.started_at() - CLOCK_SECONDS
        self._report_file = store.report_file(seat.process.pid, seat.env)
        self._reported: Table = {}
        self._binding = Binding(partial(self.logs, seat.cwd, seat.env), self._started)
        self._context = Context(0.0)

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        command = super().launch(command, shows_styles).argv
        return Launch([*command, "--extension", str(store.EXTENSION)])

    @classmethod
    def setup(cls, env: Mapping[str, str]) -> dict[Path, str]:
        path = store.user_dir(env) / "extensions" / store.EXTENSION.name
        return {path: store.EXTENSION.read_text(encoding="utf-8")}

    @classmethod
    def logs(cls, project: Path, env: Mapping[str, str]) -> Iterator[Path]:
        found = store.session_dir(project, env).glob("*.jsonl")
        return (path for path in found if store.began_in(path, project))

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return commands.merge(built_in(store.BUILT_IN), store.own_commands(project, env))

    @classmethod
    def resume_arguments(cls, conversation: Conversation) -> Sequence[str]:
        return ["--session", str(conversation.source)]

    def resume_command(self, conversation: Conversation) -> str | None:
        return f"/resume-file {conversation.source}" if self._report() else None

    def _report(self) -> Table:
        """Empty without our extension. An older file is of another process with this id."""
        if modified(self._report_file) >= self._started:
            # It removes the file just before it exits.
            self._reported = formats.table(self._report_file, json.loads) or self._reported
        return self._reported

    def locate(self) -> Path | None:
        if not (report := self._report()):
            return self._binding.current()
        if not report.get("file"):
            raise Unrecorded("it keeps no session, as it was started with --no-session")
        return self.seat.cwd / str(report["file"])

    def log(self) -> Logged | None:
        if isinstance(log := super().log(), Transcript) and (report := self._reported):
            log.moved = report.get("leaf"), report.get("last")
        return log

    def watched(self) -> Sequence[Path]:
        sessions = [] if self._reported else [store.session_dir(self.seat.cwd, self.seat.env)]
        return [self._report_file, *sessions]

    def release(self) -> None:
        if not self.seat.process.alive():
            with suppress(OSError):
                self._report_file.unlink()

    def observe(self, screen: Screen, context: Context) -> Observation:
        self._context, report = context, self._report()
        # With no shell behind it Ctrl-Z does not stop it, but it still waits to be continued.
        if (report or "π" in screen.title) and self.seat.terminal.reads_lines():
            return Observation(None, Why.SUSPENDED())
        if not report:
            state = display.read(screen, context.sent).state
            if state in (State.READY, State.BUSY) or display.dialog(screen):  # not in a menu
                self._binding.update(screen, state is not State.READY, context.sent)
        return super().observe(screen, context)

    def read(self, screen: Screen, log: Logged | None) -> Observation:
        seen, report = display.read(screen, self._context.sent), self._report()
        if seen.why is not Why.TRUST and (asked := display.dialog(screen)):
            calls = log.open_calls() if log and report.get("busy", True) else []
            request = dialogs.request(asked, calls, self.seat.cwd, report.get("dialogs"))
            why = Why.PERMISSION if isinstance(request, Permission) else Why.QUESTION
            return Observation(State.WAITING, why(), request=request)
        if report.get("asks"):  # an extension's own dialog may float over the box
            return Observation(State.WAITING, Why.DIALOG())
        if seen.state is not State.READY:
            return seen
        # It draws its box before it takes a prompt, and sets its title after.
        wait = self._started + START_SECONDS - self._context.now
        if wait > 0 and not report and "π" not in screen.title:
            return Observation(State.OPENING, again=wait)
        turn = log.newest() if log and not report and display.has_status(screen) else None
        busy = report.get("busy") or (turn and not turn.done and (turn.time or 0) > self._started)
        return replace(seen, state=State.BUSY) if busy else seen

    def vitals(self, seen: Observation) -> Vitals:
        told, gauge = super().vitals(seen), display.GAUGE.search(display.footer(seen.screen))
        if not gauge:
            return told
        return replace(told, model=told.model or gauge[2], context=round(float(gauge[1])))

    def writing(self, seen: Observation) -> str:
        with suppress(NotUnderstood):
            return display.writing(seen.screen, self.conversation().steps())
        return ""

    def version(self) -> str | None:
        """It hides its arguments, so failing a report it is the one that its PATH leads to."""
        path = self.seat.env.get("PATH")
        program = self._report().get("program") or shutil.which("pi", path=path)
        return arguments.npm_version([str(program)], self.package) if program else None

    def _bound(self, action: str) -> bytes | None:
        folder = self._report().get("config") or store.user_dir(self.seat.env, self.seat.cwd)
        return store.bound_key(self.seat.cwd / str(folder), action)

    def bound_key(self, action: Action) -> bytes | None:
        return self._bound(ACTIONS[action])

    def _dialog_key(self, name: str) -> bytes:
        return self._bound(f"tui.select.{name}") or DIALOG_KEYS[name]

    def attach(self, image: Image, console: Console) -> str:
        """Our extension adds it to the prompt. Without that, the model reads the path."""
        return f"(image: {image.copy()})"

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        # Enter waits for the text to show, as an extension may open a dialog at any time.
        plan = replace(super().plan(prompt, seen, console), delay=0.0, repeats=_was_starting)
        if prompt.kind != "text":
            return plan
        text, caveat = shield(prompt.text.strip())
        caveat = caveat or (TABS if "\t" in text else None)
        # After a backslash Enter would be a newline. It trims the space again.
        return replace(plan, paste=text + " ", caveat=caveat)

    def takes_input(self, seen: Observation) -> bool:
        return display.box(seen.screen) is not None

    def steer(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        """An interrupt puts what it has yet to take back in the box."""
        erase = self._bound("app.clear") or b"\x03"
        return replace(self.plan(prompt, seen, console), erase=erase)

    def interrupt(self, seen: Observation, console: Console) -> None:
        """At a dialog the key only closes that, and another may follow."""
        for _ in range(MOST_DIALOGS):
            if seen.state is State.WAITING:
                self.seat.terminal.press(self._dialog_key("cancel"))
                seen = console.until_seen(partial(_moved_on, seen))
        if seen.state is not State.READY:
            self.seat.terminal.press(self.key("interrupt"))

    def answer(self, request: Request, reply: Reply, console: Console) -> str | None:
        is_up = partial(self.shows, request)

        def focus(screen: Screen) -> Focus | None:
            return asked.focus if (asked := display.dialog(screen)) else None

        def menu(is_up: Callable[[Screen], bool]) -> Menu:
            down, up = map(self._dialog_key, ("down", "up"))
            return Menu(self.seat.terminal, console, is_up, focus, down, up)

        if asked := display.dialog(console.until(is_up)):
            dialogs.settle(asked, reply, is_up, menu, self._dialog_key)
        return None
