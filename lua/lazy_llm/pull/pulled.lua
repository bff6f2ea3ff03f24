---Pulled lines: tagged, highlighted, and left out when their buffer is sent.
local api = vim.api

local M = {}

local namespace = api.nvim_create_namespace("lazy_llm.pulled")
api.nvim_set_hl(0, "LazyLlmPulled", { link = "CursorLine", default = true })

---@class lazy_llm.Pull
---@field lines string[]
---@field marks integer[] one for each line

---@type table<integer, lazy_llm.Pull[]>
local pulls = {}

---@param buffer integer
---@param row integer
---@param pull lazy_llm.Pull
local function tag(buffer, row, pull)
  for at, line in ipairs(pull.lines) do
    pull.marks[at] = api.nvim_buf_set_extmark(buffer, namespace, row + at - 1, 0, {
      id = pull.marks[at],
      end_col = #line,
      hl_group = "LazyLlmPulled",
      invalidate = true,
    })
  end
end

---Insert before this row (from 0), as an undo step of its own.
---@param buffer integer
---@param row integer
---@param text string
function M.insert(buffer, row, text)
  local pull = { lines = vim.split(text, "\n", { plain = true }), marks = {} }
  api.nvim_buf_call(buffer, function()
    vim.cmd("let &l:undolevels = &l:undolevels")
    api.nvim_buf_set_lines(buffer, row, row, false, pull.lines)
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
  tag(buffer, row, pull)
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
  table.insert(pulls[buffer], pull)
end

---Redo brings a pull's lines back but not its marks, so look for them where the marks were left.
---@param buffer integer
---@param lines string[]
---@param pull lazy_llm.Pull
local function revive(buffer, lines, pull)
  local first = api.nvim_buf_get_extmark_by_id(buffer, namespace, pull.marks[1], { details = true })
  if first[3] and first[3].invalid then
    for _, row in ipairs({ first[1] - #pull.lines, first[1] }) do
      if
        row >= 0 and vim.deep_equal(vim.list_slice(lines, row + 1, row + #pull.lines), pull.lines)
      then
        tag(buffer, row, pull)
        return
      end
    end
  end
end

---The buffer's lines, without those that are still as they were pulled.
---@param buffer integer
---@return string[]
function M.own_lines(buffer)
  local lines, untouched = api.nvim_buf_get_lines(buffer, 0, -1, false), {}
  for _, pull in ipairs(pulls[buffer] or {}) do
    revive(buffer, lines, pull)
    for at, mark in ipairs(pull.marks) do
      local place = api.nvim_buf_get_extmark_by_id(buffer, namespace, mark, { details = true })
      if place[1] and not place[3].invalid and lines[place[1] + 1] == pull.lines[at] then
        untouched[place[1] + 1] = true
      end
    end
  end
  local own = {}
  for row, line in ipairs(lines) do
    own[#own + 1] = not untouched[row] and line or nil
  end
  return own
end

return M
