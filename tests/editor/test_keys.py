"""The default keys, what which-key is told of them, and the keys of an agent's :terminal."""

import pytest

from tests.editor.composing import open_editor, sent_by
from tests.harness import dialog
from tests.harness.asker import Asker

WHICH_KEY = """
vim.g.added = {}
return { add = function(entries)
  vim.g.added = vim.iter(entries):map(function(one)
    return one.mode ~= "x" and not one.hidden and { one[1], one.group or one.desc } or nil
  end):totable()
end }
"""


def keys_under(editor, prefix):
    maps = editor.nvim.api.get_keymap("n")
    return {one["lhs"].removeprefix(prefix) for one in maps if one["lhs"].startswith(prefix)}


def test_default_keys_yield_to_the_users_and_can_be_turned_off(world):
    editor = world.editor(options=None)
    assert editor.nvim.call("maparg", " llms", "n") == ""
    editor.command("nnoremap <leader>llms :echo 1<CR>")
    editor.lua("require('lazy_llm').setup()")
    assert editor.nvim.call("maparg", " llms", "n") == ":echo 1<CR>"
    assert editor.nvim.call("maparg", " llmp", "n", False, True)["desc"]
    editor.lua("require('lazy_llm').setup({ keys = false })")
    assert [
        one["lhs"] for one in editor.nvim.api.get_keymap("n") if one["lhs"].startswith(" llm")
    ] == [" llms"]
    assert editor.status() == {"state": "CLOSED", "queued": 0}
    assert editor.host_pid() is None


def test_a_prefix_moves_every_key(world):
    editor = open_editor(world)
    usual = keys_under(editor, " llm")
    editor.lua(
        "local options = require('lazy_llm.config').options\n"
        "require('lazy_llm').setup(vim.tbl_extend('force', options, { keys = { prefix = ',' } }))"
    )
    assert (keys_under(editor, ","), keys_under(editor, " llm")) == (usual, set())
    editor.scratch(["one", "two"])
    assert sent_by(editor, "V,s") == "one"


@pytest.mark.parametrize("prefix", ["<leader>llm", "<C-a>", "<M-l>", "<lt>", "ä"])
def test_the_users_own_maps_stay_and_raise_no_error(world, prefix):
    editor = world.editor(options=None)
    editor.command(f"nnoremap {prefix}x <Nop>")
    editor.command(f"vnoremap {prefix}s y")
    editor.command(f"nnoremap <buffer> {prefix}t y")
    editor.lua("require('lazy_llm').setup({ keys = { prefix = ... } })", prefix)
    editor.command("new")
    found = [
        editor.nvim.call("maparg", prefix + key, mode) for mode, key in ("nx", "xs", "ns", "nt")
    ]
    assert found == ["<Nop>", "y", "<Plug>(lazy-llm-send)", "<Plug>(lazy-llm-toggle)"]
    assert editor.nvim.vvars["errmsg"] == ""


def test_a_dialog_names_the_keys_where_they_are(world):
    asker = Asker(world, screen=True)
    asker.editor.lua("require('lazy_llm.keys').bind({ prefix = '<leader>a' })")
    asker.ask()
    world.until(lambda: "<leader>ay allow" in world.screen(asker.editor.pane))
    dialog.wait_settled(asker.editor)
    asker.editor.keys(" ay")
    assert asker.verdict().allow


@pytest.mark.parametrize(
    "arrival",
    ["lua require('lazy_llm').setup()", "runtime plugin/which-key.lua", "doautocmd User LazyLoad"],
)
def test_which_key_gets_a_named_group_whenever_it_comes(world, arrival):
    plugin = world.root / "which-key"
    for name, text in (("lua/which-key/init.lua", WHICH_KEY), ("plugin/which-key.lua", "")):
        (plugin / name).parent.mkdir(parents=True)
        (plugin / name).write_text(text)
    editor = world.editor(options=None)
    editor.command("nnoremap <leader>llmx <Nop>")
    editor.lua("require('lazy_llm').setup()")
    editor.until(lambda: editor.lua("return package.loaded['lazy_llm.which_key'] ~= nil"))
    editor.command(f"set runtimepath+={plugin}")
    editor.command(arrival)
    shown = dict(editor.until(lambda: editor.nvim.vars.get("added")))
    assert shown["<leader>llm"] == "lazy-llm"
    assert {key[11:] for key in shown} == {""} | keys_under(editor, " llm") - set("x23456789")


def test_window_keys_leave_an_agents_terminal(world):
    program = world.script("keys", "stty raw -echo; echo up; exec cat > $HOME/typed")
    agents = {"keys": {"cmd": [str(program)], "ready": ["^up"]}}
    options = {"agent": "keys", "agents": agents, "backend": "terminal", "window_keys": True}
    editor = world.editor(options=options)
    editor.command("tnoremap <C-k> mine")
    editor.command("Llm open")
    editor.wait_state("READY")

    def is_at(buftype, mode):
        return (editor.nvim.api.get_mode()["mode"], editor.option("buftype")) == (mode, buftype)

    editor.command("Llm focus")
    for leaving in ("<C-h>", "<C-w>p"):
        editor.until(lambda: is_at("terminal", "t"))
        editor.keys(leaving)
        editor.until(lambda: is_at("", "n"))
        editor.keys("<C-w>l")
    editor.until(lambda: is_at("terminal", "t"))
    editor.keys("<C-j><C-k><C-w>.")
    world.until(lambda: (world.home / "typed").read_bytes() == b"\nmine\x17")
