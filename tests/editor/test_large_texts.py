"""Texts that are too long for one slice of work."""

import json
import re

import pytest

from lazy_llm.questions.request import FileEdit, Verdict
from tests.harness import dialog
from tests.harness.asker import Asker

LINES = [f"line {number} é" if number % 7 else "" for number in range(12_345)]
TEXT = "\n".join(LINES)
# The clock runs so fast that every pause ends a slice, and the test says when the next one runs.
HOLD = """
local now, due = vim.uv.hrtime(), {}
local clock, defer = vim.uv.hrtime, vim.defer_fn
vim.uv.hrtime = function() now = now + 1e9; return now end
vim.defer_fn = function(run) table.insert(due, run) end
function Step() table.remove(due, 1)() end
function Release()
  vim.uv.hrtime, vim.defer_fn = clock, defer
  for _, run in ipairs(due) do run() end
end
"""
PUT = "local pull = require('lazy_llm.pull'); pull.put(pull.spot(), ...)"
OWN = "return require('lazy_llm.pull.pulled').own_lines(vim.api.nvim_get_current_buf())"
WHOLE = ["top", *LINES, "bottom"]


@pytest.fixture
def editor(world):
    made = world.editor()
    yield made
    assert "traceback" not in made.nvim.call("execute", "messages")


def half_pulled(editor):
    editor.scratch(["top", "bottom"])
    editor.lua(HOLD)
    editor.lua(PUT, TEXT)
    editor.lua("while vim.fn.line('$') < 3000 do Step() end")
    assert len(editor.lines()) < len(LINES)


def wait_lines(editor, lines):
    __tracebackhide__ = True
    editor.until(lambda: editor.lines() == lines)


def test_a_long_pull_is_one_undo_step_though_the_user_moves_and_saves(editor):
    half_pulled(editor)
    editor.keys("jj")
    editor.until(lambda: editor.nvim.call("line", ".") == 3)
    editor.command("silent write notes.txt")
    assert len(editor.lines()) < len(LINES)
    editor.lua("Release()")
    wait_lines(editor, WHOLE)
    editor.keys("u")
    wait_lines(editor, ["top", "bottom"])
    editor.keys("<C-r>")
    wait_lines(editor, WHOLE)
    assert editor.lua(OWN) == ["top", "bottom"]


@pytest.mark.parametrize("inserting", [False, True])
def test_typing_during_a_long_pull_is_a_step_of_its_own(editor, inserting):
    editor.scratch(["top", "bottom"])
    if inserting:
        editor.keys("A")
        editor.until(lambda: editor.nvim.api.get_mode()["mode"] == "i")
    editor.lua(HOLD)
    editor.lua(PUT, TEXT)
    editor.lua("while vim.fn.line('$') < 3000 do Step() end")
    editor.keys(" typed<Esc>" if inserting else "A typed<Esc>")
    wait_lines(editor, ["top typed", *WHOLE[1:]])
    editor.lua("Release()")
    editor.keys("u")
    wait_lines(editor, WHOLE)
    editor.keys("u")
    wait_lines(editor, ["top", "bottom"])


def test_a_long_pull_follows_a_plugins_edit_and_keeps_its_order(editor):
    half_pulled(editor)
    editor.nvim.current.buffer[:0] = ["above"]
    editor.lua("Step(); vim.cmd('$')")
    editor.lua(PUT, "second")
    assert editor.lines() == ["above", *WHOLE, "second"]
    assert editor.lua(OWN) == ["above", "top", "bottom"]


@pytest.mark.parametrize("command", ["bwipeout!", "undo", "set nomodifiable"])
def test_a_long_pull_stops_and_says_so(editor, command):
    half_pulled(editor)
    editor.command(f"silent {command}")
    left = editor.lines()
    editor.lua("Release()")
    editor.wait_kind("pull.cut")
    assert editor.lines() == left


