---The split that shows an agent's :terminal.
local api = vim.api
local quietly = require("lazy_llm.ui.quietly")
local side = require("lazy_llm.ui.side")

local M = {}

-- Whatever takes columns from the agent, or marks its text.
local PLAIN = {
  number = false,
  relativenumber = false,
  signcolumn = "no",
  foldcolumn = "0",
  statuscolumn = "",
  spell = false,
}

---@alias lazy_llm.Size { columns: integer, rows: integer }

---@param buffer integer
---@return integer? window the one in this tab page that shows it, other than a peek's
local function window_of(buffer)
  return vim.iter(api.nvim_tabpage_list_wins(0)):find(function(window)
    return api.nvim_win_get_buf(window) == buffer and not vim.w[window].lazy_llm_peek
  end)
end

---@param buffer integer
---@return boolean
function M.visible(buffer)
  return window_of(buffer) ~= nil
end

---A window that is not drawn. A terminal takes the size of its largest window, and keeps it when
---it has none.
---@param buffer integer
---@param size lazy_llm.Size
---@return integer window
function M.unseen(buffer, size)
  local window = api.nvim_open_win(buffer, false, {
    relative = "editor",
    row = 0,
    col = 0,
    width = size.columns,
    height = size.rows,
    style = "minimal",
    border = "none",
    focusable = false,
    hide = true,
    noautocmd = true,
  })
  vim.w[window].lazy_llm_peek = true
  return window
end

---@param buffer integer
---@param split lazy_llm.Split
---@return integer window
function M.open(buffer, split)
  local window = side.open(buffer, split)
  for option, value in pairs(PLAIN) do
    vim.wo[window][0][option] = value
  end
  -- With its cursor on the last line, the window follows output.
  api.nvim_win_set_cursor(window, { api.nvim_buf_line_count(buffer), 0 })
  return window
end

---@param buffer integer
---@param split lazy_llm.Split
---@param focus boolean
---@return true?
function M.show(buffer, split, focus)
  if not api.nvim_buf_is_loaded(buffer) then
    return nil
  end
  local postponed = quietly.postpone(function()
    M.show(buffer, split, focus)
  end)
  if postponed then
    return true
  end
  if not M.visible(buffer) then
    local opened, problem = quietly.try(function()
      M.open(buffer, split)
    end)
    if not opened then
      require("lazy_llm.notify").error("the agent cannot be shown: " .. problem, "terminal.unshown")
      return true
    end
  end
  if focus then
    if vim.fn.mode():find("[vVsS\22\19]") then -- Neovim 0.10 would carry the selection along
      vim.cmd("normal! \27")
    end
    api.nvim_set_current_win(window_of(buffer) or 0)
    vim.cmd.startinsert()
  end
  return true
end

---@param buffer integer
---@return true
function M.hide(buffer)
  local postponed = quietly.postpone(function()
    M.hide(buffer)
  end)
  for _, window in ipairs(postponed and {} or vim.fn.win_findbuf(buffer)) do
    vim.bo[buffer].bufhidden = "hide" -- anything else may end the agent
    quietly.try(function()
      api.nvim_win_hide(window) -- the last window stays
    end)
  end
  return true
end

return M
