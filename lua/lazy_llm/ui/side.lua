---The agent's side of the editor. Windows there share it, so that the code gives up room only once.
local api = vim.api

local M = {}

---@alias lazy_llm.Split { side: string, size: number }

---@class lazy_llm.Axis how windows line up along a side
---@field next "below"|"right" where one more goes
---@field across 1|2 the coordinate that they have in common
---@field get fun(window: integer): integer
---@field set fun(window: integer, size: integer)

---@type lazy_llm.Axis
local COLUMN =
  { next = "below", across = 2, get = api.nvim_win_get_height, set = api.nvim_win_set_height }
---@type lazy_llm.Axis
local ROW =
  { next = "right", across = 1, get = api.nvim_win_get_width, set = api.nvim_win_set_width }

---@return integer[] tenants the windows of this tab page that show an agent or its response
---@return integer others
local function tenants()
  local found, others = {}, 0
  for _, window in ipairs(api.nvim_tabpage_list_wins(0)) do
    if api.nvim_win_get_config(window).relative == "" then
      if vim.b[api.nvim_win_get_buf(window)].lazy_llm_side then
        found[#found + 1] = window
      else
        others = others + 1
      end
    end
  end
  return found, others
end

---The user may have moved it, so its place tells, and not the `split` option.
---@param window integer
---@param windows integer[]
---@return lazy_llm.Axis
---@return integer[] neighbours those in line with it, itself included
local function line_of(window, windows)
  ---@param axis lazy_llm.Axis
  ---@return integer[]
  local function along(axis)
    return vim.tbl_filter(function(other)
      return api.nvim_win_get_position(other)[axis.across]
        == api.nvim_win_get_position(window)[axis.across]
    end, windows)
  end
  local row, width = along(ROW), -1
  for _, other in ipairs(row) do
    width = width + api.nvim_win_get_width(other) + 1
  end
  if width >= vim.o.columns then
    return ROW, row
  end
  return COLUMN, along(COLUMN)
end

---@param buffer integer
---@param windows integer[]
---@return integer window
local function share(buffer, windows)
  local last = windows[#windows]
  local axis, line = line_of(last, windows)
  -- A size keeps 'equalalways' from resizing the user's own windows.
  local size =
    { [axis == ROW and "width" or "height"] = math.max(1, math.floor(axis.get(last) / 2)) }
  local window = api.nvim_open_win(
    buffer,
    false,
    vim.tbl_extend("error", size, { split = axis.next, win = last })
  )
  local total = axis.get(window)
  for _, other in ipairs(line) do
    total = total + axis.get(other)
  end
  for _, other in ipairs(line) do
    axis.set(other, math.floor(total / (#line + 1)))
  end
  vim.wo[window][0][axis == ROW and "winfixheight" or "winfixwidth"] = true
  return window
end

---@param buffer integer
---@param split lazy_llm.Split
---@return integer window
local function claim(buffer, split)
  local beside = split.side == "left" or split.side == "right"
  local whole = beside and vim.o.columns or vim.o.lines
  local size = math.max(1, math.floor(split.size < 1 and split.size * whole or split.size))
  local place = { split = split.side, win = -1, [beside and "width" or "height"] = size }
  local window = api.nvim_open_win(buffer, false, place)
  vim.wo[window][0][beside and "winfixwidth" or "winfixheight"] = true -- against 'equalalways'
  return window
end

---Let later windows share the side with this buffer's.
---@param buffer integer
function M.admit(buffer)
  vim.b[buffer].lazy_llm_side = true
end

---@param buffer integer
---@param split lazy_llm.Split where the side is, if there is none yet
---@return integer window
function M.open(buffer, split)
  local windows, others = tenants()
  local shared, window = false, nil
  if #windows > 0 and others > 0 then
    shared, window = pcall(share, buffer, windows) -- there may be no room
  end
  window = shared and window or claim(buffer, split)
  M.admit(buffer)
  local options = vim.wo[window][0] -- it has inherited the code's
  options.diff = false
  options.scrollbind = false
  options.cursorbind = false
  options.foldenable = false
  return window
end

return M
