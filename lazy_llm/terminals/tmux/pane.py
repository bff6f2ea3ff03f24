"""One tmux pane as a Terminal."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from lazy_llm.config import Split
from lazy_llm.errors import LlmError
from lazy_llm.system import storage
from lazy_llm.system.processes import Process
from lazy_llm.terminals import escapes
from lazy_llm.terminals.base import LAST_WORDS_SECONDS, Picture, Screen, Terminal, TerminalGone
from lazy_llm.terminals.tmux import history, layout
from lazy_llm.terminals.tmux.fitting import Fitting
from lazy_llm.terminals.tmux.output import Output
from lazy_llm.terminals.tmux.server import Server, TmuxError, literal

LAST_WORDS_BYTES = 2000
PEEKED = "@lazy_llm_peeked"  # the id of the host in whose float a person types
ATTENDED = "#{||:#{pane_synchronized},#{&&:#{pane_active},#{window_active_clients}}}"
GEOMETRY = "#{pane_width} #{pane_height} #{cursor_flag} #{cursor_y} #{cursor_x}"


class Pane(Terminal):
    """`home` is the editor's pane, beside which this one is shown."""

    def __init__(
        self, server: Server, label: str, root: Process, tty: str, home: str | None
    ) -> None:
        self.label, self.root, self.tty = label, root, tty
        self._server, self._home = server, home
        self._output: Output | None = None
        self._tail = b""
        self._drawn: Callable[[], None] | None = None
        self._fitting: Fitting | None = None
        self._moved: Callable[[], None] = lambda: None  # not every program redraws by itself

    def _run(self, *commands: Sequence[str]) -> list[str]:
        # A restarted server numbers its panes anew, so the id alone may name a stranger's pane.
        if not self.root.alive():
            raise TerminalGone(f"pane {self.label} has closed")
        try:
            return self._server.run(*commands)
        except TmuxError as error:
            if any(
                words in str(error)
                for words in ("can't find", "no server", "server exited", "error connecting")
            ):
                raise TerminalGone(f"pane {self.label} has closed") from None
            raise

    def _ask(self, question: str, pane: str | None = None) -> list[str]:
        return ["display-message", "-p", "-t", pane or self.label, question]

    def watch(self, output: Callable[[bytes], None]) -> None:
        def heard(data: bytes) -> None:
            self._tail = (self._tail + data[-LAST_WORDS_BYTES:])[-LAST_WORDS_BYTES:]
            output(data)
            if drawn := self._drawn:
                drawn()

        self._output = Output(self._server, self.label, heard)
        self._moved = lambda: output(b"")

    def unwatch(self) -> None:
        self.mark(False)
        if self._output:
            self._output.stop()
        if self.tag:
            history.give_back(self._server)

    def mark(self, has_agent: bool) -> None:
        (self._server.agents.add if has_agent else self._server.agents.discard)(self.label)

    def last_words(self) -> str:
        if self._output and not self.root.alive():
            self._output.finish(LAST_WORDS_SECONDS)
        return escapes.strip(self._tail.decode("utf-8", "replace"))

    def screen(self) -> Screen:
        question = self._ask(f"{ATTENDED} #{{{PEEKED}}} " + "#{cursor_y} #{cursor_x} #{pane_title}")
        head, *rows = self._run(question, ["capture-pane", "-peN", "-t", self.label])
        attended, host, row, column, title = head.split(" ", 4)
        peeked = host.isdigit() and Process.find(int(host)) is not None
        cursor = int(row or 0), int(column or 0)
        return Screen(*escapes.split_dim(rows), title, cursor, attended == "1" or peeked)

    def picture(self, history: int = 0) -> Picture:
        capture = ["capture-pane", "-peN", "-S", str(-history), "-t", self.label]
        head, *rows = self._run(self._ask(GEOMETRY), capture)
        columns, height, shown, row, column = (int(word or 0) for word in head.split(" "))
        return Picture(escapes.styled(rows), columns, height, (row, column) if shown else None)

    def fit(self, room: tuple[int, int] | None) -> None:
        fitting = self._fitting
        if room is None:
            self._fitting = None
            if fitting:
                fitting.undo()
        elif self.root.alive():
            self._fitting = fitting = fitting or Fitting(self._server, self.label, self._home)
            fitting.fit(*room)

    def attend(self, drawn: Callable[[], None] | None) -> None:
        self._drawn = drawn
        setting = [PEEKED, str(os.getpid())] if drawn else ["-u", PEEKED]
        self._run(["set-option", "-p", "-t", self.label, *setting])

    def scrollback(self, count: int) -> tuple[list[str], bool]:
        capture = ["capture-pane", "-pJ", "-S", str(-count), "-t", self.label]
        size, *lines = self._run(self._ask("#{history_size}"), capture)
        return lines, int(size) <= count

    def paste(self, text: str, then: bytes = b"") -> None:
        self._type([(text.encode("utf-8"), "-p"), (then, "")])

    def press(self, keys: bytes) -> None:
        self._type([(keys, "")])

    @cached_property
    def _paste_command(self) -> str:
        """Without -S, which older ones refuse, a recent tmux turns control bytes into text."""
        return "paste-buffer -drS" if self._server.is_recent() else "paste-buffer -dr"

    def _type(self, pieces: list[tuple[bytes, str]]) -> None:
        """Keys are pasted too, unbracketed: with synchronize-panes, send-keys reaches all panes."""
        named = {f"lazy-llm-{os.urandom(6).hex()}": piece for piece in pieces if piece[0]}
        pastes = [
            f"{self._paste_command} {flag} -b {name} -t {self.label}"
            for name, (_, flag) in named.items()
        ]
        # Copy mode would drop the brackets, and a paste into a dead pane crashes tmux 3.3.
        live = " ; ".join([f"copy-mode -q -t {self.label}", *pastes])
        guarded = [
            "if-shell",
            "-F",
            "-t",
            self.label,
            "#{||:#{pane_dead},#{pane_input_off}}",
            "display -p refused",
            live,
        ]
        with storage.scratch_dir() as folder:
            for name, (data, _) in named.items():
                with open(f"{folder}/{name}", "wb") as file:
                    file.write(data)
            try:
                if self._run(
                    *(["load-buffer", "-b", name, literal(f"{folder}/{name}")] for name in named),
                    guarded,
                ):
                    raise LlmError(f"pane {self.label} takes no input")
            except LlmError:
                for name in named:
                    with suppress(LlmError):
                        self._server.run(["delete-buffer", "-b", name])
                raise

    def _windows(self) -> tuple[str, str, bool]:
        """This pane's window, the editor's, and whether another pane is zoomed over this one."""
        question = "#{window_id} #{&&:#{window_zoomed_flag},#{!=:#{pane_active},1}}"
        own, home = self._run(self._ask(question), self._ask("#{window_id}", self._home))
        window, _, covered = own.partition(" ")
        return window, home, covered == "1"

    def out_of_reach(self) -> str | None:
        way = f"`zellij run -- tmux attach -t {self.label}` or :Llm peek shows it"
        return None if self._home else f"it runs in tmux, and Neovim does not: {way}"

    def visible(self) -> bool:
        window, home, covered = self._windows()
        return self._home is not None and window == home and not covered

    def show(self, split: Split, focus: bool) -> None:
        self.fit(None)
        window, home, covered = self._windows()
        if window != home and self._home:
            layout.place(self._server, self._home, split, ["join-pane", "-d", "-s", self.label])
        elif covered:
            self._run(["resize-pane", "-Z", "-t", self.label])
        if focus:
            self._run(["select-pane", "-t", self.label])
        self._moved()

    def hide(self) -> None:
        (session,) = self._run(self._ask("#{session_id}"))
        self._run(
            # With no name, 3.7 crashes.
            ["break-pane", "-d", "-n", "agent", "-s", self.label, "-t", f"{session}:"],
            ["set-option", "-wu", "-t", self.label, "automatic-rename"],  # which a name turns off
        )
        self._moved()

    def close(self) -> None:
        self._run(["kill-pane", "-t", self.label])
        with suppress(LlmError):  # it may have been the server's last
            history.give_back(self._server)
