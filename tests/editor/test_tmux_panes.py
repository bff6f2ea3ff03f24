"""What differs between releases of tmux, and where panes go.

CI runs these on the oldest and on the newest.
"""

import sys

import pytest

from lazy_llm.terminals.tmux.backend import Tmux
from lazy_llm.terminals.tmux.server import Server
from tests.harness.sandbox import reply

RECORDER = """
import os, sys, tty
tty.setraw(0)
print("\\x1b[?2004hlistening", flush=True)
with open(sys.argv[1], "wb", buffering=0) as log:
    while True:
        log.write(os.read(0, 4096))
"""


def ask(world, pane, question):
    return world.tmux("display", "-p", "-t", pane, question)


def geometry(world, pane):
    return tuple(
        map(int, ask(world, pane, "#{pane_left} #{pane_top} #{pane_width} #{pane_height}").split())
    )


def open_another(editor, name):
    editor.command("Llm open! mine")
    editor.until(lambda: editor.agents().get(name, {}).get("state") == "READY")
    return editor.terminal(name)


def test_every_byte_arrives_as_it_is(world, monkeypatch):
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    log = world.root / "bytes"
    label = world.tmux("new-window", "-dP", "-F", "#{pane_id}", sys.executable, "-c", RECORDER, log)
    world.until(lambda: "listening" in world.screen(label) and log.exists())
    pane = next(pane for pane in Tmux(Server(world.socket)).terminals() if pane.label == label)
    text, keys = "a\\b\n\t\u00ad\u200b\U000e0041\U0010fffd 日本", bytes(range(256))
    pane.paste(text, b"\x7f\r")
    pane.press(keys + b"END")
    world.until(lambda: log.read_bytes().endswith(b"END"))
    assert log.read_bytes() == b"\x1b[200~" + text.encode() + b"\x1b[201~\x7f\r" + keys + b"END"


@pytest.mark.parametrize("own", ["", "2500"])
def test_scrollback_lasts_for_each_agent_and_the_users_limit_comes_back(world, scripted, own):
    if own:
        world.tmux("set-option", "-t", "main", "history-limit", own)
    options = world.tmux("show-options", "-t", "main")
    editor = scripted()
    editor.ask("hello")
    second = open_another(editor, "mine-2")
    editor.command("Llm close")
    editor.until(lambda: second not in world.panes())
    # As when the user's config is read again.
    world.tmux("set-option", "-g", "history-limit", "2000")
    editor.command("Llm use mine")
    assert editor.ask("[[say long]]") == reply("long")
    editor.agent_type("\x03")
    editor.wait_state("CLOSED")
    world.until(lambda: world.tmux("show-options", "-t", "main") == options)


def test_a_hidden_agents_window_is_named_as_any_other(world, scripted):
    editor = scripted()
    editor.ask("hello")
    pane = editor.terminal()
    editor.command("Llm toggle")
    editor.until(lambda: ask(world, pane, "#{window_panes} #{automatic-rename}") == "1 1")


@pytest.mark.parametrize("side", ["right", "left", "above", "below"])
def test_agents_share_their_side(world, scripted, side):
    editor = scripted(options={"split": {"side": side}})
    editor.ask("hello")
    first, code = editor.terminal(), geometry(world, editor.pane)
    left, top, width, height = geometry(world, first)
    second = open_another(editor, "mine-2")

    def check():
        assert geometry(world, editor.pane) == code
        for pane in (first, second):
            x, y, columns, rows = geometry(world, pane)
            assert (
                (x, columns) == (left, width)
                if side in ("left", "right")
                else (y, rows) == (top, height)
            )

    check()
    editor.command("Llm toggle")
    editor.until(lambda: ask(world, first, "#{window_panes}") == "2")
    editor.command("Llm toggle")
    editor.until(lambda: ask(world, first, "#{window_panes}") == "3")
    check()


def test_a_hand_started_agent_shares_its_side_and_a_shell_does_not(world, scripted):
    editor = scripted()
    shell = world.tmux("split-window", "-dP", "-F", "#{pane_id}", "-t", editor.pane)
    agent = world.shell(beside=editor.pane)
    world.type(agent, " ".join(world.repl()["cmd"]) + "\r")
    world.until(lambda: "\n>" in world.screen(agent))
    before = [geometry(world, pane) for pane in (editor.pane, shell)]
    editor.command("Llm open demo")
    editor.until(lambda: editor.agents().get("demo", {}).get("state") == "READY")
    assert [geometry(world, pane) for pane in (editor.pane, shell)] == before
    assert geometry(world, editor.terminal("demo"))[0] == geometry(world, agent)[0]


def test_a_side_that_is_full_gives_way(world, scripted):
    editor = scripted()
    world.tmux("resize-window", "-t", editor.pane, "-y", "2")
    editor.ask("hello")
    assert open_another(editor, "mine-2") in world.panes()


def test_an_editor_in_a_floating_pane_opens_and_shows_its_agent(world, scripted):
    if "new-pane" not in world.tmux("list-commands"):
        pytest.skip("this tmux has no floating panes")
    editor = scripted(pane=world.tmux("new-pane", "-P", "-F", "#{pane_id}"))
    assert editor.ask("hello") == "Reply to: hello"
    for panes in ("1", "3"):
        editor.command("Llm toggle")
        editor.until(lambda panes=panes: ask(world, editor.terminal(), "#{window_panes}") == panes)
    assert ask(world, editor.terminal(), "#{pane_floating_flag} #{pane_at_right}") == "0 1"
