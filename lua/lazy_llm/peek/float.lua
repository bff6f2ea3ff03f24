---The float: where it goes, and its frame.
local api = vim.api

local M = {}

local LEAST_ROWS = 3
local OVER_MESSAGES, UNDER_DIALOGS = 210, 45
for group, link in pairs({ LazyLlmPeek = "Normal", LazyLlmPeekBorder = "DiagnosticInfo" }) do
  api.nvim_set_hl(0, group, { link = link, default = true })
end

---@class lazy_llm.PeekPlace
---@field row integer of its top border
---@field rows integer
---@field columns integer
---@field side? "top"|"bottom"

local OPTIONS = {
  wrap = false,
  winblend = 0,
  scrolloff = 0,
  sidescrolloff = 0,
  foldenable = false,
  scrollbind = false,
  cursorbind = false,
  winbar = "",
  winhighlight = "NormalFloat:LazyLlmPeek,FloatBorder:LazyLlmPeekBorder",
}

---@param window integer
local function dress(window)
  for option, value in pairs(OPTIONS) do
    vim.wo[window][0][option] = value
  end
end

---@param buffer integer
---@return integer window
function M.open(buffer)
  local window = require("lazy_llm.terminal.window").unseen(buffer, { columns = 1, rows = 1 })
  dress(window)
  return window
end

---@param window integer
---@param buffer integer
function M.swap(window, buffer)
  require("lazy_llm.peek.mirror").without({ "all" }, function()
    api.nvim_win_set_buf(window, buffer)
    api.nvim_win_set_config(window, { style = "minimal" })
  end)
  dress(window)
end

---@param columns integer
---@param rows integer
---@return lazy_llm.PeekPlace
function M.centre(columns, rows)
  rows = math.min(rows, vim.o.lines)
  local row = math.max(0, math.floor((vim.o.lines - vim.o.cmdheight - rows - 2) / 2))
  return { row = row, rows = rows, columns = math.min(columns, vim.o.columns) }
end

---Above or below the cursor's line, with fewer rows if need be. It keeps its side while it can.
---@param columns integer
---@param rows integer
---@param side? "top"|"bottom"
---@return lazy_llm.PeekPlace
function M.aside(columns, rows, side)
  local line = vim.fn.screenpos(0, vim.fn.line("."), vim.fn.col(".")).row
  local floor = vim.o.lines - vim.o.cmdheight - (vim.o.laststatus > 1 and 1 or 0)
  local room = { top = line - 3, bottom = floor - line - 2 }
  side = side or "bottom"
  if room[side] < rows then
    side = room.top > room.bottom and "top" or "bottom"
  end
  rows = math.min(rows, math.max(room[side], LEAST_ROWS))
  local row = side == "top" and 0 or math.max(0, floor - rows - 2)
  return { row = row, rows = rows, columns = math.min(columns, vim.o.columns), side = side }
end

---The footer while the user is elsewhere.
---@param place lazy_llm.PeekPlace
---@param rows integer how many there are to see
---@return string
function M.invitation(place, rows)
  local way_in = require("lazy_llm.keys").way_to("answer")
  local hint = way_in .. (place.rows < rows and (" shows all %d rows"):format(rows) or " enters")
  return vim.iter({ hint .. ", Esc hides", hint }):find(function(words)
    return #words + 2 <= place.columns
  end) or way_in
end

---Borders give way to the screen where there is no room for both.
---@param window integer
---@param place lazy_llm.PeekPlace
---@param title string
---@param hint string
function M.put(window, place, title, hint)
  local sides, spare = place.columns + 2 <= vim.o.columns, vim.o.lines - place.rows
  local border = { "╭", "─", "╮", "│", "╯", "─", "╰", "│" }
  for at = 1, 8 do
    local upright, top, bottom = at % 4 ~= 2, at <= 3, at >= 5 and at <= 7
    if (upright and not sides) or (top and spare < 1) or (bottom and spare < 2) then
      border[at] = ""
    end
  end
  ---@param text string
  ---@return string[][]
  local function label(text)
    return { { " " .. vim.fn.strtrans(text) .. " ", "LazyLlmPeekBorder" } }
  end
  local level = place.side and UNDER_DIALOGS or 50
  api.nvim_win_set_config(window, {
    relative = "editor",
    row = place.row,
    col = math.max(0, math.floor((vim.o.columns - place.columns - 2) / 2)),
    width = place.columns,
    height = place.rows,
    border = border,
    title = label(spare < 2 and title .. ": " .. hint or title),
    footer = label(hint),
    hide = false,
    focusable = not place.side, -- or CTRL-W w would stray into it
    zindex = spare < 2 + vim.o.cmdheight and OVER_MESSAGES or level,
  })
end

return M
