"""Claude Code: state from its session file and its screen, history from its transcript."""

from __future__ import annotations

import re
import time
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents.base import Agent, Look, Seat, Sight, arguments
from lazy_llm.agents.claude import commands, display, hooks, store
from lazy_llm.agents.claude.inbox import Inbox
from lazy_llm.agents.claude.transcript import Transcript
from lazy_llm.agents.commands import Command
from lazy_llm.config import AgentOptions
from lazy_llm.conversation import jsonl
from lazy_llm.conversation.turns import Conversation, Fixed, NotUnderstood
from lazy_llm.delivery.events import State
from lazy_llm.errors import LlmError
from lazy_llm.questions.request import Reply, Request
from lazy_llm.terminals.base import Launch, Screen

HEADLESS_FLAGS = {"-p", "--print", "-v", "--version", "-h", "--help", "--output-format", "--input-format"}
SUBCOMMANDS = {"agents", "auth", "config", "daemon", "doctor", "install", "mcp", "plugin", "setup-token", "update"}
WAITING_FOR = {"permission prompt": "it asks for permission", "input needed": "it asks a question"}
CLEAR_BOX = b"\x03"
RECORD_SECONDS = 1.0  # the reply is written after the status turns idle; after an early Esc it never is
IMAGE_PATH = re.compile(r"\.(png|jpe?g|gif|webp)['\"]?\s*$", re.IGNORECASE | re.MULTILINE)
# A leading space does not stop these, so they get Markdown's own escape.
RUNS_AS_COMMAND = re.compile(r"\s*(/[\w:.-]+(\s|\Z)|(exit|quit|:w?q!?)\s*\Z)")
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    tested = "2.1.358"
    repeats_enter = True
    collapsed_paste = re.compile(r"(\[(Pasted text|Image) #\d+[^\]]*\]\s*)+")

    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self._session_file = store.config_dir(seat.env) / "sessions" / f"{seat.process.pid}.json"
        self._session: jsonl.Record = {}
        self._transcript: Transcript | None = None
        self._sent_at = 0.0
        self._inbox = Inbox(seat)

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
        return Launch([*command, "--plugin-dir", str(hooks.PLUGIN)], env | {hooks.PYTHON_VARIABLE: hooks.PYTHON})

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

    def _read_session(self) -> jsonl.Record:
        """The last whole version of the file. One left by a killed process with the same id is ignored."""
        with suppress(OSError, TypeError):
            found = jsonl.decode(self._session_file.read_bytes())
            if found and found.get("startedAt", 0) / 1000 > self.seat.process.started_at() - 2:
                self._session = found
        return self._session

    def observe(self, screen: Screen) -> Sight:
        sight, session = display.read(screen), self._read_session()
        status, since = session.get("status"), session.get("statusUpdatedAt", 0) / 1000
        if status == "waiting":
            why = WAITING_FOR.get(str(session.get("waitingFor")))
            request = self._inbox.request(screen, since) if why else None
            return Sight(State.WAITING, why or "it shows a dialog", request=request)
        if status == "idle":
            self._inbox.discard(before=since)
        if sight.state is not State.READY:
            return sight
        if status == "busy":
            return replace(sight, state=State.BUSY)
        if not session and (wait := self.seat.process.started_at() + 10 - time.time()) > 0:
            return Sight(State.OPENING, again=wait)  # past that, the screen alone must do
        idle_at = max(self._sent_at, since)
        if (wait := idle_at + RECORD_SECONDS - time.time()) > 0 and self._unfinished():
            return replace(sight, state=State.BUSY, again=wait)
        return sight

    def _unfinished(self) -> bool:
        with suppress(NotUnderstood):
            turn = self.conversation().newest()
            return turn is not None and not turn.done
        return False

    def conversation(self) -> Conversation:
        session = self._read_session()
        name = session.get("sessionId")
        if not isinstance(name, str):
            if time.time() - self.seat.process.started_at() > 10 and display.read(
                self.seat.terminal.screen()
            ).state in (
                State.READY,
                State.BUSY,
            ):
                raise NotUnderstood(f"{self._session_file} does not name its conversation")
            return Fixed()
        current = self._transcript
        if not (current and current.id == name and current.source and current.source.exists()):
            path = store.transcript_path(self.seat.env, session.get("cwd", self.seat.cwd), name)
            current = self._transcript = Transcript(path)
        return current

    def watched(self) -> list[Path]:
        return [
            self._session_file,
            self._inbox.folder,
            *([self._transcript.source] if self._transcript and self._transcript.source else []),
        ]

    def version(self) -> str | None:
        return self._session.get("version")

    def escape(self, text: str) -> str:
        if RUNS_AS_COMMAND.match(text):
            text = "\\" + text.lstrip()
        elif text.startswith(("!", "/", "?")):
            text = " " + text
        return text + " " if re.search(r"(\\|[@/:#]\S*)\Z", text[-4096:]) else text

    def caveat(self, text: str) -> str | None:
        if RUNS_AS_COMMAND.match(text):
            return "Claude Code would run this text as a command, so a backslash goes before it"
        if "\t" in text:
            return "Claude Code turns each tab in a prompt into four spaces"
        if INVISIBLE.search(text) or not unicodedata.is_normalized("NFC", text):
            return "Claude Code normalises a prompt to NFC and drops its invisible characters"
        return None

    def submit_delay(self, text: str) -> float | None:
        return 0.0 if IMAGE_PATH.search(text) else None

    def expect(self, text: str) -> Callable[[], bool]:
        self._sent_at = time.time()
        return super().expect(text)

    def interrupt(self, look: Look) -> None:
        """Before any output it puts the prompt back in its box, which would hold the queue. Its history keeps it."""
        before = display.read(self.seat.terminal.screen())
        super().interrupt(look)
        with suppress(LlmError):
            turn = self.conversation().newest()
            if turn is None or turn.response or before.draft:
                return
            after = display.read(look(lambda screen: self.observe(screen).state in (State.READY, State.WAITING)))
            if after.state is State.READY and self.holds(after, turn.prompt):
                self.seat.terminal.press(CLEAR_BOX)

    def awaits_resume(self, screen: Screen) -> bool:
        return display.SUSPENDED.search(" ".join(screen.text[-300:].split())) is not None

    def answer(self, request: Request, reply: Reply, look: Look) -> None:
        self._inbox.answer(request, reply, look)
