---Pulled lines: tagged, highlighted, and left out when their buffer is sent.
local api = vim.api
local slices = require("lazy_llm.slices")

local M = {}

-- A mark for each line of a longer pull would slow down the pull, its undo and every send.
local SHORT_BYTES, RUN_LINES = 32 * 1024, 100
local MOST_IN_SIGHT = 30 -- runs, as a closed fold may hold them all

local namespace = api.nvim_create_namespace("lazy_llm.pulled")
api.nvim_set_hl(0, "LazyLlmPulled", { link = "CursorLine", default = true })

---@class lazy_llm.Run the lines under one mark
---@field text string
---@field count integer
---@field width integer of its last line, in bytes
---@field mark? integer

---@class lazy_llm.Pull
---@field long boolean or else each run is one line
---@field count integer its lines
---@field runs lazy_llm.Run[]
---@field by_mark table<integer, lazy_llm.Run>

---@type table<integer, lazy_llm.Pull[]>
local pulls = {}

---@param buffer integer
---@param bytes integer
---@return lazy_llm.Pull
function M.begin(buffer, bytes)
  if not pulls[buffer] then
    pulls[buffer] = {}
    api.nvim_create_autocmd("BufUnload", {
      buffer = buffer,
      once = true,
      callback = function()
        pulls[buffer] = nil
      end,
    })
  end
  local pull = { long = bytes > SHORT_BYTES, count = 0, runs = {}, by_mark = {} }
  table.insert(pulls[buffer], pull)
  return pull
end

---@param buffer integer
---@param row integer
---@param pull lazy_llm.Pull
---@param run lazy_llm.Run
local function tag(buffer, row, pull, run)
  run.mark = api.nvim_buf_set_extmark(buffer, namespace, row, 0, {
    id = run.mark,
    end_row = row + run.count - 1,
    end_col = run.width,
    hl_group = not pull.long and "LazyLlmPulled" or nil,
    invalidate = true,
  })
  pull.by_mark[run.mark] = run
end

---Tag the pull's next lines, which begin at this row (from 0).
---@param buffer integer
---@param row integer
---@param pull lazy_llm.Pull
---@param lines string[]
function M.add(buffer, row, pull, lines)
  local size = pull.long and RUN_LINES or 1
  for first = 1, #lines, size do
    local last = math.min(first + size - 1, #lines)
    local text = table.concat(lines, "\n", first, last)
    table.insert(pull.runs, { text = text, count = last - first + 1, width = #lines[last] })
    tag(buffer, row + first - 1, pull, pull.runs[#pull.runs])
  end
  pull.count = pull.count + #lines
end

---@param buffer integer
---@param run lazy_llm.Run
---@return integer? row where its mark is, from 0
---@return integer? last its last row, unless its text has been deleted
local function place(buffer, run)
  local found = api.nvim_buf_get_extmark_by_id(buffer, namespace, run.mark, { details = true })
  local row, column, details = found[1], found[2], found[3]
  if not details or details.invalid then
    return row
  end
  -- Neovim 0.10 may leave a mark over several lines valid with nothing under it.
  local last = details.end_row or row
  local empty = run.count > 1 and (last < row or last == row and details.end_col <= column)
  return row, not empty and last or nil
end

---Note the rows (from 1) under one mark that are still as they were pulled.
---@param buffer integer
---@param run lazy_llm.Run
---@param untouched table<integer, boolean>
local function compare(buffer, run, untouched)
  local row, last = place(buffer, run)
  if not (row and last) then
    return
  end
  local lines = api.nvim_buf_get_lines(buffer, row, (run.count == 1 and row or last) + 1, false)
  local was, now = run.text, table.concat(lines, "\n")
  local edited = {}
  if now ~= was then
    local hunks = require("lazy_llm.ui.diff")(was .. "\n", now .. "\n", { result_type = "indices" })
    ---@cast hunks integer[][]
    for _, hunk in ipairs(hunks) do
      for at = hunk[3], hunk[3] + hunk[4] - 1 do
        edited[at] = true
      end
    end
  end
  for at = 1, #lines do
    untouched[row + at] = untouched[row + at] or not edited[at]
  end
end

---@param buffer integer
---@param row integer
---@param pull lazy_llm.Pull
---@return boolean
local function is_at(buffer, row, pull)
  for _, run in ipairs(pull.runs) do
    local lines = row >= 0 and api.nvim_buf_get_lines(buffer, row, row + run.count, false) or {}
    if #lines ~= run.count or table.concat(lines, "\n") ~= run.text then
      return false
    end
    row = row + run.count
    slices.pause()
  end
  return true
end

---Redo brings a pull's lines back but not its marks, so look for them where the marks were left.
---@param buffer integer
---@param pull lazy_llm.Pull
local function revive(buffer, pull)
  local left, alive = place(buffer, pull.runs[1])
  for _, row in ipairs(left and not alive and { left - pull.count, left } or {}) do
    if is_at(buffer, row, pull) then
      for _, run in ipairs(pull.runs) do
        tag(buffer, row, pull, run)
        row = row + run.count
      end
      return
    end
  end
end

---The rows (from 1) that are still as they were pulled. In a job it pauses.
---@param buffer integer
---@return table<integer, boolean>
function M.rows(buffer)
  local untouched = {}
  for _, pull in ipairs(pulls[buffer] or {}) do
    revive(buffer, pull)
    for _, run in ipairs(pull.runs) do
      compare(buffer, run, untouched)
      slices.pause()
    end
  end
  return untouched
end

---The buffer's lines, without those that are still as they were pulled.
---@param buffer integer
---@return string[]
function M.own_lines(buffer)
  local own, untouched = {}, M.rows(buffer)
  for row, line in ipairs(api.nvim_buf_get_lines(buffer, 0, -1, false)) do
    own[#own + 1] = not untouched[row] and line or nil
  end
  return own
end

-- A mark over several lines has no colour, as the user may write between them.
local in_sight = {} ---@type table<integer, boolean>

---@param buffer integer
---@param top integer
---@param bottom integer
---@param pull lazy_llm.Pull
local function look(buffer, top, bottom, pull)
  local marks = api.nvim_buf_get_extmarks(
    buffer,
    namespace,
    { top, 0 },
    { bottom, -1 },
    { overlap = true }
  )
  local runs = {}
  for _, mark in ipairs(marks) do
    runs[#runs + 1] = pull.by_mark[mark[1]]
  end
  for at = 1, math.min(#runs, MOST_IN_SIGHT) do
    compare(buffer, runs[at], in_sight)
  end
end

api.nvim_set_decoration_provider(namespace, {
  on_win = function(_, _, buffer, top, bottom)
    in_sight = {}
    for _, pull in ipairs(pulls[buffer] or {}) do
      if pull.long then
        look(buffer, top, bottom, pull)
      end
    end
    return next(in_sight) ~= nil
  end,
  on_line = function(_, _, buffer, row)
    if in_sight[row + 1] then
      local colour = { end_row = row + 1, hl_group = "LazyLlmPulled", ephemeral = true }
      api.nvim_buf_set_extmark(buffer, namespace, row, 0, colour)
    end
  end,
})

return M
