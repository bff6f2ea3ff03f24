"""People's own autocommands and options, with an agent in a :terminal."""

import pytest

from tests.editor.composing import edit

HABITS = [
    "autocmd TermOpen * startinsert",
    "autocmd TermOpen * lua vim.schedule(vim.cmd.startinsert)",
    "autocmd TermOpen,TermClose * call feedkeys('i')",
    "autocmd BufEnter,BufWinEnter,WinEnter term://* startinsert",
    "autocmd BufLeave,WinLeave term://* stopinsert",
    "set splitright splitbelow nohidden confirm selection=exclusive winfixbuf cursorbind",
]
CODE = ["one two", "three four", "five six"]


@pytest.fixture
def editor(world):
    editor = world.editor(options={"agent": "demo", "backend": "terminal"}, screen=True)
    edit(editor, "a.txt", "\n".join(CODE) + "\n")
    return editor


def place(editor):
    return editor.lua(
        "return { vim.fn.mode(1), vim.fn.win_getid(), vim.fn.getpos('.'), vim.fn.getpos('v') }"
    )


def press(editor, keys, mode):
    editor.keys(keys)
    editor.until(lambda: editor.nvim.api.get_mode()["mode"] == mode)


def wait_windows(editor, count):
    editor.until(lambda: len(editor.nvim.windows) == count)


def agent_windows(editor):
    shown = [
        window for window in editor.nvim.windows if window.buffer.options["buftype"] == "terminal"
    ]
    return [(window.row, window.col, window.height, window.width) for window in shown]


@pytest.mark.parametrize(("keys", "mode"), [("", "n"), ("i", "i"), ("vj", "v"), (":ec", "c")])
def test_mode_window_and_cursor_stay_as_they_were(editor, keys, mode):
    for habit in [*HABITS, "autocmd TermClose * bdelete!"]:
        editor.command(habit)
    press(editor, "w" + keys, mode)
    before = place(editor)
    # As if the keys had come just after :LlmSend.
    editor.lua("require('lazy_llm.send').submit({ 'hello' })")
    editor.wait_responses(1)
    assert place(editor) == before
    for command, windows in (("toggle", 1), ("toggle", 2), ("close", 1)):
        editor.command(f"Llm {command}")
        wait_windows(editor, windows)
        assert place(editor) == before
    editor.wait_state("CLOSED")
    if mode in "vc":
        press(editor, "<Esc>", "n")
    assert editor.lines() == CODE
    assert editor.nvim.options["eventignore"] == ""


def test_insert_mode_resumes_after_ctrl_o(editor):
    editor.command(HABITS[0])
    press(editor, "i<C-o>", "niI")
    editor.ask("hello")
    press(editor, "w", "i")
    assert editor.lines() == CODE


def test_the_users_habits_still_apply_in_the_agents_window(editor):
    for habit in [
        *HABITS[3:],
        "autocmd TermOpen * let b:mine = 1",
        "autocmd TermOpen * call Missing()",
    ]:
        editor.command(habit)
    editor.command("autocmd TermClose * execute 'bdelete! ' . expand('<abuf>')")
    editor.ask("hello")
    editor.wait_kind("terminal.autocommand")
    press(editor, "<C-w>l", "t")
    assert editor.nvim.current.buffer.vars["mine"] == 1
    editor.ask("while typing there")
    assert place(editor)[0] == "t"
    press(editor, "<C-\\><C-n>", "nt")
    for command, back in (("queue", "q<Cmd>wincmd l<CR>"), ("diff", "q")):
        editor.keys(f":Llm {command}<CR>")
        editor.until(lambda command=command: f"//{command}" in editor.buffer_name())
        assert place(editor)[0] == "n"
        press(editor, back, "t")
        press(editor, "<C-\\><C-n>", "nt")
    for mode in "iv":
        press(editor, f"<C-\\><C-n><C-w>h{mode}", mode)
        editor.command("Llm focus")
        editor.until(lambda: place(editor)[0] == "t")
    editor.keys("<C-d>")
    editor.wait_state("CLOSED")
    wait_windows(editor, 1)
    assert "while typing there" in editor.lua("return Seen.events.LazyLlmResponse[2].text")
    assert "again" in editor.ask("again")


def test_from_a_float_and_from_the_command_line_window(editor):
    editor.command(HABITS[0])
    editor.keys("q:")
    editor.until(lambda: editor.nvim.call("getcmdwintype") == ":")
    editor.send("hello")
    editor.wait_kind("cmdwin.agent")
    editor.command("Llm queue")
    editor.wait_kind("cmdwin.queue")
    editor.keys(":q<CR>")
    editor.wait_responses(1)
    assert place(editor)[0] == "n"
    editor.keys("q:")
    wait_windows(editor, 3)
    editor.request("toggle")
    editor.keys(":q<CR>")
    wait_windows(editor, 1)
    editor.nvim.api.open_win(
        0, True, {"relative": "editor", "row": 1, "col": 1, "width": 20, "height": 5}
    )
    before = place(editor)
    editor.request("open")
    editor.request("open", another=True)
    assert (place(editor), len(agent_windows(editor))) == (before, 2)


def test_a_selection_leaves_the_clipboard_alone(editor):
    editor.lua("""
        Used = 0
        local function use() Used = Used + 1 return { "copied" } end
        vim.g.clipboard = { name = "test", copy = { ["+"] = use, ["*"] = use }, \
paste = { ["+"] = use, ["*"] = use } }
        vim.fn.setreg('"', "mine")
        vim.o.clipboard, vim.o.selection = "unnamedplus", "exclusive"
    """)
    editor.keys("vw llms")
    editor.wait_responses(1)
    editor.keys("j llmmiw")
    editor.wait_responses(2)
    assert [event["prompt"].split("\n")[-2] for event in editor.events("Response")] == [
        "one ",
        "three",
    ]
    assert editor.lua("return Used") == 0


@pytest.mark.parametrize("side", ["left", "right", "above", "below"])
def test_agents_share_their_side(world, side):
    options = {"agent": "demo", "backend": "terminal", "split": {"side": side}}
    editor = world.editor(options=options, screen=True)
    editor.command("vsplit | split")
    editor.request("open")
    code = [window for window in editor.nvim.windows if window.buffer.options["buftype"] == ""]
    sizes, (first,) = [(window.width, window.height) for window in code], agent_windows(editor)
    across = 1 if side in ("left", "right") else 0

    def check(count):
        shown = agent_windows(editor)
        assert [(window.width, window.height) for window in code] == sizes
        assert [window[across::2] for window in shown] == [first[across::2]] * count
        return [window[3 - across] for window in shown]

    for count in (2, 3):
        editor.request("open", another=True)
        shares = check(count)
        assert max(shares) - min(shares) <= 2
    for count in (2, 3):
        editor.request("toggle", name="demo")
        check(count)


def test_responses_show_on_the_agents_side(world):
    editor = world.editor(options={"agent": "demo", "backend": "terminal", "show_responses": True})
    editor.ask("hello")
    assert [window.width for window in editor.nvim.windows] == [47, 32, 32]
