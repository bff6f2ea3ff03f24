"""Aider: state from its terminal's mode and its screen, history from its Markdown log."""

from __future__ import annotations

import heapq
import os
import re
import secrets
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import lazy_llm
from lazy_llm.agents.aider import commands, confirms, display, history, past
from lazy_llm.agents.aider.entered import Entered
from lazy_llm.agents.aider.exchanges import THINKING
from lazy_llm.agents.aider.journal import Journal
from lazy_llm.agents.aider.manifest import PROCESS
from lazy_llm.agents.aider.run import START_SECONDS, Run
from lazy_llm.agents.aider.settings import Settings, numbered
from lazy_llm.api import (
    Action,
    Adapter,
    Command,
    Console,
    Context,
    Conversation,
    Launch,
    LlmError,
    Observation,
    Permission,
    Prompt,
    Reply,
    Request,
    Screen,
    Seat,
    SendPlan,
    SinceEnter,
    State,
    TerminalGone,
    Unrecorded,
    Verdict,
    Why,
    built_in,
    keys,
    span,
)

START = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from lazy_llm.agents.aider.start import main; main(sys.argv[2:])"
)
OPENS_BLOCK = re.compile(r"\n*\{[^\W_]*\n*")
SCROLLBACK_LINES = 10_000
TAIL_BYTES = 256 * 1024
DRAW_SECONDS = 1.0  # how far the screen may lag behind the history
QUIT_SECONDS = 2.0  # a second Ctrl-C within this time makes it exit
MAX_LINE_BYTES = 1000  # without a line editor, the kernel drops the rest of a longer line


