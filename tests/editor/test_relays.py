"""Agents behind a nested pty: those that our keys reach, and those that they do not."""

import shlex
import shutil
import signal
import sys

import pytest

from tests.harness.commands import Shell
from tests.harness.world import ROOT

SCRIPT = shutil.which("script")
DEMO = [sys.executable, "-SI", str(ROOT / "lazy_llm/demo.py")]
ADD_ON = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
# Runs a command in a terminal of its own and shows its output, but passes it no key.
TOOL_RUNNER = """
import os, pty, sys, tty
tty.setcbreak(0)
pid, master = pty.fork()
if not pid:
    os.execvp("sh", ["sh", "-c", sys.argv[1]])
while True:
    os.write(1, os.read(master, 1000))
"""

pytestmark = pytest.mark.skipif(not SCRIPT, reason="script is not installed")


def script(command):
    if sys.platform != "linux":
        return [SCRIPT, "-q", "/dev/null", *command]
    return [SCRIPT, "-qc", shlex.join(command), "/dev/null"]


def run(editor, label, command, shows):
    editor.agent_type(shlex.join(command) + "\r", label)
    editor.until(lambda: shows in editor.agent_screen(label))


def nested_shell(editor, label, relay):
    # With the r in octal, the echo of this line cannot pass for the prompt, wherever it wraps.
    run(editor, label, relay(["env", r"PS1=inne\162$ ", "bash", "--norc"]), "\ninner$")


@pytest.mark.parametrize(
    "relay", [script, lambda command: [*ADD_ON, *command]], ids=["script", "add-on"]
)
def test_one_that_was_started_by_hand_is_used_and_its_shell_is_not(world, backend, relay):
    editor = world.editor(options={"agent": "demo", "backend": backend})
    label = editor.shell(backend)
    nested_shell(editor, label, relay)
    run(editor, label, DEMO, "demo>")
    assert "You wrote 2 line(s)" in editor.ask("one\ntwo")
    assert editor.terminal() == label

    editor.agent_type("\x1a", label)
    editor.until(lambda: "Stopped" in editor.agent_screen(label))
    editor.send("touch x")
    editor.wait_kind("held.suspended")
    editor.agent_type("kill -9 %1\r", label)
    editor.wait_state("CLOSED")
    assert editor.queue() == [("unsent", "touch x")]
    assert "touch x" not in editor.agent_screen(label)


def test_a_suspended_relay_holds_the_queue(world):
    editor = world.editor(options={"agent": "demo"})
    pane = editor.shell("tmux")
    run(editor, pane, script(DEMO), "demo>")
    editor.ask("one")
    editor.agent_processes()[1].send_signal(signal.SIGSTOP)
    editor.until(lambda: "Stopped" in world.screen(pane))
    editor.send("touch x")
    editor.wait_kind("held.suspended")
    assert "touch x" not in world.screen(pane)


@pytest.mark.parametrize("mode", ["lines", "editor"])
def test_the_inner_terminal_says_how_a_launched_one_reads(world, scripted, backend, mode):
    editor = scripted(backend, {"cmd": script(world.repl(mode)["cmd"]), "ready": ["^> $"]})
    assert editor.ask("one\ntwo") == "Reply to: one"
    editor.send("x" * 5000)
    if mode == "lines":
        assert "cut a line" in editor.wait_kind("unsent.other")
    else:
        editor.wait_responses(2)
    assert world.received() == ["one\ntwo", "x" * 5000][: 1 if mode == "lines" else 2]
    editor.agent_type("\x04")
    editor.wait_state("CLOSED")


def test_the_shell_commands_find_it_and_never_type_at_the_shell_behind_a_relay(world):
    shell, editor = Shell(world), world.editor()
    pane = editor.shell("tmux")
    nested_shell(editor, pane, script)
    status, _, _ = shell.finish(shell.start("llm-send", "-t", pane), "touch x")
    assert status != 0
    assert "touch x" not in world.screen(pane)
    run(editor, pane, DEMO, "demo>")
    assert "Demo reply 1" in shell.finish(shell.start("llm-send", "--wait"), "hello")[1]
    assert "Demo reply 1" in shell.finish(shell.start("llm-pull"))[1]


HOSTS = {
    # With no status line or command line, its terminal is as large as the pane.
    "editor": ["nvim", "--clean", "--cmd", "set ls=0 ch=0", "-c", f"terminal {shlex.join(DEMO)}"],
    "tmux": ["env", "-u", "TMUX", "tmux", "-S", "../inner", "-f", "/dev/null", "new", *DEMO],
    "tool": [sys.executable, "-c", TOOL_RUNNER, f"{shlex.join(DEMO)}; exit"],
    "tool behind script": script([sys.executable, "-c", TOOL_RUNNER, f"{shlex.join(DEMO)}; exit"]),
    "script fed by a pipe": ["sh", "-c", f"sleep 600 | {shlex.join(script(DEMO))}"],
}


@pytest.mark.parametrize("host", HOSTS)
def test_one_that_keys_would_not_reach_is_not_taken(world, host):
    pane = world.tmux("split-window", "-dPF", "#{pane_id}", "-c", world.project, *HOSTS[host])
    world.until(lambda: "demo>" in world.screen(pane))
    if host == "editor":  # not even where the user names the pane
        world.tmux("set-option", "-w", "-t", "%0", "@AI_PANE_ID", pane)
        world.tmux("set-option", "-w", "-t", "%0", "@AI_TOOL", "demo")
    assert [one for one in world.editor().request("list") if one.get("terminal")] == []
