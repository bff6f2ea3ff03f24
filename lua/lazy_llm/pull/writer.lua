---Writes a pull into its buffer: in slices if it is long, and still as one undo step.
local api = vim.api
local pulled = require("lazy_llm.pull.pulled")
local slices = require("lazy_llm.slices")

local M = {}

local namespace = api.nvim_create_namespace("lazy_llm.writer")

---@type lazy_llm.Job? the latest
local job

---@param buffer integer
---@return integer
local function change_number(buffer)
  return api.nvim_buf_call(buffer, vim.fn.changenr)
end

---@param buffer integer
---@param row integer
---@param lines string[]
---@param join boolean to the last undo step
local function write(buffer, row, lines, join)
  api.nvim_buf_call(buffer, function()
    vim.cmd(join and "undojoin" or "let &l:undolevels = &l:undolevels")
    api.nvim_buf_set_lines(buffer, row, row, false, lines)
    vim.cmd("let &l:undolevels = &l:undolevels")
  end)
end

---Insert before this row (from 0). Another plugin may edit the buffer between two slices.
---@param buffer integer
---@param row integer
---@param text string
---@param begun? fun() called once the first lines are in
function M.insert(buffer, row, text, begun)
  local pull, step, mark
  for lines in slices.pages(text) do
    if mark then
      local open = api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].modifiable
      local place = open and api.nvim_buf_get_extmark_by_id(buffer, namespace, mark, {})[1]
      if not place or change_number(buffer) < step then
        local message = "the pull was cut short, as its buffer was closed, locked or undone"
        require("lazy_llm.notify").warn(message, "pull.cut")
        return
      end
      row = place + 1
    end
    row = math.min(row, api.nvim_buf_line_count(buffer))
    write(buffer, row, lines, change_number(buffer) == step)
    pull = pull or pulled.begin(buffer, #text)
    pulled.add(buffer, row, pull, lines)
    if begun and not mark then
      begun()
    end
    step = change_number(buffer)
    mark = api.nvim_buf_set_extmark(buffer, namespace, row + #lines - 1, 0, { id = mark })
  end
  api.nvim_buf_del_extmark(buffer, namespace, (assert(mark, "no lines")))
end

---Pulls land in their order, and none inside another.
---@param land fun() it calls `insert`
function M.start(land)
  if job then
    job.finish()
  end
  job = slices.run(land)
  slices.finish_before_edit(job) -- which would cut the undo step in two
end

return M
