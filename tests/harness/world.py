"""A throwaway home, project and tmux server. Nothing of the real environment gets in."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.harness import own
from tests.harness.editor import Editor
from tests.harness.waiting import until

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools" / os.environ.get("LAZY_LLM_TEST_TOOLS", "newest") / "bin"
TMUX = (
    ROOT / ".tools" / (os.environ.get("LAZY_LLM_TEST_TMUX") or TOOLS.parent.name) / "bin" / "tmux"
)
SYSTEM_PROGRAMS = ("bash", "cat", "env", "git", "ps", "sh", "sleep", "stty", "touch")


class World:
    def __init__(self):
        self.root = Path(
            tempfile.mkdtemp(prefix="llm-", dir="/tmp")
        ).resolve()  # short, for socket paths
        self.home, self.project, self.bin = (
            self.root / "home",
            self.root / "project",
            self.root / "bin",
        )
        for folder in (self.home, self.project, self.bin):
            folder.mkdir()
        self.state = self.home / ".local/state/lazy-llm"
        self.socket = str(self.root / "tmux")
        self.log = self.root / "model.jsonl"
        self.editors = []
        # A PATH of its own, so that no test can find an agent that is installed on this machine.
        for name in SYSTEM_PROGRAMS:
            if path := shutil.which(name, path=os.defpath):
                (self.bin / name).symlink_to(path)
        for program in (TOOLS / "nvim", TMUX):
            (self.bin / program.name).symlink_to(program)
        self.script("python3", f'exec {shlex.quote(sys.executable)} "$@"')
        self.env = {
            "HOME": str(self.home),
            "PATH": str(self.bin),
            "SHELL": str(self.bin / "bash"),
            "TERM": "xterm-256color",
            "LC_ALL": os.environ.get("LAZY_LLM_TEST_LOCALE", "C.UTF-8"),
            "NVIM_LOG_FILE": str(self.root / "nvim.log"),
            "LAZY_LLM_RUNTIME_DIR": str(self.root / "run"),
        }
        self.site = self.root / "site"  # packages that only the shell commands have
        for folder in own.adapter_folders(own.OWN) if own.OWN else ():
            shutil.copytree(folder, self.home / ".config/nvim/lazy_llm_agents" / folder.name)
            own.install(folder, self.site)
        (self.home / ".bashrc").write_text("PS1='shell$ '\n")
        (self.root / "tmux.conf").write_text(
            "set -g escape-time 0\nset -g status off\nset -g default-command bash\n"
        )
        self.start_server()

    def script(self, name, body):
        path = self.bin / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return str(path)

    def server_command(self):
        options = ["-u", "-S", self.socket, "-f", str(self.root / "tmux.conf")]
        session = [
            "new-session",
            "-d",
            "-s",
            "main",
            "-x",
            "200",
            "-y",
            "50",
            "-c",
            str(self.project),
        ]
        return [str(TMUX), *options, *session]

    def start_server(self):
        subprocess.run(self.server_command(), env=self.env, check=True)

    def tmux(self, *arguments):
        argv = [TMUX, "-u", "-S", self.socket, *map(str, arguments)]
        done = subprocess.run(
            argv, env=self.env, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def panes(self):
        return self.tmux("list-panes", "-a", "-F", "#{pane_id}").split()

    def screen(self, pane):
        return self.tmux("capture-pane", "-p", "-t", pane)

    def type(self, pane, keys):
        self.tmux("send-keys", "-t", pane, "-H", *(f"{byte:x}" for byte in keys.encode()))

    def shell(self, beside=None, cwd=None):
        """A pane at a shell prompt, beside another or in a window of its own."""
        where = ["split-window", "-h", "-t", beside] if beside else ["new-window"]
        pane = self.tmux(*where, "-dP", "-F", "#{pane_id}", "-c", cwd or self.project)
        self.until(lambda: "shell$" in self.screen(pane))
        return pane

    def inside(self, pane):
        """The environment of a program in this pane."""
        return self.env | {"TMUX": f"{self.socket},0,0", "TMUX_PANE": pane}

    def editor(self, **arguments):
        """See Editor for the arguments."""
        editor = Editor(self, **arguments)
        self.editors.append(editor)
        return editor

    def received(self, kind="prompt"):
        """What the model got: the ground truth for a send."""
        lines = self.log.read_text(encoding="utf-8").split("\n")[:-1] if self.log.exists() else []
        return [record["text"] for record in map(json.loads, lines) if record["kind"] == kind]

    def repl(self, *mode, **patterns):
        """The options of a marker agent that answers from the rig's script."""
        return {
            "cmd": [
                sys.executable,
                "-S",
                str(ROOT / "tests/harness/repl.py"),
                str(self.log),
                *mode,
            ],
            **patterns,
        }

    def until(self, condition, **arguments):
        __tracebackhide__ = True
        return until(condition, self.explain, **arguments)

    def explain(self):
        parts = []
        for editor in self.editors:
            with suppress(Exception):
                parts.append(editor.explain())
        with suppress(AssertionError):
            parts += [f"--- pane {pane}\n{self.screen(pane).rstrip()}" for pane in self.panes()]
        return "\n".join(
            line.rstrip() for line in "\n".join(parts).split("\n") if line.strip("~│ ")
        )

    def processes(self):
        """Those that this world started: they have its home."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home):
                    found.append(process)
        return found

    def close(self):
        for editor in self.editors:
            editor.disconnect()
        while processes := self.processes():
            for process in processes:
                with suppress(psutil.Error):
                    process.kill()
        shutil.rmtree(self.root, ignore_errors=True)
