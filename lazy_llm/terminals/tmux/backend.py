"""Listing and opening tmux panes."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from lazy_llm.config import Split
from lazy_llm.errors import LlmError
from lazy_llm.system import storage
from lazy_llm.system.processes import Process
from lazy_llm.terminals.base import Backend, Launch, Terminal
from lazy_llm.terminals.tmux import history, layout
from lazy_llm.terminals.tmux.layout import TAG
from lazy_llm.terminals.tmux.pane import Pane
from lazy_llm.terminals.tmux.server import Server, literal

LAUNCHER = Path(__file__).with_name("launcher.py")
LAUNCH_SECONDS = 10
FIELDS = ("pane_id", "pane_pid", "pane_tty", "window_id", TAG, "@AI_PANE_ID", "@AI_TOOL")
LISTING = " ".join(f"#{{{name}}}" for name in FIELDS)
EDITOR_VARIABLES = (
    "NVIM",
    "NVIM_LISTEN_ADDRESS",
    "VIM",
    "VIMRUNTIME",
    "MYVIMRC",
    "COLUMNS",
    "LINES",
)


class Tmux(Backend):
    shows_styles = True

    def __init__(self, server: Server | None = None) -> None:
        self.server = server or Server()
        self.home = os.environ.get("TMUX_PANE")

    def terminals(self) -> list[Terminal]:
        listing = (
            line.split(" ", len(FIELDS) - 1)
            for line in self.server.run(["list-panes", "-a", "-F", LISTING])
        )
        rows = {row[0]: row for row in listing if len(row) == len(FIELDS) and row[1].isdigit()}
        home_window, _, named, tool = rows[self.home][3:] if self.home in rows else ("", "", "", "")
        chosen = self.resolve(named) or self.resolve(os.environ.get("AI_PANE", ""))
        panes: list[Terminal] = []
        for label, pid, tty, window, tag, *_ in rows.values():
            if label != self.home and (root := Process.find(int(pid))):
                pane = Pane(self.server, label, root, tty, self.home)
                pane.here, pane.hint = window == home_window, tool if label == chosen else None
                # respawn-pane keeps a pane's options, but what runs in it then is not ours.
                pane.tag = tag.removeprefix(f"{pid}:") if tag.startswith(f"{pid}:") else ""
                panes.append(pane)
        return panes

    def resolve(self, target: str) -> str | None:
        """The pane id for any tmux target, such as "work:1.2"."""
        if not target:
            return None
        try:
            # capture-pane fails on a target that does not exist, where display-message would pick
            # another.
            check = ["capture-pane", "-p", "-S0", "-E0", "-t", target]
            return self.server.run(check, ["display-message", "-p", "-t", target, "#{pane_id}"])[-1]
        except LlmError:
            return None

    def start(
        self, launch: Launch, cwd: Path, split: Split, tag: str, output: Callable[[bytes], None]
    ) -> Terminal:
        env = {name: value for name, value in os.environ.items() if name not in EDITOR_VARIABLES}
        order = {
            "argv": list(launch.argv),
            "cwd": str(cwd),
            "env": {**env, "PWD": str(cwd), **launch.env},
        }
        with storage.scratch_dir() as folder:
            pipe = Path(folder, "order")
            os.mkfifo(pipe, 0o600)
            label, pid, tty = self._open(
                None if launch.hidden else split,
                cwd,
                [sys.executable, "-SI", str(LAUNCHER), str(pipe)],
            ).split(" ")
            pane = Pane(
                self.server, label, Process.find(int(pid)) or Process(int(pid), 0), tty, self.home
            )
            pane.tag, pane.here = tag, True
            self.server.run(["set-option", "-p", "-t", label, TAG, f"{pid}:{tag}"])
            if launch.reads_scrollback:
                history.keep(self.server, label)
            pane.watch(output)
            writer = threading.Thread(
                target=pipe.write_text, args=[json.dumps(order), "ascii"], daemon=True
            )
            writer.start()
            writer.join(LAUNCH_SECONDS)
            if writer.is_alive():
                pipe.read_bytes()  # frees the writer
                pane.unwatch()
                raise LlmError(f"nothing started in pane {label}")
        return pane

    def _open(self, split: Split | None, cwd: Path, argv: list[str]) -> str:
        report = "#{pane_id} #{pane_pid} #{pane_tty}"
        arguments = ["-dP", "-F", report, "-c", literal(cwd), "--", *argv]
        with history.for_new_pane(self.server, ["-t", self.home] if self.home else []):
            if split is None:
                return layout.apart(self.server, self.home, arguments)
            return layout.place(self.server, self.home, split, ["split-window", *arguments])[0]
