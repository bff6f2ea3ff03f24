"""A dialog's text field gives the model what was typed, whatever else is installed."""

import pytest

from tests.editor.test_dialog import COLOUR, ask, output

# Each stands in for a kind of plugin, and works as the real ones do.
MEDDLERS = """
local on, map = vim.api.nvim_create_autocmd, vim.keymap.set
local function append(text)
  if vim.bo.filetype == "lazy_llm_answer" then
    vim.fn.setline(".", vim.fn.getline(".") .. text)
  end
end
on("InsertEnter", { callback = function()
  map("i", "<CR>", "ems<Esc>", { buffer = true })
  map("i", "(", "()<Left>", { buffer = true })
  package.loaded.cmp = { setup = { buffer = function(c) vim.b.cmp_off = c.enabled == false end } }
  vim.schedule(function()
    if vim.b.completion ~= false or vim.b.copilot_enabled ~= false or not vim.b.cmp_off then
      append("!")
    end
  end)
end })
on("InsertCharPre", { callback = function() vim.v.char = vim.v.char:gsub("'", "''") end })
on({ "TextChangedI", "CursorMovedI" }, { callback = function() append("?") end })
map("i", '"', '""<Left>')
map("i", "<", "<lt>><Left>")
map("i", "「", "「」<Left>")
map("i", "jk", "<Esc>")
map("i", "<BS>", "<BS><BS>")
map("i", "<C-l>", "<C-w>")
map("ia", "teh", "the")
vim.o.wrapmargin, vim.o.eventignore = 70, "CursorHoldI"
if vim.fn.exists("+autocomplete") == 1 then
  vim.o.autocomplete = true
end
"""


@pytest.fixture
def editor(world):
    editor = world.editor(screen=True)
    editor.scratch(["items"])
    editor.lua(MEDDLERS)
    ask(editor, COLOUR)
    editor.keys("4<CR>")
    editor.until(lambda: editor.nvim.api.get_mode()["mode"] == "i")
    return editor


def test_nothing_completes_pairs_suggests_or_expands(editor):
    editor.keys("""(teh "Dijkstra's <lt>「 xx<BS> word<C-l>do it""")
    typed = """(teh "Dijkstra's <「 x do it"""
    editor.until(lambda: editor.lines() == [typed])
    assert not editor.nvim.call("pumvisible")
    editor.keys("<CR>")
    assert output(editor)["answers"] == {"Colour?": typed}


def test_a_keymap_still_applies_to_keys_that_the_user_has_mapped(editor):
    editor.command("setlocal keymap=russian-jcukenwin")
    editor.keys("<C-o>Agjkt<CR>")
    assert output(editor)["answers"] == {"Colour?": "поле"}


@pytest.mark.parametrize(
    "leave", ["<Esc>", "<C-o>:noautocmd wincmd t<CR><Esc>", "<C-o>:q<CR><Esc>"]
)
def test_other_buffers_have_their_plugins_back(editor, leave):
    editor.keys(leave)
    editor.until(lambda: editor.option("eventignore") == "CursorHoldI")
    editor.command("wincmd t")
    editor.keys("oteh '(<Esc>")
    editor.until(lambda: editor.lines()[-1] == "the ''()")
