"""Aider: state from its terminal's mode and its screen, history from its Markdown log."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import lazy_llm
from lazy_llm.agents.aider import (
    commands,
    confirms,
    display,
    history,
    modes,
    onlooker,
    printed,
    resuming,
)
from lazy_llm.agents.aider.exchanges import THINKING
from lazy_llm.agents.aider.manifest import PROCESS
from lazy_llm.agents.aider.run import START_SECONDS, Run
from lazy_llm.agents.aider.settings import Settings
from lazy_llm.agents.aider.vitals import Gauge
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
    Observation,
    Permission,
    Reason,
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
    Vitals,
    Why,
    built_in,
    fills,
    keys,
    span,
)

if TYPE_CHECKING:
    from lazy_llm.api import Prompt

START = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from lazy_llm.agents.aider.start import main; main(sys.argv[2:])"
)
OPENS_BLOCK = re.compile(r"\n*\{[^\W_]*\n*")
SCROLLBACK_LINES = 10_000
TAIL_BYTES = 256 * 1024
DRAW_SECONDS = 1.0  # how far the screen may lag behind the history
QUIT_SECONDS = 2.0  # a second Ctrl-C within this time makes it exit
SUMMARY_SECONDS = 60.0  # a change of mode may have a model summarise the conversation
EDITING = re.compile(r"#### /edit(or)?( |$)")
MAX_LINE_BYTES = 1000  # without a line editor, the kernel drops the rest of a longer line


class Aider(Adapter):
    defaults: ClassVar[Mapping[Action, bytes]] = {"submit": keys.ENTER, "interrupt": b"\x03"}
    new_command: ClassVar[str] = "/clear"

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
        self._onlooker = onlooker.Onlooker(
            settings,
            seat.env,
            lambda: seat.terminal.scrollback(SCROLLBACK_LINES)[0],
            self._run.journal.size,
        )
        self._history = history.History(
            self._run, self._encoding, restores, self._echoes, self._onlooker
        )
        self._gauge = Gauge(self._run)
        chosen = settings.text("edit-format") or ""
        self._edit_format = chosen if modes.of(chosen) == "code" else ""  # that of its code mode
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
        return resuming.archive(Settings([], project, env))

    @classmethod
    def resume_arguments(cls, conversation: Conversation) -> Sequence[str]:
        return resuming.arguments(conversation)

    def resume_command(self, conversation: Conversation) -> str | None:
        return None

    def observe(self, screen: Screen, context: Context) -> Observation:
        size = self._run.journal.size()  # before the checks, so that no later record seems past
        seen = self._read(screen, context)
        self._onlooker.look(seen, screen, size)
        self._history.seen(idle=seen.state is State.READY)
        if seen.state is State.BUSY:
            self._history.witness(final=False)  # before a long reply scrolls its prompt away
        return seen if self._unrecorded else replace(seen, watch=[self._run.journal.path])

    def _read(self, screen: Screen, context: Context) -> Observation:
        # Its line editor takes the terminal out of line mode, so whatever a reply looks like, it is
        # not a prompt.
        if self._line_editor and self.seat.terminal.reads_lines():
            return self._working()
        if self._runs_command():
            return Observation(State.BUSY, Why.WORKING("it is running a shell command"))
        if menu := self._menu(screen):
            return Observation(State.WAITING, menu)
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

    def _last_line(self) -> str:
        return self._tail(4096).rstrip().rpartition("\n")[2]

    def _menu(self, screen: Screen) -> Reason | None:
        if display.SEARCH.search(screen.text):
            return Why.DIALOG("it is searching your earlier prompts")
        if EDITING.match(self._last_line()) and self.seat.process.family()[1:]:
            return Why.VIEW("it has opened an editor")
        return None

    def _runs_command(self) -> bool:
        """Aider relays a shell command's own terminal, whose prompt may look like Aider's."""
        last, unannounced = self._last_line(), self._run.shared or self._onlooker.auto_test
        if unannounced or last.startswith(("#### ", "> Running ")) or not last:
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

    def vitals(self, seen: Observation) -> Vitals:
        vitals = self._gauge.read(self._history.refresh(), seen.screen.text)
        if seen.state is not State.READY or (box := display.box(seen.screen)) is None:
            return vitals
        if (mode := modes.of(box.edit_format)) == "code":
            self._edit_format = box.edit_format
        return replace(vitals, mode=mode)

    def writing(self, seen: Observation) -> str:
        if seen.state is not State.BUSY or seen.hold:
            return ""
        last = onlooker.before_reply(next(self._history.own(), None), self._encoding)
        return printed.reply(seen.screen.lines, last) if last else ""

    def modes(self, seen: Observation) -> Sequence[Mode]:
        return modes.MODES

    def route(self, mode: str, seen: Observation) -> Sequence[str] | None:
        return () if seen.state is State.READY else None

    def set_mode(self, mode: str, seen: Observation, console: Console) -> None:
        if seen.draft:
            raise LlmError("Aider changes its mode by a command, and its input box holds a draft")
        # "code" would drop the user's own edit format for the model's.
        self._enter(f"/chat-mode {(mode == 'code' and self._edit_format) or mode}", console)

    def _enter(self, command: str, console: Console) -> None:
        self.seat.terminal.paste(command + " ")
        typed = console.until_seen(lambda seen: bool(seen.draft) and fills(seen.draft, command))
        self.seat.terminal.press(self._submit_key(typed.screen))
        deadline = time.monotonic() + SUMMARY_SECONDS
        while True:
            try:
                console.until_seen(lambda seen: seen.state is State.READY and not seen.draft)
                return
            except LlmError:
                if time.monotonic() > deadline or not console.look().working:
                    raise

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

    def _submit_key(self, screen: Screen) -> bytes:
        box = display.box(screen)
        if box and box.multiline and self._line_editor:
            return self.key("submit", lambda: keys.ESCAPE + keys.ENTER)
        return self.key("submit")

    def attach(self, image: Image, console: Console) -> str:
        """It stays among the chat's files until `/drop`."""
        path = image.copy()
        if console.look().draft:
            raise LlmError("Aider takes an image by a command, and its input box holds a draft")
        self._enter(f'/read-only "{path}"', console)
        said = "".join(console.look().screen.text.split()).rpartition("/read-only")[2]
        if "Cannotaddimage" in said:
            raise LlmError("Aider says that its model takes no images")
        return image.words

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        plan = super().plan(prompt, seen, console)
        if prompt.kind != "insert":
            plan = replace(plan, key=self._submit_key(seen.screen))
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
        tag = "end" + os.urandom(4).hex()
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
