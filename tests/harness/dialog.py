"""The question dialog, as its user meets it."""

FIND = """
for _, window in ipairs(vim.api.nvim_list_wins()) do
  local buffer = vim.api.nvim_win_get_buf(window)
  if vim.bo[buffer].filetype == "lazy_llm_dialog" then
    local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
    local title = vim.api.nvim_win_get_config(window).title[1][1]
    return { text = title .. "\\n" .. table.concat(lines, "\\n"), \
focused = window == vim.api.nvim_get_current_win() }
  end
end
"""
COLOURED = """
local found = {}
for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
  local ok, text = pcall(
    vim.api.nvim_buf_get_text, 0, mark[2], mark[3], mark[2], mark[4].end_col, {}
  )
  found[#found + 1] = ok and { mark[4].hl_group, text[1] } or nil
end
return found
"""


def text(editor):
    """Its title and rows; empty while none is shown."""
    return (editor.lua(FIND) or {}).get("text", "")


def focused(editor):
    return (editor.lua(FIND) or {}).get("focused", False)


def colours(editor):
    """Each highlight group with its text, in the dialog that has focus."""
    return editor.lua(COLOURED)


def wait(editor, words):
    __tracebackhide__ = True
    return editor.until(lambda: shown if words in (shown := text(editor)) else None)


def wait_closed(editor):
    __tracebackhide__ = True
    editor.until(lambda: not text(editor))


def enter(editor, words):
    """Wait for one that an agent raised, which must not have taken focus, and go in."""
    __tracebackhide__ = True
    shown = wait(editor, words)
    assert not focused(editor)
    editor.keys(" llma")
    editor.until(lambda: focused(editor))
    return shown


def wait_settled(editor):
    """One that comes on the heels of another takes no answer for a moment."""
    __tracebackhide__ = True
    fresh = "return select(2, require('lazy_llm.questions.dialog').on_show())"
    editor.until(lambda: editor.lua(fresh) is False)
