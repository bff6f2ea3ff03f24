"""Placeholders, the prompt library and the operator."""

import subprocess

import pytest

from tests.editor.composing import edit, open_editor, received, sent_by, wait_lines

CODE = 'local x = "{file}"\n\nlocal function add(a, b)\n  return a + b\nend\n'
DIAGNOSE = """vim.diagnostic.set(vim.api.nvim_create_namespace("t"), 0, {
  { lnum = 3, col = 9, message = "odd", severity = 2 }, \
{ lnum = 0, col = 6, message = "unused", source = "lint" } })"""


def quote(place, text):
    return f"`src/a.lua`, {place}:\n\n```lua\n{text}\n```"


@pytest.fixture
def editor(world):
    editor = open_editor(world)
    editor.command("filetype plugin off")  # Lua's needs a parser, which not every build has
    edit(editor, "src/a.lua", CODE)
    return editor


def git(world, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(
        ["git", *identity, *arguments],
        cwd=world.project,
        env=world.env,
        check=True,
        capture_output=True,
    )


def test_each_placeholder_expands(editor):
    editor.lua(DIAGNOSE)
    editor.lua(
        "vim.fn.setqflist({ { filename = 'b.c', lnum = 7, text = 'boom' }, "
        "{ text = 'make: stop' } })"
    )
    editor.command("badd c.txt")
    for keys, expected in {
        "4G:LlmSend see {file} at {position}.": "see src/a.lua at src/a.lua:4.",
        ":LlmSend {diagnostics}": (
            "- src/a.lua:1:7: error: unused (lint)\n- src/a.lua:4:10: warn: odd"
        ),
        ":LlmSend {quickfix}": "- b.c:7: boom\n- make: stop",
        ":LlmSend {buffers}": "- src/a.lua\n- c.txt",
        ":1LlmSend {selection} in {position}": quote("line 1", 'local x = "{file}"')
        + "\n\nin src/a.lua:1",
        ":4LlmSend {diagnostics}": "- src/a.lua:4:10: warn: odd\n\n"
        + quote("line 4", "  return a + b"),
    }.items():
        assert sent_by(editor, keys + "<CR>") == expected


def test_function_is_the_one_around_the_cursor(editor):
    if not editor.nvim.api.get_runtime_file("parser/lua.*", False):
        pytest.skip("this Neovim was built without Tree-sitter parsers")
    function = quote("lines 3-5", "local function add(a, b)\n  return a + b\nend")
    for place in ("3G0", "4G0", "5G$"):
        assert (
            sent_by(editor, place + ":LlmSend is {function} right?<CR>")
            == f"is\n\n{function}\n\nright?"
        )
    edit(editor, "b.c", "int f(void) {\n  return g(1);\n}\n")
    for place in ("gg0w", "2G$hh"):
        assert sent_by(editor, place + ":LlmSend {function}<CR>").startswith("`b.c`, lines 1-3:")


def test_the_prompt_buffer_expands_against_the_code_window_when_it_is_sent(editor):
    edit(editor, "other.txt", "other\n")
    editor.keys(":vsplit src/a.lua<CR>4Gwve<Esc> llmoi{position} {selection}<Esc><C-w>pgg<C-w>p")
    assert sent_by(editor, ":w<CR>") == "src/a.lua:1\n\n" + quote("line 4", "return")
    wait_lines(editor, [""])
    assert editor.nvim.windows[0].cursor[0] == 1
    assert editor.nvim.api.get_mode()["mode"] == "n"


def test_other_braces_and_code_are_left_alone(editor):
    kept = (
        "{nope} {} { file } ${file} {{file}} `f'{file}'` ``a`{file}``\n"
        "````\n```\n{file}\n````\n- ~~~\n  {diff}\n  ~~~"
    )
    editor.keys(" llmo")
    editor.nvim.current.buffer[:] = f"{kept}\na ` {{file}}".split("\n")
    assert sent_by(editor, ":w<CR>") == f"{kept}\na ` src/a.lua"
    editor.send("{file}")
    editor.until(lambda: received(editor.world)[1:] == ["{file}"])


def wait_empty(editor, name):
    if name == "diff":  # the host runs git, so it is the one to say
        assert "{diff} is empty" in editor.wait_kind("error.LlmError")
    else:
        assert f"{{{name}}}" in editor.wait_kind("placeholder.empty")


def test_an_empty_placeholder_is_named_and_the_text_stays(world, editor):
    git(world, "init")
    editor.keys(" llmo")
    for name in ("selection", "function", "diagnostics", "quickfix", "diff"):
        editor.keys(f"cclook {{{name}}}<Esc>:w<CR>")
        wait_empty(editor, name)
        assert editor.lines() == [f"look {{{name}}}"]
    editor.keys(":quit<CR>:%bwipeout<CR>")
    for name in ("file", "position", "buffers", "function", "diff"):
        editor.keys(f":LlmSend {{{name}}}<CR>")
        wait_empty(editor, name)
    assert editor.queue() == []
    assert received(world) == []


def test_diff_has_staged_and_unstaged_changes(world, editor):
    editor.keys(":LlmSend {diff}<CR>")
    assert "not a git repository" in editor.wait_kind("error.LlmError")
    git(world, "init")
    git(world, "add", ".")
    assert "+local function add(a, b)" in sent_by(editor, ":LlmSend {diff}<CR>")
    git(world, "commit", "-m", "first")
    (world.project / "new.md").write_text("```\n")
    git(world, "add", ".")
    (world.project / "src/a.lua").write_text(CODE + "-- more\n")
    prompt = sent_by(editor, ":LlmSend review {diff}<CR>")
    assert prompt.startswith("review\n\n````diff\ndiff --git a/new.md")
    assert prompt.endswith("\n+-- more\n````")
    assert "+local" not in prompt


def test_users_add_placeholders_and_prompts(editor):
    editor.lua("""local options = vim.tbl_extend("force", require("lazy_llm.config").options, {
      prompts = { greet = "Hello from {row}", explain = "Briefly:" },
      placeholders = {
        row = function(origin) return origin.row .. " {file}" end,
        none = function() return "" end,
        odd = function() return {} end,
        bad = function() error("oops") end,
      } })
      require("lazy_llm").setup(options)""")
    assert sent_by(editor, "3G:Llm command greet and more<CR>") == "Hello from 3 {file}\n\nand more"
    assert sent_by(editor, ":5Llm command explain<CR>") == "Briefly:\n\n" + quote("line 5", "end")
    for name, kind in {"none": "empty", "odd": "type", "bad": "failed"}.items():
        editor.keys(f":LlmSend {{{name}}}<CR>")
        assert f"{{{name}}}" in editor.wait_kind(f"placeholder.{kind}")


def test_library_prompts_take_the_selection_or_the_file(editor):
    for name in ("explain", "fix", "review", "tests", "document"):
        assert sent_by(editor, f":Llm command {name}<CR>").endswith(": src/a.lua")
    editor.lua(DIAGNOSE)
    assert sent_by(editor, ":4Llm command fix<CR>") == (
        f"Find and fix the problems in this code:\n\n{quote('line 4', '  return a + b')}"
        "\n\nThe editor reports:\n\n- src/a.lua:4:10: warn: odd"
    )
    assert sent_by(editor, "ggdGiunsaved<Esc>:Llm command tests<CR>").endswith(
        quote("line 1", "unsaved")
    )
    editor.keys(":Llm command nope<CR>")
    notice = editor.wait_kind("error.UnknownCommand")
    assert "nope" in notice
    assert "recorder" in notice
    editor.until(lambda: editor.queue() == [])


def test_the_built_in_picker_lists_sources_and_keeps_the_selection(world):
    (world.project / ".claude/commands").mkdir(parents=True)
    (world.project / ".claude/commands/ship.md").write_text("Ship 100% of it")
    editor = open_editor(world, screen=True)
    editor.command("filetype plugin off")
    edit(editor, "src/a.lua", CODE)
    editor.keys("5Gve llmc")
    world.until(
        lambda: (
            "2: explain   Explain what this code does, and why  [library]"
            in world.screen(editor.pane)
        )
    )
    assert sent_by(editor, "2<CR>") == "Explain what this code does, and why:\n\n" + quote(
        "line 5", "end"
    )
    editor.keys("<Esc>:Llm use claude<CR> llmc")
    world.until(lambda: "[built-in]" in world.screen(editor.pane))
    editor.keys("<Esc>")
    assert editor.nvim.call("getcompletion", "Llm command /sh", "cmdline") == ["/ship"]


def test_the_operator_sends_a_motion_and_repeats(editor):
    assert sent_by(editor, 'f" llmmi"') == quote("line 1", "{file}")
    assert sent_by(editor, "3G0 llmmiw") == quote("line 3", "local")
    assert sent_by(editor, "w.") == quote("line 3", "function")
    assert sent_by(editor, "3G2 llmmj") == quote(
        "lines 3-5", "local function add(a, b)\n  return a + b\nend"
    )
    assert sent_by(editor, "3G0 llmm<C-v>/ret/e<CR>") == quote("lines 3-4", "local\n  ret")
    assert editor.lines() == CODE.split("\n")[:-1]
    editor.keys("Go()<Esc> llmmi(")
    editor.wait_kind("prompt.empty")
