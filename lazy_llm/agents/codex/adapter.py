"""Codex CLI: state from its screen, title and rollout; history and requests from its rollout."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from lazy_llm.agents.codex import (
    answers,
    archive,
    asynchronous,
    blocking,
    commands,
    display,
    interrupting,
    invocation,
    modes,
    options,
    permission,
    setup,
    title,
    writing,
)
from lazy_llm.agents.codex.binding import Binding
from lazy_llm.agents.codex.folder import Folder, codex_home
from lazy_llm.agents.codex.keymap import Keymap
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.agents.codex.settings import Settings
from lazy_llm.agents.codex.switch import Switch
from lazy_llm.agents.codex.vitals import Gauge
from lazy_llm.api import (
    Action,
    Adapter,
    Answers,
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
    Permission,
    Questions,
    Reply,
    Request,
    Screen,
    Seat,
    SendPlan,
    State,
    Unrecorded,
    Verdict,
    Vitals,
    Why,
    clean,
    modified,
)

if TYPE_CHECKING:
    from lazy_llm.api import Prompt

# How far the screen and the rollout may disagree; a killed turn never gets its end.
RECORD_SECONDS = 5.0
ACTIONS: dict[Action, str] = {"submit": "composer.submit", "interrupt": "chat.interrupt_turn"}
CLEAR_DRAFT = b"\x03"  # after an interrupt by this key, a prompt that had yet to join is a draft
IMAGE = re.compile(r"[^\n]{1,4096}\.(png|jpe?g|gif|webp|bmp|tiff?)['\"]?", re.IGNORECASE)


class Codex(Adapter):
    folded = re.compile(r"(\[Pasted Content \d+ chars\]( #\d+)?\s*)+")
    new_command = "/clear"  # /new asks where it should run

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._started_at = seat.process.started_at()
        self._folder = Folder(seat.cwd / codex_home(seat.env))
        self._binding = Binding(self._folder, self._started_at)
        self._rollout: Rollout | None = None
        self._version: str | None = None
        self._argv = seat.process.argv()
        self._read: tuple[Settings, list[float]] | None = None  # and when each file was changed
        self._first_keys: dict[Action, bytes] = {}
        for action in ACTIONS:
            with suppress(LlmError):
                self._first_keys[action] = self.bound_key(action)
        self._settled: set[str] = set()  # async questions that were answered or declined here
        self._envelopes: dict[str, tuple[str, str]] = {}  # by its words: a request's id, our answer
        self._gauge = Gauge()

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        return Launch([*command, *setup.arguments(command, codex_home(os.environ))])

    @classmethod
    def setup(cls, env: Mapping[str, str]) -> dict[Path, str]:
        return setup.files(codex_home(env))

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return commands.find(project, env)

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        """Its own @ completion leaves a bare path, in quotes if it has a space."""
        return super().reference(f'"{path}"' if " " in path else path, lines)

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        return archive.conversations(Folder(codex_home(env)), project)

    @classmethod
    def resume_arguments(cls, conversation: Conversation) -> Sequence[str]:
        if archive.is_archived(conversation):
            raise LlmError(f"it is archived; run `codex unarchive {conversation.id}` first")
        return "resume", conversation.id

    def resume_command(self, conversation: Conversation) -> str | None:
        return "/" + " ".join(self.resume_arguments(conversation))

    def observe(self, screen: Screen, context: Context) -> Observation:
        seen = self._judge(screen, context)
        # Not the folder where a first prompt will go: every other Codex writes there.
        lagging = seen.why is Why.PERMISSION and not seen.request
        watched = self._team(self._rollout) if lagging else filter(None, [self._rollout])
        helping = self._helping() if seen.state is State.READY else []
        watch = [one.source for one in (*watched, *helping)]
        return replace(seen, watch=watch, background=bool(helping))

    def _helping(self) -> list[Rollout]:
        """The subagents that are at work."""
        with suppress(NotUnderstood):
            tasks = [(one, one.underway()) for one in self._team(self._rollout)[1:]]
            return [one for one, task in tasks if task and (task.time or 0) >= self._started_at]
        return []

    def _team(self, rollout: Rollout | None) -> list[Rollout]:
        return [rollout, *self._binding.subagents(rollout)] if rollout else []

    def _judge(self, screen: Screen, context: Context) -> Observation:
        seen = display.read(screen)
        self._version = self._version or display.version(screen)
        at_box = seen.state in (State.READY, State.BUSY)
        if seen.why is Why.SUBAGENT or (at_box and self._binding.shows_subagent(screen)):
            if title.thread(screen.title):
                self._binding.see(screen)
            return Observation(State.WAITING, display.SUBAGENT)
        if at_box or seen.why in (Why.PERMISSION, Why.QUESTION):
            self._binding.see(screen)
        stirs = seen.state is State.READY and display.may_be_working(screen)
        try:
            rollout = self._rollout = self._binding.rollout()
            seen = replace(seen, request=self._request(screen, seen, rollout))
            underway = rollout.underway() if rollout and seen.state is State.READY else None
        except NotUnderstood:
            return replace(seen, state=State.BUSY) if stirs else seen  # `conversation` says why
        if underway is None or (underway.time or 0) < self._started_at - 1:
            return seen
        return (
            replace(seen, state=State.BUSY)
            if stirs
            else context.doubt(seen, RECORD_SECONDS, underway.time or 0)
        )

    def _request(
        self, screen: Screen, seen: Observation, rollout: Rollout | None
    ) -> Request | None:
        if seen.why is Why.PERMISSION:
            return permission.request(screen, self._team(rollout))
        if seen.why is Why.QUESTION:
            return blocking.request(screen, rollout)
        if rollout and seen.state in (State.READY, State.BUSY):
            return asynchronous.request(rollout, self._started_at - 1, self._settled)
        return None

    def conversation(self) -> Conversation:
        if self._binding.blind:
            with suppress(LlmError):
                self.observe(self.seat.terminal.screen(), Context(time.time()))
        option = invocation.server_option(self._argv)
        if option is None:
            return self._binding.rollout() or Fixed()
        with suppress(NotUnderstood):
            if rollout := self._binding.rollout():  # the server is on this machine
                return rollout
        raise Unrecorded(f"it keeps no transcript on this machine, as it runs with {option}")

    def version(self) -> str | None:
        return self._version or (
            self._rollout.header().get("cli_version") if self._rollout else None
        )

    def vitals(self, seen: Observation) -> Vitals:
        if self._rollout:
            with suppress(NotUnderstood):
                return self._gauge.of_record(self._rollout)
        if seen.state in (State.READY, State.BUSY):
            return self._gauge.of_screen(seen.screen, self._settings())
        return Vitals()

    def writing(self, seen: Observation) -> str:
        return writing.read(seen.screen)

    def modes(self, seen: Observation) -> Sequence[Mode]:
        return modes.MODES

    def route(self, mode: str, seen: Observation) -> Sequence[str] | None:
        """A turn keeps the mode and the permissions that it began with."""
        return None

    def set_mode(self, mode: str, seen: Observation, console: Console) -> None:
        def state(seen: Observation) -> tuple[str | None, str | None]:
            return self.vitals(seen).mode, self._gauge.permissions

        Switch(self.seat.terminal, console, self._keymap(), self._submit, state).to(mode, seen)

    def takes_input(self, seen: Observation) -> bool:
        return display.read(seen.screen).state in (State.READY, State.BUSY)

    def steer(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        """The submit key joins the turn; it is Tab that would wait for its end."""
        return replace(self.plan(prompt, seen, console), erase=CLEAR_DRAFT)

    def _is_image(self, text: str) -> bool:
        """A paste that is only the path of an image is replaced by the image."""
        if not IMAGE.fullmatch(text := text.strip()):
            return False
        names = [text.strip("'\""), unquote(text.removeprefix("file://"))]
        with suppress(ValueError):
            names += words if len(words := shlex.split(text)) == 1 else []
        return any(os.path.isfile(self.seat.cwd / name) for name in names)

    def attach(self, image: Image, console: Console) -> str:
        image.paste(image.copy().as_uri(), r"\[Image\s+#\d+\]")
        return image.words

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        text = prompt.text
        plan = replace(
            super().plan(prompt, seen, console), repeats=lambda *_: True, refusal=display.refusal
        )
        if prompt.kind != "text":
            return plan
        if envelope := self._envelope(text):
            return replace(plan, paste=envelope)
        if self._is_image(text):
            caveat = "Codex would attach this image in place of the text, so it goes in backticks"
            return replace(plan, paste=f"`{text.strip()}`", caveat=caveat)
        text = " " + text if text.startswith(("!", "/", "?")) else text
        return replace(plan, paste=text + " " if re.search(r"[@$]\S*\Z", text[-4096:]) else text)

    def _envelope(self, words: str) -> str | None:
        """Our answers wait in the queue as plain words, and go so if their question has closed."""
        if words not in self._envelopes or not self._rollout:
            return None
        name, envelope = self._envelopes[words]
        asked = asynchronous.unanswered(self._rollout, self._started_at - 1)
        return envelope if any(one.id == name for one in asked) else None

    def _settings(self) -> Settings:
        """Read again after a change, which /keymap applies at once."""
        if self._read is None or self._read[1] != list(map(modified, self._read[0].files)):
            settings = Settings(self._folder.path, self._argv, self.seat.cwd)
            self._read = settings, list(map(modified, settings.files))
        return self._read[0]

    def _keymap(self) -> Keymap:
        return Keymap(self._settings())

    def bound_key(self, action: Action) -> bytes:
        return self._keymap().key(ACTIONS[action])

    def likely_cause(self, action: Action, seen: Observation) -> str | None:
        if getattr(self.seat.options.keys, action):
            return None
        if self.bound_key(action) != self._first_keys.get(action):
            return f"tui.keymap.{ACTIONS[action]} has changed since it started; restart it"
        return None

    def interrupt(self, seen: Observation, console: Console) -> None:
        terminal = self.seat.terminal

        def is_idle(screen: Screen) -> bool:
            return (
                self.observe(screen, replace(console.context, now=time.time())).state is State.READY
            )

        if seen.why is Why.SUBAGENT:
            raise LlmError(f"it was not interrupted, as {seen.hold}")
        if seen.why is Why.PERMISSION:
            terminal.press(options.key(seen.screen, self._keymap(), allow=False))
        elif seen.state in (State.READY, State.BUSY):
            interrupting.from_box(
                self.key("interrupt"), terminal, self._keymap(), console.until, is_idle
            )
        else:
            terminal.press(self.key("interrupt"))

    def answer(self, request: Request, reply: Reply, console: Console) -> str | None:
        terminal, reason = self.seat.terminal, ""
        screen = console.until_seen(lambda seen: seen.request == request).screen
        if isinstance(request, Permission):
            verdict = reply if isinstance(reply, Verdict) else Verdict(allow=False)
            terminal.press(options.key(screen, self._keymap(), verdict.allow, verdict.offer))
            reason = "" if verdict.allow else verdict.reason
        elif display.has_box(screen):
            return self._answer_async(request, reply, screen, console)
        elif isinstance(reply, Answers):
            blocking.answer(request, reply, terminal, console.until, self._keymap(), self._submit)
        else:
            terminal.press(self.key("interrupt"))
        console.until_seen(lambda seen: seen.request != request)
        return clean(reason)[0] if reason.strip() else None

    def _submit(self) -> None:
        self.seat.terminal.press(self.key("submit"))

    def _answer_async(
        self, request: Questions, reply: Reply, screen: Screen, console: Console
    ) -> str | None:
        """The model may be waiting within its turn, so then the answers cannot wait for its end."""
        self._settled.add(request.id)
        if not isinstance(reply, Answers):
            return None
        text, seen = clean(asynchronous.envelope(request, reply))[0], display.read(screen)
        if seen.state is not State.BUSY or seen.draft:
            words = clean(answers.unwrapped(text))[0]
            self._envelopes[words] = request.id, text
            return words
        self.seat.terminal.paste(text)
        console.until_seen(lambda seen: self.holds(seen, text))
        self._submit()
        console.until_seen(lambda seen: not self.holds(seen, text))
        return None
