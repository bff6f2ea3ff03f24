---A floating list above a floating preview. They close together, and when the user goes elsewhere.
local api = vim.api

local M = {}

local LIST_SHARE = 0.35

---@class lazy_llm.Panel
---@field buffer integer
---@field window integer

---@class lazy_llm.Panels
---@field list lazy_llm.Panel
---@field preview lazy_llm.Panel
---@field close fun()

---@return table list
---@return table preview
local function places()
  local width =
    math.max(1, math.min(vim.o.columns - 2, math.max(78, math.floor(vim.o.columns * 0.85))))
  local rows = math.max(2, vim.o.lines - vim.o.cmdheight - 6)
  local height = math.max(1, math.floor(rows * LIST_SHARE))
  local column = math.floor((vim.o.columns - width - 2) / 2)
  return { relative = "editor", row = 1, col = column, width = width, height = height }, {
    relative = "editor",
    row = height + 3,
    col = column,
    width = width,
    height = rows - height,
  }
end

---@param place table
---@return lazy_llm.Panel
local function panel(place)
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable, vim.bo[buffer].undolevels = "wipe", false, -1
  vim.bo[buffer].modeline = false
  -- Its zindex puts it under notices.
  local look =
    vim.tbl_extend("force", place, { style = "minimal", border = "rounded", zindex = 48 })
  local window = api.nvim_open_win(buffer, false, look)
  vim.wo[window][0].foldenable, vim.wo[window][0].winfixbuf = false, true
  return { buffer = buffer, window = window }
end

---Replace the lines from this row (from 0) on.
---@param target lazy_llm.Panel
---@param row integer
---@param lines string[]
function M.write(target, row, lines)
  vim.bo[target.buffer].modifiable = true
  api.nvim_buf_set_lines(target.buffer, row, -1, false, lines)
  vim.bo[target.buffer].modifiable = false
end

---@param target lazy_llm.Panel
---@param title string
function M.title(target, title)
  api.nvim_win_set_config(target.window, { title = " " .. title .. " " })
end

---@param closed fun()
---@return lazy_llm.Panels
function M.open(closed)
  local origin, above, below = api.nvim_get_current_win(), places()
  local list, preview, open = panel(above), panel(below), true
  local group = api.nvim_create_augroup("lazy_llm.panels", {})
  vim.wo[list.window][0].cursorline, vim.wo[list.window][0].wrap = true, false
  vim.wo[preview.window][0].wrap, vim.wo[preview.window][0].linebreak = true, true
  api.nvim_set_current_win(list.window)

  ---@return boolean
  local function inside()
    return vim.list_contains({ list.window, preview.window }, api.nvim_get_current_win())
  end

  local function close()
    if open then
      open = false
      api.nvim_del_augroup_by_id(group)
      if inside() and api.nvim_win_is_valid(origin) then
        api.nvim_set_current_win(origin)
      end
      pcall(api.nvim_win_close, list.window, true) -- one may be closing already
      pcall(api.nvim_win_close, preview.window, true)
      closed()
    end
  end

  local pattern = { tostring(list.window), tostring(preview.window) }
  api.nvim_create_autocmd("WinClosed", { group = group, pattern = pattern, callback = close })
  api.nvim_create_autocmd("WinEnter", {
    group = group,
    callback = vim.schedule_wrap(function()
      if not inside() and vim.fn.win_gettype() == "" then
        close()
      end
    end),
  })
  api.nvim_create_autocmd("VimResized", {
    group = group,
    callback = function()
      above, below = places()
      api.nvim_win_set_config(list.window, above)
      api.nvim_win_set_config(preview.window, below)
    end,
  })
  return { list = list, preview = preview, close = close }
end

return M
