"""The agent's own screen in a float, with a marker agent."""

import os
import re
import sys

import pytest

from lazy_llm.terminals.tmux.backend import Tmux
from lazy_llm.terminals.tmux.server import Server
from tests.harness.peeking import peek, wait_closed, wait_peek
from tests.harness.world import ROOT

LEAVE = "<C-\\><C-n>"
CODE = [f"code {number}" for number in range(1, 61)]


@pytest.fixture
def start(scripted, world, backend):
    def start(*arguments, hidden=True, size=(100, 30), **options):
        program = [sys.executable, "-S", str(ROOT / "tests/harness/chooser.py"), str(world.log)]
        agent = {"cmd": [*program, *arguments], "ready": ["^> *$"], "waiting": [r"Which one\?"]}
        editor = scripted(backend, agent, options, screen=True)
        resize(editor, *size)
        editor.scratch(CODE)
        editor.request("open")
        if hidden:
            editor.request("toggle")
            editor.until(lambda: editor.nvim.options["columns"] == size[0])
        if not arguments:
            editor.wait_state("READY")
        return editor

    return start


def resize(editor, columns, rows):
    editor.world.tmux("resize-window", "-t", editor.pane, "-x", columns, "-y", rows)
    editor.until(lambda: editor.nvim.options["lines"] == rows)


def command(editor, name):
    editor.command(f"Llm command! {name}")


def typed(editor):
    log = editor.world.log
    return log.read_bytes() if log.exists() else b""


def size(editor):
    device = f"/proc/{editor.agent_processes()[0].pid}/fd/0"
    handle = os.open(device, os.O_RDONLY | os.O_NOCTTY)
    try:
        return os.get_terminal_size(handle)
    finally:
        os.close(handle)


def wait_drawn(editor, *patterns):
    """On the editor's own screen, with its colours."""
    __tracebackhide__ = True

    def drawn():
        screen = editor.world.tmux("capture-pane", "-pe", "-t", editor.pane)
        return all(re.search(pattern, screen) for pattern in patterns)

    editor.until(drawn)


def in_menu(editor):
    command(editor, "/menu")
    wait_peek(editor, "apple")
    editor.keys(" llma")
    wait_peek(editor, "apple", entered=True)


def test_every_key_arrives_in_order_whatever_the_maps(start):
    editor = start()
    editor.command("tnoremap <Esc> <C-\\><C-n>")
    editor.command("tnoremap <C-h> <C-\\><C-n><C-w>h")
    editor.command("tnoremap jk <C-\\><C-n>")
    in_menu(editor)
    editor.keys("a<Esc>é")
    editor.until(lambda: len(typed(editor)) == 4)  # a busy Neovim drops unread keys at a CTRL-C
    editor.keys("<C-c><Up><S-Tab><C-h>jk<C-w>")
    expected = "a\x1bé\x03\x1b[A\x1b[Z\x08jk\x17".encode()
    editor.until(lambda: typed(editor) == expected)
    editor.nvim.api.paste("one\ntwo ✓", False, -1)
    editor.keys("z")
    editor.until(lambda: typed(editor) == expected + "\x1b[200~one\ntwo ✓\x1b[201~z".encode())
    editor.keys(LEAVE)
    wait_closed(editor)
    assert editor.lines() == CODE
    assert len(editor.nvim.windows) == 1


def test_a_terminals_own_maps_come_back(scripted):
    editor = scripted("terminal", screen=True)
    editor.command("autocmd TermOpen * tnoremap <buffer> q <C-\\><C-n>")
    editor.ask("hello")
    buffer = int(editor.terminal().split()[1])
    editor.keys(" llmV")
    wait_peek(editor, entered=True)
    editor.keys("quiz")
    wait_peek(editor, "quiz", entered=True)
    editor.keys(LEAVE)
    wait_closed(editor)
    maps = editor.nvim.api.buf_get_keymap(buffer, "t")
    assert [(map["lhs"], map["rhs"]) for map in maps] == [("q", "<C-\\><C-N>")]


def test_it_is_whole_and_in_colour_at_any_size_and_leaves_the_size(start):
    editor = start()
    before = size(editor)
    in_menu(editor)
    editor.keys("<Down>")
    wait_drawn(editor, r"TOP\.+RIGHT", r"41m(\x1b\[\d+m)*pear", "Which one", r"CTRL-\\ CTRL-N")
    resize(editor, 50, 14)
    wait_drawn(editor, r"TOP\.{1,42}RIGHT", "Which one", r"CTRL-\\ CTRL-N")
    resize(editor, 100, 30)
    editor.until(lambda: size(editor).lines > 14)
    editor.keys(LEAVE)
    wait_closed(editor)
    editor.until(lambda: size(editor) == before)


@pytest.mark.parametrize("side", ["right", "below"])
def test_an_agent_in_sight_is_whole_too_and_the_layout_comes_back(start, world, side):
    editor = start(hidden=False, split={"side": side, "size": 0.7})
    before = size(editor), world.tmux("display", "-p", "-t", editor.pane, "#{window_layout}")
    command(editor, "/menu")
    editor.wait_state("WAITING")
    assert not peek(editor)
    editor.keys(" llma")
    wait_peek(editor, "Which one", entered=True)
    wait_drawn(editor, r"TOP\.+RIGHT", "Which one", r"CTRL-\\ CTRL-N")
    editor.keys(LEAVE)
    wait_closed(editor)
    editor.until(
        lambda: (
            world.tmux("display", "-p", "-t", editor.pane, "#{window_visible_layout}") == before[1]
        )
    )
    assert size(editor) == before[0]