def test_only_the_untouched_lines_of_a_long_pull_are_marked_and_left_out(world):
    editor = world.editor(screen=True)
    editor.command("set notermguicolors | highlight LazyLlmPulled ctermfg=1")
    editor.scratch(["top", "bottom"])
    editor.lua(PUT, TEXT)
    wait_lines(editor, WHOLE)
    editor.keys("3Gobetween<Esc>5GA, edited<Esc>6Gdd102Goafter a mark<Esc>Gkolast<Esc>gg")
    own = ["top", "between", "line 2 é, edited", "after a mark", "last", "bottom"]
    editor.until(lambda: editor.lua(OWN) == own)

    def red():
        screen = world.tmux("capture-pane", "-pe", "-t", editor.pane)
        rows = re.sub(r"\x1b\[(?:31|38;5;1)m(.*?)(?=\x1b|\Z)", r"<\1>", screen, flags=re.DOTALL)
        return re.findall(r"\w.*", " \n".join(re.findall(r"<([^>]*)>", rows)))

    editor.until(lambda: [row.strip() for row in red()[:2]] == ["line 1 é", "line 4 é"])


def test_a_long_pull_into_the_prompt_buffer_is_saved_as_pulled(world, editor):
    editor.command("setlocal nomodifiable")
    editor.lua(PUT, TEXT)

    def saved():
        return [json.loads(path.read_text()) for path in world.state.glob("drafts/*/[!.]*.json")]

    editor.until(lambda: [draft["lines"] for draft in saved()] == [["", *LINES]])
    assert editor.nvim.call("line", ".") == 2
    editor.keys("ggimine<Esc>")
    editor.until(lambda: saved()[0]["lines"][0] == "mine")
    assert saved()[0]["pulled"] == list(range(2, len(LINES) + 2))
    editor.command("edit")
    assert (editor.lines(), editor.lua(OWN)) == (["mine", *LINES], ["mine"])


@pytest.mark.parametrize("register", ['"', "a"])
def test_a_long_yank_is_whole_before_it_is_put(editor, register):
    editor.lua(HOLD)
    editor.lua("require('lazy_llm.history.yank')(...)", TEXT + "\n", register)
    assert not editor.notices()
    editor.keys(f'"{register}p')
    wait_lines(editor, ["", *LINES, ""])
    assert "12346 lines" in editor.wait_kind("history.yanked")


def test_a_response_replaces_a_long_one_that_is_still_being_shown(editor):
    show = "require('lazy_llm.response').show({ agent = 'mine', text = ... })"

    def shown():
        return editor.nvim.call("getbufline", "lazy-llm://response", 1, "$")

    editor.lua(show, TEXT)
    editor.until(lambda: shown() == LINES)
    editor.lua(HOLD)
    editor.lua(show, TEXT.upper())
    editor.lua("while vim.fn.getbufoneline('lazy-llm://response', 2) ~= 'LINE 1 É' do Step() end")
    editor.lua(show, "short")
    editor.lua("Release()")
    editor.until(lambda: shown() == ["short"])


def test_all_of_a_long_request_can_be_reached_and_changed(world):
    asker = Asker(world)
    editor = asker.editor
    code = [f"value_{number} = {number}" for number in range(1, 9001)]
    edit = FileEdit(str(world.project / "a.py"), content="\n".join(code) + "\n")
    assert "+value_1 = 1\n" in asker.ask("Write", amendable=True, edits=(edit,))
    editor.keys(" llmaG")
    assert "9000 +value_9000 = 9000" in dialog.wait(editor, "-9001 of 9001:")
    editor.until(lambda: ["pythonNumber", "9000"] in dialog.colours(editor))
    editor.keys("o")
    wait_lines(editor, code)
    editor.keys("Gccmine<Esc>q")
    dialog.wait(editor, "with your changes")
    editor.keys("1<CR>")
    assert asker.verdict() == Verdict(True, content="\n".join([*code[:-1], "mine\n"]))


@pytest.mark.parametrize("word", ["x", "é漢e\u0301"])
def test_scrolling_that_overtakes_the_wrapping_of_a_long_line_ends_at_its_end(world, word):
    asker = Asker(world)
    editor, line = asker.editor, "".join(f"{word}{number}" for number in range(3000))
    editor.lua(HOLD)
    shown = asker.ask("Write", edits=(FileEdit(str(world.project / "a.txt"), content=line),))
    assert "of many" in shown
    assert line.startswith("".join(re.findall(r"[1↪] \+(.*)", shown)))
    editor.keys(" llmaG")
    editor.until(lambda: dialog.focused(editor))
    editor.lua("Release()")
    shown = dialog.wait(editor, "No newline at end")
    tail = "".join(re.findall(r"↪ \+(.*)", shown))
    assert len(tail) > 200
    assert line.endswith(tail)
