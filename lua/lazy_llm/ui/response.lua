---The side window that shows each finished response.
local api = vim.api

local M = {}

local WIDTH = 0.4

---@type integer?
local buffer

---@param response { agent: string, text: string }
function M.show(response)
  if not (buffer and api.nvim_buf_is_loaded(buffer)) then
    buffer = api.nvim_create_buf(false, true)
    pcall(api.nvim_buf_set_name, buffer, "lazy-llm://response") -- a restored session may hold the name
    vim.bo[buffer].filetype, vim.bo[buffer].undolevels = "markdown", -1
    vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buffer, nowait = true, desc = "Close" })
  end
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(response.text, "\n", { plain = true }))
  vim.bo[buffer].modifiable = false
  if vim.fn.bufwinid(buffer) == -1 then
    local place = { split = "right", win = -1, width = math.floor(vim.o.columns * WIDTH) }
    pcall(api.nvim_open_win, buffer, false, place) -- none opens from the command-line window, or without room
  end
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    local options = vim.wo[window][0]
    options.winbar, options.wrap, options.linebreak = response.agent:gsub("%%", "%%%%"), true, true
    options.diff, options.scrollbind, options.cursorbind, options.foldenable = false, false, false, false
    api.nvim_win_set_cursor(window, { 1, 0 })
  end
end

return M