def test_keys_just_after_a_menus_end_reach_nothing(start):
    editor = start()
    in_menu(editor)
    editor.keys("<Down><CR>dd")
    wait_drawn(editor, "keys are ignored")
    editor.keys("dGiharm")
    wait_closed(editor)
    assert editor.lines() == CODE
    assert editor.agent_screen().rstrip().endswith("chose pear\n>")


def test_at_a_prompt_it_stays_until_a_menu_opened_in_it_ends(start):
    editor = start()
    editor.keys(" llmV")
    wait_peek(editor, ">", entered=True)
    editor.keys("hello<CR>")
    wait_peek(editor, "heard", entered=True)
    editor.keys("/menu<CR>")
    editor.wait_state("WAITING")
    wait_peek(editor, "apple", entered=True)
    editor.keys("<CR>")
    wait_closed(editor)


def test_other_programs_see_that_a_peeked_pane_is_attended(scripted, world, monkeypatch):
    editor = scripted(screen=True)
    editor.ask("hello")
    monkeypatch.setenv("PATH", str(world.bin))
    monkeypatch.delenv("TMUX_PANE", raising=False)
    panes = Tmux(Server(world.socket)).terminals()
    (pane,) = (pane for pane in panes if pane.label == editor.terminal())
    assert not pane.screen().attended
    editor.keys(" llmV")
    wait_peek(editor, entered=True)
    assert pane.screen().attended
    editor.keys(LEAVE)
    editor.until(lambda: not pane.screen().attended)


@pytest.mark.parametrize("question", ["Which one?", "A screen that no pattern knows"])
def test_a_menu_comes_without_focus_keeps_off_the_cursor_and_goes(start, question):
    editor = start(question)
    assert not wait_peek(editor, "apple")["entered"]
    for keys, line in (("L", 28), ("H", 1), ("M", 14)):
        editor.keys(keys)
        editor.until(lambda line=line: editor.nvim.call("winline") == line)
        editor.until(lambda line=line: not peek(editor)["top"] <= line <= peek(editor)["bottom"])
        wait_drawn(editor, r"41m(\x1b\[\d+m)*apple", "plum", "<leader>llma")
    editor.command("tabnew")
    wait_peek(editor, "apple")
    editor.agent_type("\r")
    wait_closed(editor)


def test_a_closed_float_stays_closed_for_that_menu_but_answer_enters_it(start):
    editor = start("Which one?")
    wait_peek(editor, "apple")
    editor.keys("<Esc>")
    wait_closed(editor)
    editor.send("hello")
    assert ":Llm peek" in editor.wait_kind("held.dialog")
    assert not peek(editor)
    editor.keys(" llma")
    wait_peek(editor, "apple", entered=True)
    editor.keys("<CR>")
    wait_closed(editor)
    editor.wait_state("READY")
    command(editor, "/menu")
    wait_peek(editor, "apple")


def test_it_waits_for_the_command_line_window_and_goes_when_the_agent_is_shown(start):
    editor = start()
    editor.keys("q:")
    editor.until(lambda: editor.nvim.call("getcmdwintype"))
    command(editor, "/menu")
    editor.send("hello")
    editor.wait_kind("held.dialog")
    assert not peek(editor)
    editor.keys(":q<CR>")
    wait_peek(editor, "apple")
    editor.request("open")
    wait_closed(editor)
    editor.request("toggle")
    wait_peek(editor, "apple")


@pytest.mark.parametrize("end", ["agent", "host"])
def test_it_closes_when_the_agent_or_the_host_dies(start, backend, end):
    editor = start()
    in_menu(editor)
    os.kill(editor.agent_processes()[0].pid if end == "agent" else editor.host_pid(), 9)
    editor.until(lambda: editor.nvim.api.get_mode()["mode"] == "n" and editor.lines() == CODE)
    if end == "host" and backend == "tmux":  # the dead host's peek no longer counts as a person
        wait_peek(editor, "apple")


def test_what_a_command_prints_is_whole_and_goes_at_the_next_prompt(start):
    editor = start()
    lines = [f"line {number}" for number in range(1, 121)]
    for _ in range(2):
        command(editor, "/tall")
        assert wait_peek(editor, "line 1\n")["whole"].split("\n") == lines
        editor.keys(" llmaG")
        assert wait_peek(editor, "line 120")["entered"]
        editor.keys("q")
        wait_closed(editor)
    command(editor, "/late")
    editor.wait_state("READY")
    assert not peek(editor)
    editor.world.log.with_suffix(".jsonl.go").touch()
    assert wait_peek(editor, "at last")["whole"] == "at last"
    editor.send("hello")
    wait_closed(editor)
    assert editor.lines() == CODE


def test_with_no_agent_it_says_so(scripted):
    editor = scripted()
    editor.command("Llm peek")
    assert "not running" in editor.wait_kind("error.NotRunning")