class Aider(Adapter):
    defaults: ClassVar[Mapping[Action, bytes]] = {"submit": keys.ENTER, "interrupt": b"\x03"}

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        settings = Settings(PROCESS.arguments(seat.process.argv()) or [], seat.cwd, seat.env)
        self._settings, self._encoding = settings, settings.encoding
        self._line_editor = settings.switch("fancy-input", True) and seat.env.get("TERM") not in (
            "dumb",
            "unknown",
        )
        self._unrecorded = settings.unrecorded
        path = Path(os.devnull) if self._unrecorded else settings.history
        self._run = Run(path, seat.process, seat.env.get("TZ"), settings.inputs)
        restores = settings.switch("restore-chat-history", False)
        self._history = history.History(self._run, self._encoding, restores, self._echoes)
        self._quits_until = 0.0
        self._asked: Permission | None = None

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        return Launch(
            [sys.executable, "-I", "-c", START, str(Path(lazy_llm.__file__).parents[1]), *command]
        )

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return built_in(commands.BUILT_IN)

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        """Aider offers to add a file whose path is a word of its own."""
        return path + span(lines, " (line {})", " (lines {})")

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        settings = Settings([], project, env)
        paths = filter(
            os.path.isfile, (numbered(settings.history, number) for number in range(1, 100))
        )
        journals = [Journal(path, Entered(settings.inputs)) for path in paths]
        runs = [past.runs(journal, journal.size(), settings.encoding) for journal in journals]
        return iter(heapq.merge(*runs, key=lambda run: -(run.started or 0)))

    def observe(self, screen: Screen, context: Context) -> Observation:
        seen = self._read(screen, context)
        self._history.seen(idle=seen.state is State.READY)
        if seen.state is State.BUSY:
            self._history.witness(final=False)  # before a long reply scrolls its prompt away
        return seen

    def _read(self, screen: Screen, context: Context) -> Observation:
        # Its line editor takes the terminal out of line mode, so whatever a reply looks like, it is
        # not a prompt.
        if self._line_editor and self.seat.terminal.reads_lines():
            return self._working()
        if self._runs_command():
            return Observation(State.BUSY, Why.WORKING("it is running a shell command"))
        box = display.box(screen)
        if box is None and (found := display.split_confirm(screen.lines)):
            request = None if found[1].typed else self._request(found[1])
            return Observation(
                State.WAITING, Why.PERMISSION(f"it asks: {found[1].question}"), request=request
            )
        if box is None:
            return Observation(None) if self._line_editor else self._working()
        seen, newest = (
            Observation(State.READY, draft=box.draft),
            next(self._history.exchanges(), None),
        )
        if newest and newest.is_turn and not newest.outcomes and self._run.alone(newest.offset):
            seen = (
                context.doubt(seen, DRAW_SECONDS) if self._line_editor else Observation(State.BUSY)
            )
        if self._line_editor and self.seat.terminal.reads_lines():
            return Observation(State.BUSY)  # a prompt was entered during this look
        return seen

    def _working(self) -> Observation:
        begun = self._history.prompted or any(one.prompt for one in self._history.exchanges())
        starting = (
            not self._history.prompted
            and self._run.shared
            and time.time() - self._run.started < START_SECONDS
        )
        return Observation(State.BUSY if begun and not starting else State.OPENING)

    def _runs_command(self) -> bool:
        """Aider relays a shell command's own terminal, whose prompt may look like Aider's."""
        last = self._tail(4096).rstrip().rpartition("\n")[2]
        if self._run.shared or last.startswith(("#### ", "> Running ")) or not last:
            for child in self.seat.process.family()[1:]:
                with suppress(OSError):
                    if os.getsid(child.pid) == child.pid:
                        return True
        return False

    def _tail(self, size: int) -> str:
        end = self._run.journal.size()
        return self._run.journal.read(end - size, end).decode(self._encoding, "replace")

    def _request(self, confirm: display.Confirm) -> Permission | None:
        """None unless the whole of what is asked for can be shown."""
        question, size, subject = confirm.question, self._run.journal.size(), ""
        if confirms.HAS_SUBJECT.match(question):
            found = display.split_confirm(self.seat.terminal.scrollback(confirms.MAX_LINES)[0])
            subject = (found and confirms.subject(self._tail(TAIL_BYTES), found[0])) or ""
            if not subject:
                return None
        reply = self._last_reply() if confirms.EDITS.match(question) else ""
        detail = f"{subject}\n\n{reply}".strip()
        offers = (confirms.ALL,) if confirm.takes_all else ()
        id = f"{size}:{hash((question, detail))}"
        # Made once, so that it stays the same request if the file changes.
        if self._asked is None or self._asked.id != id:
            asked = Permission(id, question, detail or question, offers=offers)
            if question.startswith("Run shell"):
                asked = confirms.command(asked, self._settings, self._logged())
            elif confirms.EDITS_ONE.match(question):
                asked = confirms.edit(asked, subject, reply, self._settings, self._logged())
            self._asked = asked
        return self._asked

    def _logged(self) -> str:
        """All that this run has logged."""
        span = self._history.refresh()
        return self._run.journal.read(span.start, span.stop).decode(self._encoding, "replace")

    def _last_reply(self) -> str:
        """A turn may have several, and the edits of the earlier ones are settled."""
        with suppress(LlmError):
            for _, exchange, _ in self._history.told():
                reply = b"".join(exchange.replies[-1:]).decode(self._encoding, "replace")
                return THINKING.sub("", reply)
        return ""

    def answer(self, request: Request, reply: Reply, console: Console) -> None:
        """Enter alone means yes, so it follows only once the letter shows."""
        verdict = reply if isinstance(reply, Verdict) else Verdict(False)
        letter = "n" if not verdict.allow else "a" if verdict.offer else "y"
        asked = display.split_confirm(console.look().screen.lines)

        def shows_letter(screen: Screen) -> bool:
            found = display.split_confirm(screen.lines)
            return bool(asked and found and found[1] == replace(asked[1], typed=letter))

        self.seat.terminal.paste(letter)  # as a key, it would be a command in Vim's Normal mode
        console.until(shows_letter)
        self.seat.terminal.press(keys.ENTER)

    def interrupt(self, seen: Observation, console: Console) -> None:
        if (wait := self._quits_until - time.monotonic()) > 0:
            time.sleep(wait)
            if console.look().state is State.READY:
                return
        super().interrupt(seen, console)
        with suppress(LlmError):  # its clock starts when it reads the key
            console.until_seen(lambda seen: seen.state is not State.BUSY)
        self._quits_until = time.monotonic() + QUIT_SECONDS

    def _echoes(self) -> display.Echoes:
        with suppress(TerminalGone):
            lines, _ = self.seat.terminal.scrollback(SCROLLBACK_LINES)
            return display.echoes(lines, self._line_editor and self.seat.terminal.reads_lines())
        return display.Echoes()

    def conversation(self) -> Conversation:
        if self._unrecorded:
            raise Unrecorded(self._unrecorded)
        return self._history

    def version(self) -> str | None:
        begin = self._run.begin
        head = b"" if begin is None else self._run.journal.read(begin, begin + 16 * 1024)
        return (
            match[1].decode()
            if (match := re.search(rb"^> Aider v([\w.+-]+)", head, re.MULTILINE))
            else None
        )

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        plan, box = super().plan(prompt, seen, console), display.box(seen.screen)
        if box and box.multiline and self._line_editor:
            plan = replace(plan, key=self.key("submit", lambda: keys.ESCAPE + keys.ENTER))
        if prompt.kind == "text":
            plan = replace(plan, paste=self._escape(prompt.text))
        elif "\n" in prompt.text and not self._line_editor:
            raise LlmError("with --no-fancy-input, Aider takes a command on one line only")
        return replace(plan, receipt=self._receipt(prompt.text, seen.screen))

    def _escape(self, text: str) -> str:
        text = " " + text if text.startswith(("/", "!")) or OPENS_BLOCK.fullmatch(text) else text
        if self._line_editor:
            return text
        if any(len(line.encode()) > MAX_LINE_BYTES for line in text.split("\n")):
            raise LlmError(
                f"with --no-fancy-input, Aider cannot take a line of over {MAX_LINE_BYTES} bytes"
            )
        tag = "end" + secrets.token_hex(4)
        return f"{{{tag}\n{text}\n{tag}}}" if "\n" in text else text

    def holds(self, seen: Observation, text: str) -> bool:
        """With no line editor, a block in braces is only echoed: its last line has no prompt."""
        if not self._line_editor and text.startswith("{end") and "\n" in text:
            return text.rpartition("\n")[2] in "".join(seen.screen.lines)
        return super().holds(seen, text)

    def _receipt(self, text: str, before: Screen) -> SinceEnter:
        since = self._history.refresh().stop
        self._history.sent.add(since)
        self._history.witness(final=self._history.idle)

        def receipt(entered: Observation, seen: Observation) -> bool:
            self.conversation()
            self._history.require_record()
            if not self._history.prompts_with(since, text):
                return False
            if not self._run.shared:
                return True
            if self._history.idle and (seen.draft or seen.screen.text == before.text):
                return False  # another copy may have been given the same words
            self._history.taken = since, text
            return True

        return receipt

    def release(self) -> None:
        self._history.finish()
