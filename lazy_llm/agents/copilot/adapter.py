"""Copilot CLI: state from its screen, history and requests from its session's events."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from lazy_llm.agents.copilot import catalogue, display, forms, modes, permissions, sessions
from lazy_llm.agents.copilot.binding import Binding
from lazy_llm.agents.copilot.manifest import PROCESS
from lazy_llm.agents.copilot.transcript import COMMAND, Transcript
from lazy_llm.api import (
    Action,
    Answers,
    Command,
    Console,
    Conversation,
    Image,
    Logged,
    Menu,
    Mode,
    Observation,
    Questions,
    Recorded,
    Reply,
    Request,
    Screen,
    Seat,
    SendPlan,
    State,
    Verdict,
    Vitals,
    Why,
    drawn,
    keys,
    shield,
    span,
    tool_input,
)

if TYPE_CHECKING:
    from lazy_llm.api import Prompt

START_SECONDS = 20.0
PIECE_CHARS = 5000  # it saves a paste of 20 KB as a file, and a character or a tab can be 4 bytes
LABEL = re.compile(r"\[\s*Paste\s+#[^\]]*\]")
IMAGE = re.compile(r"\s*.+\.(png|jpe?g|gif|webp|heic|pdf)\s*", re.IGNORECASE)
QUOTED = "Copilot CLI would attach this file in place of its path, so the path goes in backticks"
TABS = "Copilot CLI turns each tab into four spaces"
CANCEL_SECONDS = 1.0  # by then it shows that it has heard an interrupt


def _is_stopping(seen: Observation) -> bool:
    """After "Cancelling", its footer can say "Working" once more."""
    cancelling = "Cancelling" in display.footer(seen.screen)
    return cancelling or (seen.state is not None and not seen.working)


def _is_settled(seen: Observation) -> bool:
    passing = re.search("Cancelling|again to exit", display.footer(seen.screen))
    return not passing and (seen.working or seen.state in (State.READY, State.WAITING))


def _holds_pieces(seen: Observation, text: str) -> bool:
    """Each shows as a label, or as itself. A tall box may begin inside a label."""
    shown = LABEL.split(re.sub(r"\A[^\[]{,30}?lines?\]", "", seen.draft))
    ours = drawn(text)
    return bool(seen.draft) and all(drawn(part) in ours for part in shown)


class Copilot(Recorded):
    transcript = Transcript
    folded = re.compile(r"\[(Paste #\d+|Saved pasted content)[^\]]*\]")
    # Esc twice would take back a prompt that has no reply yet.
    defaults: ClassVar[Mapping[Action, bytes]] = {"submit": keys.ENTER, "interrupt": b"\x03"}
    new_command: ClassVar[str] = "/clear"
    package, process = "@github/copilot", PROCESS
    resume_flags, continue_flags = ("--resume", "-r", "--session-id"), ("--continue",)

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._binding = Binding(seat)
        self._starts_until = seat.process.started_at() + START_SECONDS

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        return ("" if " " in path else "@") + path + span(lines, " (line {})", " (lines {})")

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return catalogue.find(project, env)

    @classmethod
    def logs(cls, project: Path, env: Mapping[str, str]) -> Iterable[Path]:
        return sessions.of_project(project, env)

    def resume_command(self, conversation: Conversation) -> str | None:
        return f"/resume {conversation.id}"

    def locate(self) -> Path | None:
        return self._binding.current()

    def watched(self) -> Sequence[Path]:
        return [self._binding.diary] if self._binding.diary else []

    def read(self, screen: Screen, log: Logged | None) -> Observation:
        seen = display.read(screen)
        left = self._starts_until - time.time()
        if seen.state in (State.READY, State.BUSY):
            self._starts_until = 0.0
        elif seen.state is None and not seen.hold and left > 0:  # its banner
            return Observation(State.OPENING, again=left)
        if seen.why not in (Why.QUESTION, Why.PERMISSION, Why.DIALOG):
            return seen
        request: Request | None = None
        with suppress(*tool_input.MALFORMED):
            if isinstance(log, Transcript) and seen.why is Why.QUESTION:
                request = forms.find(screen, log.asking())
            elif isinstance(log, Transcript):
                request = permissions.find(screen, log.asking(), self.seat.cwd, log.log.path.parent)
        return replace(seen, request=request)

    def answer(self, request: Request, reply: Reply, console: Console) -> str | None:
        is_up = partial(self.shows, request)
        menus: Callable[..., Menu] = partial(Menu, self.seat.terminal, console, is_up)
        if isinstance(request, Questions):
            forms.answer(menus, request, reply if isinstance(reply, Answers) else None)
        elif isinstance(reply, Verdict):
            permissions.answer(menus(permissions.focus), reply)
        return None

    def attach(self, image: Image, console: Console) -> str:
        self.seat.terminal.press(modes.to_insert(console.look()))
        image.paste(str(image.copy()), r"\[📷[^\]]*\]")
        return image.words

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        plan = super().plan(prompt, seen, console)
        plan = replace(plan, before=modes.to_insert(seen))
        if prompt.kind != "text":
            return plan
        text, caveat = shield(prompt.text, COMMAND)
        if IMAGE.fullmatch(text) and os.path.isfile(self.seat.cwd / text.strip()):
            text, caveat = f"`{text.strip()}`", QUOTED
        caveat = caveat or (TABS if "\t" in text else None)
        # The space keeps Enter from completing an @path, or making a new line of a backslash.
        refusal = partial(self._refusal, self.latest("block"))
        plan = replace(plan, paste=text + " ", caveat=caveat, refusal=refusal)
        # An Enter that comes with a large paste gets it through whole, but cannot always go.
        if len(text) >= PIECE_CHARS and (seen.screen.attended or seen.state is State.BUSY):
            return replace(plan, piece=PIECE_CHARS, holds=_holds_pieces)
        return plan

    def _refusal(self, earlier: object, seen: Observation) -> str | None:
        block = self.latest("block")
        if isinstance(block, tuple) and block != earlier:
            return str(block[1] or "it gave no reason")
        return None

    def takes_input(self, seen: Observation) -> bool:
        return display.box(seen.screen) is not None

    def interrupt(self, seen: Observation, console: Console) -> None:
        """At an idle box, Ctrl-C would erase a draft, and a second one would quit."""
        if seen.why is Why.QUESTION:  # there it only closes the form
            super().interrupt(seen, console)
            console.until_seen(lambda now: now.why is not Why.QUESTION)
        seen = console.until_seen(_is_settled)
        inserting = seen.state is State.BUSY and modes.in_vim(seen, "INSERT")
        if inserting:  # there it only leaves that mode
            super().interrupt(seen, console)
            seen = console.until_seen(lambda now: not modes.in_vim(now, "INSERT"))
        elif seen.state is State.BUSY and modes.hides_vim(seen, self.seat.env):
            super().interrupt(seen, console)
            patience = time.monotonic() + CANCEL_SECONDS  # its spinner brings new looks
            seen = console.until_seen(lambda now: _is_stopping(now) or time.monotonic() > patience)
            if _is_stopping(seen):
                return
            inserting = True
        if seen.state is not State.READY:
            super().interrupt(seen, console)
        if inserting and modes.in_vim(console.until_seen(lambda now: not now.working), "NORMAL"):
            self.seat.terminal.press(b"a")
            console.until_seen(lambda now: not modes.in_vim(now, "NORMAL"))

    def writing(self, seen: Observation) -> str:
        return display.writing(seen.screen)

    def vitals(self, seen: Observation) -> Vitals:
        return replace(super().vitals(seen), mode=modes.shown(seen))

    def modes(self, seen: Observation) -> Sequence[Mode]:
        return list(modes.MODES)

    def route(self, mode: str, seen: Observation) -> Sequence[str] | None:
        return None  # at work, its footer does not show the mode

    def set_mode(self, mode: str, seen: Observation, console: Console) -> None:
        modes.switch(self.seat.terminal, console, mode, self.key("submit"))
