---The dialog's float.
local api = vim.api
local layout = require("lazy_llm.questions.layout")

local M = {}

local MAX_WIDTH, MIN_WIDTH, MIN_HEIGHT = 76, 38, 12
local MAX_DIFF_WIDTH, GOOD_WIDTH = 110, 58
local namespace = api.nvim_create_namespace("lazy_llm.dialog")
for group, link in pairs({
  LazyLlmSingle = "DiagnosticInfo",
  LazyLlmMulti = "DiagnosticOk",
  LazyLlmPermission = "DiagnosticWarn",
  LazyLlmQuestion = "NormalFloat",
  LazyLlmCurrent = "CursorLine",
  LazyLlmDetail = "Comment",
  LazyLlmProblem = "WarningMsg",
  LazyLlmFile = "Title",
  LazyLlmLineNr = "Comment",
  LazyLlmAdded = "Added",
  LazyLlmRemoved = "Removed",
  LazyLlmAddedLine = "DiffAdd",
  LazyLlmRemovedLine = "DiffDelete",
  LazyLlmChangedWord = "DiffText",
}) do
  api.nvim_set_hl(0, group, { link = link, default = true })
end

---@type integer?
M.id = nil
local at_top = false
---@type integer? the window whose cursor it keeps away from
local avoided

---@return boolean
function M.focused()
  return M.id == api.nvim_get_current_win()
end

---@alias lazy_llm.Area { row: integer, col: integer, height: integer, width: integer }

---@param spared fun(buffer: integer): boolean
---@param width integer
---@return lazy_llm.Area? area that of the other windows, if it is this wide and not too low
local function beside(spared, width)
  local top, left, bottom, right = math.huge, math.huge, 0, 0
  for _, window in ipairs(api.nvim_tabpage_list_wins(0)) do
    local floating = api.nvim_win_get_config(window).relative ~= ""
    if not (floating or spared(api.nvim_win_get_buf(window))) then
      local row, col = unpack(api.nvim_win_get_position(window))
      top, bottom = math.min(top, row), math.max(bottom, row + api.nvim_win_get_height(window))
      left, right = math.min(left, col), math.max(right, col + api.nvim_win_get_width(window))
    end
  end
  local enough = right - left >= width and bottom - top >= MIN_HEIGHT
  return enough and { row = top, col = left, height = bottom - top, width = right - left } or nil
end

---@param buffer integer
---@return boolean
local function is_terminal(buffer)
  return vim.bo[buffer].buftype == "terminal"
end

---@param buffer integer
---@return boolean
local function is_ours(buffer)
  local kind = api.nvim_buf_get_name(buffer):match("^lazy%-llm://(%a+)")
  return is_terminal(buffer) or kind == "chat" or kind == "prompt" or kind == "queue"
end

---The agent's own dialog must stay in sight and, where there is room, what the user says to it.
---@return lazy_llm.Area
local function area()
  return beside(is_ours, GOOD_WIDTH)
    or beside(is_terminal, MIN_WIDTH)
    or { row = 0, col = 0, height = vim.o.lines - vim.o.cmdheight, width = vim.o.columns }
end

---Away from what is being typed, as it opens and whenever the user goes to another window.
local function choose_side()
  if avoided ~= api.nvim_get_current_win() then
    avoided = api.nvim_get_current_win()
    at_top = vim.fn.win_screenpos(0)[1] + vim.fn.winline() > vim.o.lines / 2
  end
end

---@return integer buffer
function M.open()
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden, vim.bo[buffer].undolevels = "wipe", -1
  avoided = nil
  choose_side()
  local config = {
    relative = "editor",
    row = 0,
    col = 0,
    width = 1,
    height = 1,
    style = "minimal",
    focusable = false,
  }
  M.id = api.nvim_open_win(buffer, false, config)
  local options = vim.wo[M.id][0]
  options.wrap, options.foldenable, options.scrolloff, options.sidescrolloff = false, false, 0, 0
  options.winfixbuf, options.scrollbind, options.cursorbind = true, false, false
  vim.bo[buffer].filetype = "lazy_llm_dialog"
  return buffer
end

function M.close()
  local window = M.id
  M.id = nil
  if window and api.nvim_win_is_valid(window) then
    api.nvim_win_close(window, true)
  end
  require("lazy_llm.questions.text").stop_colouring()
  require("lazy_llm.questions.colours").forget()
end

---@param window integer
---@param rows lazy_llm.Row[]
---@param height integer
local function fill(window, rows, height)
  local buffer, lines = api.nvim_win_get_buf(window), {}
  for at, row in ipairs(rows) do
    lines[at] = row.text
  end
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local first, last
  for at, row in ipairs(rows) do
    local mark = {
      end_col = #row.text,
      hl_group = row.group,
      line_hl_group = row.current and "LazyLlmCurrent" or nil,
    }
    api.nvim_buf_set_extmark(buffer, namespace, at - 1, 0, mark)
    if row.band then
      local band = { end_row = at, hl_group = row.band, hl_eol = true, strict = false }
      api.nvim_buf_set_extmark(buffer, namespace, at - 1, 0, band)
    end
    for order, span in ipairs(row.spans or {}) do
      local colour = { end_col = span[2], hl_group = span[3], priority = 5000 + order }
      api.nvim_buf_set_extmark(buffer, namespace, at - 1, span[1], colour)
    end
    if row.current then
      first, last = first or at, at
    end
  end
  api.nvim_win_call(window, function()
    vim.fn.winrestview({
      lnum = first,
      col = 0,
      leftcol = 0,
      topline = math.max(1, math.min(first, last - height + 1)),
    })
  end)
end

---@param dialog lazy_llm.Dialog
---@param others integer
---@param entered boolean
---@param redraw fun() called when there is more to show
function M.draw(dialog, others, entered, redraw)
  local window, room = assert(M.id, "no dialog is open"), area()
  if not entered then
    choose_side()
  end
  local preview = dialog.progress:current().preview
  local widest = preview and preview.files[1] and MAX_DIFF_WIDTH or MAX_WIDTH
  local width, most = math.max(math.min(widest, room.width - 2), 1), math.max(room.height - 2, 1)
  local rows = layout.rows(dialog.progress, width, most, redraw)
  local height, accent = math.min(#rows, most), layout.ACCENTS[dialog.progress:current().kind]
  api.nvim_win_set_config(window, {
    relative = "editor",
    row = room.row + (at_top and 0 or most - height),
    col = room.col + math.floor((room.width - width - 2) / 2),
    width = width,
    height = height,
    focusable = entered, -- or CTRL-W w would stray into it
    border = "rounded",
    title = { { layout.title(dialog, others, width), accent } },
    footer = entered and layout.footer(dialog.progress, width)
      or layout.invitation(dialog.progress, width),
  })
  vim.wo[window][0].winhighlight = "FloatBorder:" .. accent
  fill(window, rows, height)
end

return M
