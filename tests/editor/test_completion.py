"""The prompt buffer's menu, by Neovim itself and through the language server."""

import pytest

from tests.editor.composing import open_editor, sent_by, wait_lines
from tests.harness.trees import commit

# Stands in for a completion plugin: it asks every server at each change, and accepts on request.
PLUGIN = """
Offered = {}
vim.api.nvim_create_autocmd("TextChangedI", { callback = function()
  local params, line = vim.lsp.util.make_position_params(0, "utf-16"), vim.fn.getline(".")
  vim.lsp.buf_request_all(0, "textDocument/completion", params, function(replies)
    Offered[line] = select(2, next(replies)).result.items
  end)
end })
"""
ACCEPT = "vim.lsp.util.apply_text_edits({ ... }, vim.fn.bufnr(), 'utf-16')"


@pytest.fixture(autouse=True)
def files(world):
    for name in ("src/shop/cart.py", "src/api.py", "src/my notes.txt", "docs/chart.md"):
        (world.project / name).parent.mkdir(parents=True, exist_ok=True)
        (world.project / name).touch()
    commit(world.project)


def prompt(world, agent="claude", setup=""):
    editor = world.editor(options={"agent": agent}, screen=True)
    editor.lua(setup)
    editor.keys(" llmoi")
    editor.until(lambda: servers(editor) == ["lazy-llm"])
    return editor


def servers(editor):
    names = "vim.tbl_map(function(c) return c.name end, vim.lsp.get_clients({ bufnr = 0 }))"
    return editor.lua(f"return {names}")


def menu(editor):
    info = editor.nvim.call("complete_info")
    return [item["abbr"] for item in info["items"]] if info["pum_visible"] else []


def choose(editor, keys, first):
    __tracebackhide__ = True
    editor.keys(keys)
    editor.until(lambda: menu(editor)[:1] == [first])
    editor.keys("<C-n>")


def offered(editor, keys, line):
    editor.keys(keys)
    return editor.until(lambda: editor.lua("return Offered[...]", line))


def test_the_menu_follows_what_is_typed_and_disturbs_nothing(world):
    editor = prompt(world)
    options = editor.option("completeopt")
    choose(editor, "/cmpct", "/compact")
    editor.keys(" @")
    editor.until(lambda: menu(editor) == ["@docs/", "@src/"])
    choose(editor, "cart", "@src/shop/cart.py")
    choose(editor, " (@notes", "@src/my notes.txt")
    choose(editor, ") {dgn", "{diagnostics}")
    editor.keys(" @api")
    editor.until(lambda: menu(editor) == ["@src/api.py"])
    editor.keys("z")
    editor.until(lambda: not menu(editor))
    editor.keys("<BS>")
    editor.until(lambda: menu(editor) == ["@src/api.py"])
    editor.keys("<CR>next<Esc>")
    first = '/compact @src/shop/cart.py (@"src/my notes.txt") {diagnostics} @api'
    wait_lines(editor, [first, "next"])
    assert editor.option("completeopt") == options


def test_a_pairing_plugins_brace_and_the_users_own_options_are_allowed_for(world):
    editor = prompt(world, setup="vim.keymap.set('i', '{', '{}<Left>')")
    editor.command("setlocal completeopt=menu | silent! set autocomplete complete+=o")
    choose(editor, "{quick", "{quickfix}")
    choose(editor, " @cart", "@src/shop/cart.py")
    editor.keys(" end<Esc>")
    wait_lines(editor, ["{quickfix} @src/shop/cart.py end"])
    assert editor.option("completeopt") == "menu"


@pytest.mark.parametrize(
    ("agent", "written"),
    [
        ("gemini", r"@src/api.py @src/my\ notes.txt"),
        ("codex", 'src/api.py "src/my notes.txt"'),
        ("demo", "@src/api.py src/my notes.txt"),
    ],
)
def test_paths_are_written_in_the_agents_notation(world, agent, written):
    editor = prompt(world, agent)
    choose(editor, "@api", "@src/api.py")
    choose(editor, " @notes", "@src/my notes.txt")
    wait_lines(editor, [written])


def test_skills_are_offered_after_a_dollar(world):
    skill = world.project / ".agents/skills/ship-it/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: ship-it\ndescription: Ship it\n---\n")
    editor = prompt(world, "codex")
    choose(editor, "$shp", "$ship-it")
    wait_lines(editor, ["$ship-it"])


def test_paths_start_where_the_agent_runs_and_new_files_are_found(world):
    editor = open_editor(world, screen=True)
    editor.command("cd src")
    editor.keys(" llmoi")
    choose(editor, "@cart", "@shop/cart.py")  # where it would be started
    editor.keys("<Esc>dd:cd ..<CR>")
    editor.until(lambda: editor.buffer_name().endswith("/project"))
    assert sent_by(editor, "ione<Esc>:w<CR>") == "one"
    wait_lines(editor, [""])
    editor.command("cd src")
    editor.until(lambda: editor.buffer_name().endswith("/src"))
    choose(editor, "i@api.py", "@src/api.py")
    (world.project / "src/fresh.py").touch()
    choose(editor, " @frsh", "@src/fresh.py")
    assert sent_by(editor, "<Esc>:w<CR>") == "@src/api.py @src/fresh.py"


def test_a_plugin_gets_the_same_from_the_server_and_no_second_menu_opens(world):
    editor = prompt(world, setup=PLUGIN)
    for keys, line, accepted in [
        ("/cmpct", "/cmpct", "/compact"),
        ("<Esc>S😀é @notes", "😀é @notes", '😀é @"src/my notes.txt"'),
        ("<Esc>S{} x<Esc>0aquick", "{quick} x", "{quickfix} x"),
        ("<Esc>S@cart", "@cart", "@src/shop/cart.py"),
    ]:
        items = offered(editor, keys, line)
        editor.request("paths.begin")  # our own menu would have had its answer by now
        assert not menu(editor)
        editor.lua(ACCEPT, min(items, key=lambda item: item["sortText"])["textEdit"])
        wait_lines(editor, [accepted])
    for line in ("me@src", "a /comp", "${fi"):
        editor.keys(f"<Esc>S{line}")
        editor.until(lambda line=line: editor.lua("return Offered[...]", line) == [])


def test_the_server_sets_off_no_hooks_for_code_and_comes_back(world):
    hook = "vim.api.nvim_create_autocmd('LspAttach', { command = 'let g:attached = 1' })"
    editor = prompt(world, setup=hook)
    editor.keys("<Esc>")
    editor.lua("for _, c in ipairs(vim.lsp.get_clients()) do c.rpc.terminate() end")
    editor.until(lambda: servers(editor) == [])
    for again in ("wincmd p | wincmd p", "edit"):
        editor.command(again)
        editor.until(lambda: servers(editor) == ["lazy-llm"])
    assert "attached" not in editor.nvim.vars
    assert editor.option("eventignore") == ""
    assert "lazy_llm" in editor.option("omnifunc")
