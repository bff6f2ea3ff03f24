"""A real Neovim with the plugin."""

import json
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pynvim

from tests.harness.waiting import until

HERE = Path(__file__).resolve().parent


class Editor:
    """Embedded, or with `screen=True` drawn in a tmux pane of its own.

    `options` go to setup(); None calls no setup(). Either way its `pane` is where it thinks it is.
    """

    def __init__(
        self,
        world,
        options=(),
        screen=False,
        pane=None,
        env=None,
        plugin=HERE.parents[1],
        tmux=True,
    ):
        self.world = world
        given = None if options is None else {"python": sys.executable, **dict(options)}
        settings = {
            "plugin": str(plugin),
            "options": given and {k: v for k, v in given.items() if v is not None},
        }
        env = {"LAZY_LLM_TEST": json.dumps(settings), **(env or {})}
        argv = [str(world.bin / "nvim"), "-i", "NONE", "-n", "-u", str(HERE / "init.lua")]
        if screen:
            address = world.root / f"nvim-{len(world.editors)}"
            variables = [word for name, value in env.items() for word in ("-e", f"{name}={value}")]
            where = ["split-window", "-t", pane] if pane else ["new-window"]
            place = [*where, "-P", "-F", "#{pane_id}", "-c", world.project, *variables]
            self.pane = world.tmux(*place, *argv, "--listen", address)
            self.nvim = world.until(lambda: self._connect(address))
        else:
            self.pane = pane or world.panes()[0]
            env = (world.inside(self.pane) if tmux else world.env) | env
            argv = [
                "env",
                "-i",
                *(f"{name}={value}" for name, value in env.items()),
                *argv,
                "--embed",
                "--headless",
            ]
            self.nvim = pynvim.attach("child", argv=[*argv, "--cmd", f"cd {world.project}"])
        world.until(lambda: self.nvim.vvars["vim_did_enter"])
        self.pid, self.connected = self.nvim.call("getpid"), True

    @staticmethod
    def _connect(address):
        with socket.socket(socket.AF_UNIX) as probe:
            listening = probe.connect_ex(str(address)) == 0
        return listening and pynvim.attach("socket", path=str(address))

    def lua(self, code, *arguments):
        return self.nvim.exec_lua(code, *arguments)

    def command(self, line):
        self.nvim.command(line)

    def keys(self, keys):
        """Real keys; the leader is Space."""
        self.nvim.input(keys)

    def until(self, condition, **arguments):
        __tracebackhide__ = True
        return self.world.until(condition, **arguments)

    def send(self, text):
        self.lua("require('lazy_llm').send(...)", text)

    def status(self):
        return self.lua("return require('lazy_llm').status()")

    def is_ready(self, name):
        """Whether this agent is the target, and has nothing to do."""
        return self.status().items() >= {"agent": name, "state": "READY", "queued": 0}.items()

    def agents(self):
        return {
            agent["agent"]: agent for agent in self.lua("return require('lazy_llm.state').agents")
        }

    def wait_state(self, state, queued=0):
        __tracebackhide__ = True
        self.until(
            lambda: (status := self.status())["state"] == state and status["queued"] == queued
        )

    def events(self, name):
        """The data of each `User LazyLlm<name>` so far."""
        return self.lua("return Seen.events['LazyLlm' .. ...] or {}", name)

    def states(self):
        return [
            event["state"] for event in self.events("State") if event["state"] != event["previous"]
        ]

    def wait_responses(self, count):
        __tracebackhide__ = True
        self.until(lambda: len(self.events("Response")) >= count)
        return [event["text"] for event in self.events("Response")]

    def ask(self, text):
        """Send, and wait for the response."""
        __tracebackhide__ = True
        count = len(self.events("Response"))
        self.send(text)
        response = self.wait_responses(count + 1)[count]
        self.wait_state("READY")
        return response

    def notices(self, *kinds):
        """The text of every notice so far, or of those of these kinds, used up or not."""
        if not kinds:
            return self.lua("return Seen.notices")
        return self.lua("return Seen.of_kinds({ ... })", *kinds)

    def kinds(self):
        """The kind of each of `notices()`; empty where it has none."""
        return self.lua("return Seen.kinds")

    def wait_kind(self, kind, naming=""):
        """The text of the first notice of this kind, or of one under it.

        "held" takes "held.draft". The notice is used up, so that it cannot satisfy a later wait.
        Where others of the kind may come first, `naming` is a datum that tells this one from them.
        """
        __tracebackhide__ = True
        return self.until(lambda: self.lua("return Seen.take_kind(...)", kind, naming))

    # Each of these is one request: between two, the plugin may wipe the buffer.
    def lines(self):
        return self.nvim.api.buf_get_lines(0, 0, -1, True)

    def buffer_name(self):
        return self.nvim.api.buf_get_name(0)

    def option(self, name):
        return self.nvim.api.get_option_value(name, {})

    def prompt_text(self):
        """Empty unless there is exactly one prompt buffer."""
        return "\n".join(self.nvim.call("getbufline", "lazy-llm://prompt", 1, "$"))

    def scratch(self, lines=("",)):
        self.command("enew!")
        self.nvim.current.buffer[:] = list(lines)

    def pull(self, selector=""):
        """The text that :LlmPull puts in a new buffer."""
        __tracebackhide__ = True
        self.scratch()
        self.command(f"LlmPull {selector}")
        self.until(lambda: len(self.lines()) > 1)
        slicing = self.nvim.api.create_namespace("lazy_llm.writer")  # marked until the last slice
        self.until(lambda: not self.nvim.api.buf_get_extmarks(0, slicing, 0, -1, {}))
        return "\n".join(self.lines()[1:])

    def request(self, method, **params):
        """The engine's reply to one request."""
        self.lua("Seen.request(...)", method, params)
        reply = self.until(lambda: self.lua("return Seen.reply"))
        assert "error" not in reply, reply
        return reply.get("result")

    def queue(self):
        return [(row["status"], row["preview"]) for row in self.request("queue.list")]

    def terminal(self, name=None):
        """Where an agent is: "%3" or "buffer 7"."""
        return self.until(
            lambda: self.agents().get(name or self.status().get("agent"), {}).get("terminal")
        )

    def agent_screen(self, label=None):
        label = label or self.terminal()
        if label.startswith("%"):
            return self.world.screen(label)
        return "\n".join(self.nvim.api.buf_get_lines(int(label.split()[1]), -61, -1, False))

    def agent_type(self, keys, label=None):
        """Type into the agent's terminal as its user would, behind the plugin's back."""
        label = label or self.terminal()
        if label.startswith("%"):
            self.world.type(label, keys)
        else:
            self.lua(
                "local b, keys = ...; vim.api.nvim_chan_send(vim.bo[b].channel, keys)",
                int(label[7:]),
                keys,
            )

    def agent_processes(self, label=None):
        label = label or self.terminal()
        if label.startswith("%"):
            root = psutil.Process(int(self.world.tmux("display", "-p", "-t", label, "#{pane_pid}")))
        else:
            root = psutil.Process(self.lua("return vim.b[...].terminal_job_pid", int(label[7:])))
        return [root, *root.children(recursive=True)]

    def shell(self, backend):
        """A shell beside the editor, as a pane or a :terminal. Returns its label."""
        if backend == "tmux":
            return self.world.shell(beside=self.pane)
        self.command("botright vsplit | terminal")
        label = f"buffer {self.nvim.current.buffer.number}"
        self.command("normal! G")
        self.command("wincmd p")
        self.until(lambda: "shell$" in self.agent_screen(label))
        return label

    def host_pid(self):
        return self.lua("return require('lazy_llm.host').pid()")

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        self.wait_gone()

    def wait_gone(self):
        """An embedded one is ours to reap, as the id of a zombie still answers."""
        with suppress(ChildProcessError):
            until(
                lambda: os.waitpid(self.pid, os.WNOHANG)[0], lambda: "the editor is still running"
            )
        self.disconnect()

    def disconnect(self):
        if self.connected:
            self.connected = False
            with suppress(Exception):
                self.nvim.close()

    def explain(self):
        if not self.connected or self.nvim.api.get_mode()["blocking"]:
            return "--- an editor is gone or blocked"
        agents = self.agents()
        hidden = [
            self.agent_screen(a["terminal"])
            for a in agents.values()
            if a.get("terminal", "%")[0] != "%"
        ]
        messages = self.nvim.call("execute", "messages")
        notices = [
            f"[{kind}] {notice}" for notice, kind in zip(self.notices(), self.kinds(), strict=False)
        ]
        return "\n".join(
            map(str, ["--- editor", agents, *notices, messages, *(s.rstrip() for s in hidden)])
        )
