---The code window that a prompt came from.
local api = vim.api

local M = {}

---What a placeholder's function is given.
---@class lazy_llm.Origin
---@field window integer
---@field buffer integer
---@field row integer the cursor's, from 1
---@field column integer in bytes, from 0
---@field selection? lazy_llm.Source the selection or range that the prompt was sent with

---@type integer?
local last

---@param window? integer
---@return boolean
local function holds_code(window)
  if not (window and window > 0 and api.nvim_win_is_valid(window)) then
    return false
  end
  local buffer = api.nvim_win_get_buf(window)
  return api.nvim_win_get_config(window).relative == ""
    and (vim.bo[buffer].buftype == "" or require("lazy_llm.source").path(buffer) ~= nil)
end

api.nvim_create_autocmd("WinLeave", {
  group = api.nvim_create_augroup("lazy_llm.origin", {}),
  callback = function()
    last = holds_code(api.nvim_get_current_win()) and api.nvim_get_current_win() or last
  end,
})

---@return integer
local function code_window()
  local current, kind = api.nvim_get_current_win(), vim.bo.buftype
  local ours = vim.startswith(api.nvim_buf_get_name(0), "lazy-llm://")
  if not (ours or kind == "terminal" or kind == "quickfix") then
    return current
  end
  local candidates = vim.list_extend(
    { last or 0, vim.fn.win_getid(vim.fn.winnr("#")) },
    api.nvim_tabpage_list_wins(0)
  )
  return vim.iter(candidates):find(holds_code) or current
end

---@param selection? lazy_llm.Source
---@return lazy_llm.Origin
function M.here(selection)
  local window = code_window()
  local row, column = unpack(api.nvim_win_get_cursor(window))
  return {
    window = window,
    buffer = api.nvim_win_get_buf(window),
    row = row,
    column = column,
    selection = selection,
  }
end

return M
