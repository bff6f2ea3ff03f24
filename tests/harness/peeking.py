"""The peek float of an editor."""

FIND = """
for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
  local config = vim.api.nvim_win_get_config(window)
  if vim.w[window].lazy_llm_peek and not config.hide then
    local buffer = vim.api.nvim_win_get_buf(window)
    local first, last = vim.fn.line("w0", window), vim.fn.line("w$", window)
    return {
      text = table.concat(vim.fn.getbufline(buffer, first, last), "\\n"),
      whole = table.concat(vim.fn.getbufline(buffer, 1, "$"), "\\n"),
      entered = window == vim.api.nvim_get_current_win(),
      top = config.row + 1,
      bottom = config.row + config.height + 2,
    }
  end
end
"""


def peek(editor):
    """None while there is no float."""
    return editor.lua(FIND)


def wait_peek(editor, words="", entered=False):
    __tracebackhide__ = True

    def shown():
        found = peek(editor)
        typing = editor.nvim.api.get_mode()["mode"] == "t"
        return found and words in found["text"] and typing == entered and found

    return editor.until(shown)


def wait_closed(editor):
    __tracebackhide__ = True
    editor.until(lambda: not peek(editor) and editor.nvim.api.get_mode()["mode"] == "n")
