---The split that shows an agent's :terminal.
local api = vim.api

local M = {}

---@param buffer integer
---@return boolean
function M.visible(buffer)
  return vim.fn.bufwinid(buffer) ~= -1
end

---@param buffer integer
---@param split { side: string, size: number }
---@param focus boolean
---@return integer? window
function M.show(buffer, split, focus)
  if not api.nvim_buf_is_loaded(buffer) then
    return nil
  end
  local window = vim.fn.bufwinid(buffer)
  if window == -1 then
    local beside = split.side == "left" or split.side == "right"
    local size = math.floor(split.size < 1 and split.size * (beside and vim.o.columns or vim.o.lines) or split.size)
    window = api.nvim_open_win(
      buffer,
      false,
      { split = split.side, win = -1, [beside and "width" or "height"] = math.max(1, size) }
    )
    for option, value in pairs({ number = false, relativenumber = false, signcolumn = "no", foldcolumn = "0" }) do
      api.nvim_set_option_value(option, value, { win = window, scope = "local" })
    end
    api.nvim_win_set_cursor(window, { api.nvim_buf_line_count(buffer), 0 }) -- so that it follows output
  end
  if focus then
    api.nvim_set_current_win(window)
    vim.cmd.startinsert()
  end
  return window
end

---@param buffer integer
---@return true
function M.hide(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    pcall(api.nvim_win_hide, window) -- the last window stays
  end
  return true
end

return M
