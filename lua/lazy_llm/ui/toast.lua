---Notices in a corner, for a few seconds each. The window never takes focus.
local api = vim.api

local M = {}

local SHOWN_MS, MOST, WIDTH, LEAST_WIDTH = 8000, 3, 60, 36
local TITLE = " lazy-llm "
local GROUPS = { [vim.log.levels.WARN] = "WarningMsg", [vim.log.levels.ERROR] = "ErrorMsg" }
local namespace = api.nvim_create_namespace("lazy_llm.toast")

---@alias lazy_llm.Toast { id: string, message: string, level: integer }

---@type lazy_llm.Toast[]
local shown = {}
---@type integer?
local window

---@return integer column at which notices end: short of a chat, which they would cover
local function right_edge()
  local edge = vim.o.columns
  for _, other in ipairs(api.nvim_tabpage_list_wins(0)) do
    local column = api.nvim_win_get_position(other)[2]
    if column >= LEAST_WIDTH and vim.b[api.nvim_win_get_buf(other)].lazy_llm_title then
      edge = math.min(edge, column)
    end
  end
  return edge
end

local function draw()
  if window and api.nvim_win_is_valid(window) then
    api.nvim_win_close(window, true)
  end
  if #shown == 0 then
    return
  end
  local buffer, row, width = api.nvim_create_buf(false, true), 0, #TITLE
  vim.bo[buffer].bufhidden = "wipe"
  for _, notice in ipairs(shown) do
    local lines = vim.split(notice.message, "\n", { plain = true })
    api.nvim_buf_set_lines(buffer, row, -1, false, lines)
    api.nvim_buf_set_extmark(
      buffer,
      namespace,
      row,
      0,
      { end_row = row + #lines, hl_group = GROUPS[notice.level] }
    )
    row = row + #lines
    for _, line in ipairs(lines) do
      width = math.max(width, vim.fn.strdisplaywidth(line))
    end
  end
  local edge = right_edge()
  window = api.nvim_open_win(buffer, false, {
    relative = "editor",
    anchor = "NE", -- dialogs, lists and the prompt buffer open at the bottom
    row = 0,
    col = edge,
    width = math.max(1, math.min(width, WIDTH, edge - 2)),
    height = 1,
    style = "minimal",
    border = "rounded",
    title = TITLE,
    focusable = false,
    noautocmd = true,
    zindex = 49, -- under a dialog, whose question must be read
  })
  vim.wo[window].wrap, vim.wo[window].linebreak = true, true
  api.nvim_win_set_height(
    window,
    math.min(api.nvim_win_text_height(window, {}).all, math.ceil(vim.o.lines / 2))
  )
end

---@return boolean whether a dialog lies over the notices
local function covered()
  local bottom = window and api.nvim_win_is_valid(window) and api.nvim_win_get_height(window) or 0
  return vim.iter(api.nvim_tabpage_list_wins(0)):any(function(other)
    local dialog = vim.bo[api.nvim_win_get_buf(other)].filetype == "lazy_llm_dialog"
    return dialog and api.nvim_win_get_position(other)[1] <= bottom
  end)
end

---@param goes fun(notice: lazy_llm.Toast): boolean
local function remove(goes)
  local before = #shown
  shown = vim.tbl_filter(function(notice)
    return not goes(notice)
  end, shown)
  if #shown < before then
    pcall(draw)
  end
end

---@param id string
function M.hide(id)
  remove(function(other)
    return other.id == id
  end)
end

---It takes the place of one with its id.
---@param notice lazy_llm.Toast
function M.show(notice)
  M.hide(notice.id)
  shown = vim.list_slice(shown, math.max(1, #shown - MOST + 2))
  shown[#shown + 1] = notice
  pcall(draw) -- the command-line window allows no other, and :messages has the text
  if vim.o.cmdheight > 0 and covered() then -- cut to one line, or it would ask for Enter
    local line = vim.fn.printf("%." .. vim.v.echospace .. "S", vim.fn.strtrans(notice.message))
    api.nvim_echo({ { line, GROUPS[notice.level] } }, false, {})
  end
  vim.defer_fn(function()
    remove(function(other)
      return other == notice
    end)
  end, SHOWN_MS)
end

return M
