"""Gemini CLI: state from its screen and title, history from its session file."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from lazy_llm.agents.gemini import (
    commands,
    display,
    mentions,
    modes,
    requests,
    resuming,
    settings,
    status,
    writing,
)
from lazy_llm.agents.gemini.answering import PASTE_SECONDS, Answerer
from lazy_llm.agents.gemini.binding import Binding
from lazy_llm.agents.gemini.edits import Folders
from lazy_llm.agents.gemini.keymap import Keymap
from lazy_llm.agents.gemini.manifest import PROCESS
from lazy_llm.agents.gemini.store import Store, user_dir
from lazy_llm.agents.gemini.transcript import Transcript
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
    Look,
    Mode,
    NotUnderstood,
    Observation,
    Permission,
    Process,
    Reply,
    Request,
    Screen,
    Seat,
    SendPlan,
    State,
    TerminalGone,
    Verdict,
    Vitals,
    Why,
    arguments,
    fills,
    span,
)

if TYPE_CHECKING:
    from lazy_llm.api import Prompt

RECORD_SECONDS = 1.5  # the screen can lag behind the record of a prompt
TITLE_SECONDS = 1.5  # how long the title is believed against both the screen and the record
LOADING_WAITS = 3
SCROLLBACK_LINES = 2000
READER_UNREAD = "in its screen-reader mode, its menus and its minimal layout are not recognised"
# The text is trimmed, so a leading space does not stop these: they get Markdown's own escape.
RUNS_AS_COMMAND = re.compile(r"\s*/(?![/*])\s*[^\s/]*(\s|\Z)")
STEERING = "experimental.modelSteering"
ONE_LINE = "Gemini CLI makes one line of a prompt that steers a turn, and drops its indentation"
ADDED = re.compile(r"""[@\\'"]""")
INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


def _enter_was_read(entered: Observation, seen: Observation) -> bool:
    """It has made a new line. Two that are read together would submit the text twice."""
    return display.box_rows(entered.screen) != display.box_rows(seen.screen)


def _sees(look: Look, test: Callable[[Screen], bool]) -> bool:
    for _ in range(LOADING_WAITS):
        with suppress(LlmError):
            return bool(look(test))
    return False


class Gemini(Adapter):
    folded = re.compile(r"\[Pasted\s+Text:[^\]]*\]")
    new_command: ClassVar[str] = "/clear"

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._lock = threading.Lock()
        self._runner: Process | None = None
        self._binding: Binding | None = None
        self._transcript: Transcript | None = None
        self._keymap = Keymap(seat.cwd / user_dir(seat.env))
        self._asked: Request | None = None
        # A title after a turn, and when belief in it ends.
        self._doubt: tuple[tuple[str, str], float] | None = None
        self._switches: dict[tuple[Process | None, str], bool] = {}
        self._loaded: set[tuple[Process | None, str]] = set()

    @classmethod
    def launch(cls, command: Sequence[str], shows_styles: bool) -> Launch:
        return Launch(resuming.only_last(command))

    @classmethod
    def resume_arguments(cls, conversation: Conversation) -> Sequence[str]:
        return resuming.arguments(conversation)

    def resume_command(self, conversation: Conversation) -> str | None:
        return None  # /resume takes no id, and opens a menu

    @classmethod
    def commands(cls, project: Path, env: Mapping[str, str]) -> list[Command]:
        return commands.find(project, user_dir(env))

    @classmethod
    def reference(cls, path: str, lines: tuple[int, int] | None) -> str:
        """`@` takes a whole file, so the lines are said in words."""
        target = "@" + re.sub(r"""([\s,;!?()\[\]{}'"`$&|*<>#\\])""", r"\\\1", path)
        return target + span(lines, " (line {})", " (lines {})")

    @classmethod
    def archive(cls, project: Path, env: Mapping[str, str]) -> Iterator[Conversation]:
        return iter(Store(project, env).sessions())

    def _bind(self) -> Binding | None:
        """The process we follow as a rule only starts a child, and another after each restart."""
        parent = self.seat.process
        if self._runner is None or self._runner == parent or not self._runner.alive():
            children = (p for p in parent.family()[1:] if PROCESS(p.argv()))
            runner = next(children, parent if self._runner in (None, parent) else None)
            if runner is None:
                self._binding = None
            elif runner != self._runner:
                store = Store(runner.cwd() or self.seat.cwd, self.seat.env)
                resumes = any(map(resuming.is_flag, runner.argv()))
                self._runner, self._binding = (
                    runner,
                    Binding(store, runner.started_at(), resumes, self._scrollback),
                )
                self._keymap = Keymap(self.seat.cwd / user_dir(self.seat.env))
                self._was_set(STEERING)
        return self._binding

    def _scrollback(self) -> list[str]:
        return self.seat.terminal.scrollback(SCROLLBACK_LINES)[0]

    def _current(self) -> Transcript | None:
        """Once it has exited, the last one."""
        with self._lock, suppress(TerminalGone):
            if self.seat.process.alive() and (binding := self._bind()):
                self._transcript = binding.current()
        return self._transcript

    def conversation(self) -> Conversation:
        return self._current() or Fixed()

    def observe(self, screen: Screen, context: Context) -> Observation:
        seen = display.read(screen)
        with suppress(NotUnderstood):  # reported when the conversation is read
            seen = self._judge(screen, seen, context)
        if seen.state is None and self._reads_aloud():
            seen = Observation(None, Why.UNRECOGNISED(READER_UNREAD))
        if self._transcript:
            return replace(seen, watch=[self._transcript.path])
        return replace(seen, watch=self._binding.store.watched() if self._binding else [])

    def _judge(self, screen: Screen, seen: Observation, context: Context) -> Observation:
        transcript = self._current()
        seen = self._past_title(screen, seen, transcript)
        if seen.state is State.WAITING and not display.dialog(screen) and self._reads_aloud():
            return replace(
                seen,
                hold=seen.why(
                    f"{seen.hold}; in its screen-reader mode that is settled in its pane "
                    "or :Llm peek"
                ),
            )
        if seen.state is State.WAITING:
            return replace(seen, request=self._request(screen))
        if (binding := self._binding) is None:
            return Observation(State.OPENING, Why.STARTING("it is restarting"))
        if wait := binding.patience:
            # The box is drawn well before the session is open.
            return Observation(State.OPENING, again=wait)
        turn = transcript.newest() if transcript and seen.state is State.READY else None
        if transcript and turn and not display.title_tells(screen) and transcript.pending_calls():
            return replace(seen, state=State.BUSY)  # a shell that has the keyboard shows no status
        return (
            context.doubt(seen, RECORD_SECONDS, turn.time or 0) if turn and not turn.done else seen
        )

    def _setting(self, name: str) -> object:
        return settings.value(name, self.seat.cwd, self.seat.env)

    def _was_set(self, name: str) -> bool:
        """For a setting that it reads only as it starts."""
        if (key := (self._runner, name)) not in self._switches:
            self._switches[key] = self._setting(name) is True
        return self._switches[key]

    def _reads_aloud(self) -> bool:
        flagged = "--screen-reader" in self.seat.process.argv()
        return flagged or self._was_set("ui.accessibility.screenReader")

    def _past_title(
        self, screen: Screen, seen: Observation, transcript: Transcript | None
    ) -> Observation:
        """A title that changes in a resize may never be written, so the old one stays for good."""
        doubt, self._doubt = self._doubt, None
        if (
            seen.state is State.READY
            or (bare := display.read(replace(screen, title=""))).state is not State.READY
        ):
            return seen
        turn = transcript.newest() if transcript else None
        if turn and not turn.done:
            return seen
        what = screen.title, turn.id if turn else ""
        self._doubt = (
            doubt if doubt and doubt[0] == what else (what, time.monotonic() + TITLE_SECONDS)
        )
        wait = self._doubt[1] - time.monotonic()
        return replace(seen, again=wait) if wait > 0 else bare

    def _request(self, screen: Screen) -> Request | None:
        calls = self._transcript.pending_calls() if self._transcript else []
        if not (self._transcript and calls):
            return None
        calls += self._transcript.delegated_calls(str(calls[0].get("timestamp")))
        why = display.read(screen).why
        found = requests.find(why, display.dialog(screen), calls, self._folders(self._transcript))
        # Its review page shows no question.
        if found is None and why is Why.QUESTION and self._asked:
            found = self._asked if any(call.get("id") == self._asked.id for call in calls) else None
        self._asked = found or self._asked
        return found

    def _folders(self, transcript: Transcript) -> Folders:
        project = (self._runner and self._runner.cwd()) or self.seat.cwd
        if isinstance(chosen := self._setting("general.plan.directory"), str) and chosen:
            return Folders(project, [project / chosen])
        return Folders(project, transcript.plan_folders())

    def vitals(self, seen: Observation) -> Vitals:
        shown, recorded = status.read(seen), Vitals()
        with suppress(NotUnderstood):
            recorded = self._transcript.usage() if self._transcript else recorded
        return shown.over(recorded)

    def writing(self, seen: Observation) -> str:
        return writing.read(seen.screen)

    def modes(self, seen: Observation) -> Sequence[Mode]:
        return modes.offered(self._setting)

    def route(self, mode: str, seen: Observation) -> Sequence[str] | None:
        return modes.route(status.mode(seen), mode)

    def set_mode(self, mode: str, seen: Observation, console: Console) -> None:
        modes.Switcher(self.seat.terminal, self._keymap, console).switch(mode, seen)

    def version(self) -> str | None:
        return arguments.npm_version(self.seat.process.argv(), "@google/gemini-cli")

    def attach(self, image: Image, console: Console) -> str:
        """It would ask before it read one elsewhere, and would skip one that git ignores."""
        chats = self._binding.store.chats() if self._binding else []
        if not chats:
            raise LlmError("Gemini CLI's folder for this project, where an image goes, is missing")
        mention = self.reference(str(image.copy(chats[0].with_name("images"))), None)
        # Release 0.72 skips every image that is mentioned, even one from its own paste key.
        return f"(image: {mention}; if it is not attached, read it with read_file)"

    def plan(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        text, plan = prompt.text, super().plan(prompt, seen, console)
        plan = replace(plan, delay=PASTE_SECONDS, repeats=_enter_was_read, refusal=display.refusal)
        if prompt.kind == "command" and seen.state is State.READY and not seen.draft:
            self._await_command(text, console.until)
        if prompt.kind != "text":
            return replace(plan, paste=f" {text} ")  # else Enter would run the first subcommand
        safe = mentions.shield(text, self.seat.cwd)
        paste = "\\" + safe.lstrip() if RUNS_AS_COMMAND.match(safe) else safe
        # Spaces end an `@path`, even one that ends in a backslash, and are trimmed again.
        return replace(plan, paste=paste + "  ", caveat=self._caveat(text, shielded=safe != text))

    def takes_input(self, seen: Observation) -> bool:
        """Without the setting it would keep the prompt until its turn's end, as our queue does."""
        if not self._was_set(STEERING):
            raise LlmError(f"it takes input in mid-turn only with its setting {STEERING}")
        return bool(display.box_rows(seen.screen))

    def steer(self, prompt: Prompt, seen: Observation, console: Console) -> SendPlan:
        """A hint goes with the next tool result, or else begins a turn, even after a cancel."""
        plan = self.plan(prompt, seen, console)
        return replace(plan, caveat=ONE_LINE) if "\n" in prompt.text.strip() else plan

    def _caveat(self, text: str, shielded: bool) -> str | None:
        if RUNS_AS_COMMAND.match(text):
            return "Gemini CLI would run this text as a command, so a backslash goes before it"
        if "@" in text and self._setting("ui.escapePastedAtSymbols") is True:
            return (
                "Gemini CLI puts a backslash before each pasted @, "
                "as ui.escapePastedAtSymbols is set"
            )
        if shielded:
            return (
                "Gemini CLI would take an @word in this text for a file and rewrite it, "
                "so such words get a backslash"
            )
        if INVISIBLE.search(text):
            return "Gemini CLI drops invisible characters from a short prompt"
        if mentions.only_paths(text, self.seat.cwd):
            return (
                "Gemini CLI turns a prompt that is only a file's path into @path, "
                "and attaches the file"
            )
        return None

    def bound_key(self, action: Action) -> bytes | None:
        return self._keymap.submit() if action == "submit" else self._keymap.interrupt()

    def likely_cause(self, action: Action, seen: Observation) -> str | None:
        started = (self._runner or self.seat.process).started_at()
        if (
            action == "submit"
            and not self.seat.options.keys.submit
            and self._keymap.changed_since(started)
        ):
            return (
                f"{self._keymap.path} has changed since it started, "
                "and it reads that only then; restart it"
            )
        return None

    def interrupt(self, seen: Observation, console: Console) -> None:
        terminal = self.seat.terminal
        if seen.why is Why.SHELL:
            # The key that takes the focus back changes the approval mode, should the shell end
            # first.
            raise LlmError(
                f"{seen.hold}, so it was not interrupted; unfocus that in {terminal.ways_in}"
            )
        terminal.press(
            self.key("interrupt", self._keymap.cancel if display.dialog(seen.screen) else None)
        )

    def holds(self, seen: Observation, text: str) -> bool:
        """It adds an `@` to a dropped file, can escape every `@`, and shows an image as a label."""
        if super().holds(seen, text):
            return True
        shown, ours = (ADDED.sub("", mentions.without_images(one)) for one in (seen.draft, text))
        if not mentions.IMAGE_LABEL.search(seen.draft):
            return fills(shown, ours)
        labelled = bool(mentions.IMAGE.search(text)) and fills(f"{shown} ", ours)
        return labelled or mentions.only_paths(text, self.seat.cwd)

    def _await_command(self, text: str, look: Look) -> None:
        """Commands load after the box is up, and until then go to the model as text.

        Only completion tells.
        """
        own = {
            one.name
            for one in self.commands(self.seat.cwd, self.seat.env)
            if one.source != "built-in"
        }
        name = next((word for word in text.split()[:1] if word in own), "/about")
        if (self._runner, name) in self._loaded:
            return
        erase = self._keymap.erase(len(name))
        self.seat.terminal.paste(name)
        listed = _sees(look, lambda screen: display.offers(screen, name))
        look(lambda screen: display.read(screen).draft.partition("\n")[0] == name)
        self.seat.terminal.press(erase)
        look(lambda screen: display.read(screen) == Observation(State.READY))
        if not listed:
            raise LlmError(
                "Gemini CLI has not loaded that command; trust the folder, or run /commands reload"
            )
        self._loaded.add((self._runner, name))

    def answer(self, request: Request, reply: Reply, console: Console) -> str | None:
        def is_up(screen: Screen) -> bool:
            return self._request(screen) == request

        answerer = Answerer(
            self.seat.terminal, console.until, is_up, self._keymap, lambda: self.key("submit")
        )
        answerer.settle(request, reply)
        if (
            isinstance(request, Permission)
            and request.plan is None
            and isinstance(reply, Verdict)
            and not reply.allow
            and reply.reason
        ):
            # A denial ends the turn, and Gemini CLI takes the reason as the next prompt.
            return reply.reason
        return None
