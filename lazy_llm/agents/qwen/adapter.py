"""Qwen Code: state from its screen and title, history from the log that its process names."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from lazy_llm.agents.qwen import dialogs, display
from lazy_llm.agents.qwen.manifest import PROCESS
from lazy_llm.agents.qwen.store import Store
from lazy_llm.agents.qwen.transcript import Transcript
from lazy_llm.api import (
    Answers,
    Command,
    Console,
    Conversation,
    Image,
    Logged,
    Menu,
    Mode,
    Observation,
    Permission,
    Process,
    Questions,
    Recorded,
    Reply,
    Request,
    Screen,
    Seat,
    SendPlan,
    State,
    Unrecorded,
    Verdict,
    Vitals,
    arguments,
    cycling,
    keys,
    span,
    squeeze,
)

if TYPE_CHECKING:
    from lazy_llm.api import Prompt

CANCEL = b"\x03"
REDRAW_SECONDS = 1.0  # a box that is gone for longer is not just being redrawn
AGAIN = re.compile(r"Ctrl\+C|Esc again")
RUNS_AS_COMMAND = re.compile(r"\s*(/(?![/*])\s*[^\s/\\]*(\s|\Z)|\?btw\b|(exit|quit|:w?q!?)\s*\Z)")
# A paste of nothing but images' paths would attach them, and leave the box empty.
IMAGE = re.compile(r"\s*@?(.+\.(png|jpe?g|gif|webp|bmp))\s*", re.IGNORECASE)
MENTION, JOINED_MENTION = re.compile(r"(^|\s)@"), re.compile(r"[^ \\]@")
ESCAPED = "Qwen Code would run this text as a command, so a backslash goes before it"
SPACED = "Qwen Code puts a space before each @ in a prompt that has an @word"
QUOTED = "Qwen Code would attach this image in place of the text, so its path goes in backticks"
MODES = (  # in the order of its key
    Mode("plan", "Only reads and plans", 0),
    Mode("default", "Asks before edits and commands", 1),
    Mode("auto-edit", "Edits without asking", 2),
    Mode("auto", "A model judges each call", 3),
    Mode("yolo", "Does everything without asking", 4),
)


def _is_whole(seen: Observation) -> bool:
    """Halfway through a redraw the box is missing, though the title tells that it works."""
    return seen.state is State.WAITING or bool(display.box(seen.screen))


def _takes_key(seen: Observation) -> bool:
    """Soon after the same key, it would quit or clear the box."""
    return _is_whole(seen) and not AGAIN.search(display.footer(seen.screen))


def _undo(seen: Observation) -> bytes:
    return b"u" if "-- NORMAL --" in display.footer(seen.screen) else b"\x1a"


class Qwen(Recorded):
    transcript = Transcript
    folded = re.compile(r"\[Pasted\s+Content\s+\d+\s+chars\](\s+#\d+)?")
    new_command: ClassVar[str] = "/clear"
    package, process = "@qwen-code/qwen-code", PROCESS
    resume_flags, continue_flags = ("--resume", "-r", "--session-id"), ("--continue", "-c")

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._store = Store(seat.cwd, seat.env)
        self._runner: Process | None = None  # the innermost of its processes
        self._session: tuple[str, str] | None = None
        self._path: Path | None = None
        self._suggestion = ""
        self._drafted_after: str | None = None  # the newest turn, while the box holds a draft
        recording = self._store.setting("general", "chatRecording")
        flags = {"--no-chat-recording", "--chat-recording=false"} & set(seat.process.argv())
        self._unrecorded = recording is False or bool(flags)

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        escaped = re.sub(r"[\s,;!?()\[\]{}]", r"\\\g<0>", path)
        return f"@{escaped}{span(lines, ' (line {})', ' (lines {})')}"

    @classmethod
    def logs(cls, project: Path, env: Mapping[str, str]) -> Iterable[Path]:
        return Store(project, env).chats().glob("*.jsonl")

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return Store(project, env).commands()

    def resume_command(self, conversation: Conversation) -> str | None:
        here = conversation.source and conversation.source.parent == self._store.chats()
        return f"/resume {conversation.id}" if here else None

    def version(self) -> str | None:
        process = self._runner or self.seat.process  # an update is run from another folder
        return arguments.npm_version(process.argv(), self.package)

    def locate(self) -> Path | None:
        if not (self._runner and self._runner.alive()):
            family = self.seat.process.family()
            self._runner = next(filter(self._store.session, family), None)
        session = self._runner and self._store.session(self._runner)
        if session and session != self._session:
            self._session, self._store = session, Store(Path(session[1]), self.seat.env)
            self._path = self._store.chats() / f"{session[0]}.jsonl"
        return self._path

    def watched(self) -> Sequence[Path]:
        return [self._store.folder / "sessions"]

    def conversation(self) -> Conversation:
        if self._unrecorded:
            raise Unrecorded("Qwen Code keeps no transcript, as general.chatRecording is off")
        return super().conversation()

    def read(self, screen: Screen, log: Logged | None) -> Observation:
        seen = display.read(screen)
        if seen.state is None and (not self._runner or "Initializing" in screen.text):
            return Observation(State.OPENING)
        if seen.state is State.WAITING and isinstance(log, Transcript) and not display.box(screen):
            return replace(seen, request=dialogs.request(screen, log, self._store.project))
        if seen.state is not State.WAITING and self._suggests(screen, seen, log):
            return replace(seen, draft="")
        return seen

    def _suggests(self, screen: Screen, seen: Observation, log: Logged | None) -> bool:
        """Only colour tells a suggestion from a draft, but a draft is first seen being typed."""
        if seen.state and not seen.draft:
            self._drafted_after = None
        if not seen.draft:
            return False
        turn = newest.id if log and (newest := log.newest()) else ""
        new = turn != self._drafted_after and (turn or self._unrecorded)
        if (
            display.may_suggest(screen)
            and (new or squeeze(seen.draft) == self._suggestion)
            and self._store.setting("ui", "enableFollowupSuggestions") is not False
        ):
            self._suggestion, self._drafted_after = squeeze(seen.draft), None
            return True
        self._drafted_after = turn
        return False

    def attach(self, image: Image, console: Console) -> str:
        """It reads none from outside the project but in its own folder."""
        return f"(image: {self.reference(str(image.copy(self._store.runtime() / 'tmp')), None)})"

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        # An Enter that comes with a long paste sends the paste's label in its place.
        plan = replace(super().plan(prompt, seen, console), delay=0.0, refusal=display.refusal)
        if prompt.kind == "command" and len(prompt.text.split()) == 1:
            return replace(plan, paste=prompt.text.strip())  # a space would open its subcommands
        if prompt.kind != "text":
            return plan
        text, caveat = prompt.text, None
        if RUNS_AS_COMMAND.match(text):  # after a zero-width space, its box would drop a letter
            text, caveat = "\\" + text.lstrip(), ESCAPED
        image = IMAGE.fullmatch(text.strip().rpartition("\n")[2])
        if image and os.path.isfile(self._store.project / image[1]):
            text, caveat = text.replace(image[0], f"`{image[0]}`"), QUOTED
        if MENTION.search(text) and JOINED_MENTION.search(text):
            caveat = SPACED
        # Spaces end an `@path`, even one that ends in a backslash, and are trimmed again.
        return replace(plan, paste=text + "  ", caveat=caveat)

    def takes_input(self, seen: Observation) -> bool:
        return bool(display.box(seen.screen))

    def steer(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        return replace(self.plan(prompt, seen, console), erase=_undo(seen))

    def interrupt(self, seen: Observation, console: Console) -> None:
        """Ctrl-C empties the box, and either key puts the prompt back in an empty one."""
        terminal, patience = self.seat.terminal, time.monotonic() + REDRAW_SECONDS
        seen = console.until_seen(lambda now: _is_whole(now) or time.monotonic() > patience)
        if not display.box(seen.screen):
            terminal.press(self.key("interrupt"))
            return
        seen = console.until_seen(_takes_key)
        if seen.state is not State.BUSY:
            return
        footer = display.footer(seen.screen)
        by_force = seen.draft or "-- INSERT --" in footer  # Esc would not reach the turn
        # The box may change a frame after the turn ends. It does not while a tool runs.
        changes = not (seen.draft or (self._log and self._log.open_calls()))
        terminal.press(self.key("interrupt", (lambda: CANCEL) if by_force else None))
        after = console.until_seen(
            lambda now: (
                display.read(now.screen).state is State.READY and bool(now.draft or not changes)
            )
        )
        if after.draft != seen.draft and "⏳" not in footer:  # its own queue is not ours to drop
            terminal.press(_undo(seen))
            console.until_seen(lambda now: _is_whole(now) and now.draft != after.draft)

    def answer(self, request: Request, reply: Reply, console: Console) -> str | None:
        menu = Menu(self.seat.terminal, console, partial(self.shows, request), dialogs.focus)
        if isinstance(request, Questions) and isinstance(reply, Answers):
            dialogs.fill(menu, request, reply)
        elif isinstance(request, Permission) and isinstance(reply, Verdict):
            dialogs.settle(menu, request, reply)
            return None if reply.allow else reply.reason or None  # a denial ends the turn
        else:
            menu.close(keys.ESCAPE)
        return None

    def vitals(self, seen: Observation) -> Vitals:
        return replace(super().vitals(seen), mode=display.mode(seen))

    def writing(self, seen: Observation) -> str:
        return display.writing(seen.screen)

    def modes(self, seen: Observation) -> Sequence[Mode]:
        return MODES

    def route(self, mode: str, seen: Observation) -> Sequence[str] | None:
        return cycling.between([one.name for one in MODES], display.mode(seen), mode)

    def set_mode(self, mode: str, seen: Observation, console: Console) -> None:
        cycling.walk(self.seat.terminal, console, display.mode, mode)
