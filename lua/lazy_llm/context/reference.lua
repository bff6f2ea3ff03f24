---References to files. The agent reads the disk, so an unsaved buffer's text goes in their place.
local api = vim.api
local source = require("lazy_llm.source")

local M = {}

---@param path string
---@return string
local function real(path)
  return vim.uv.fs_realpath(path) or path
end

---@return fun(path: string): integer? buffer that has what the file has not
function M.unsaved()
  local buffers = {}
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    if source.unsaved(buffer) then
      buffers[real(api.nvim_buf_get_name(buffer))] = buffer
    end
  end
  return function(path)
    return next(buffers) and buffers[real(path)]
  end
end

---Blank lines show no place, so they are widened to the text on either side.
---@param buffer integer
---@param lines? [integer, integer] by default all
---@return lazy_llm.Part[]
function M.text(buffer, lines)
  local count = api.nvim_buf_line_count(buffer)
  local first, last =
    math.min(lines and lines[1] or 1, count), math.min(lines and lines[2] or count, count)
  api.nvim_buf_call(buffer, function()
    local after = vim.fn.nextnonblank(first)
    if after == 0 or after > last then
      first, last = math.max(vim.fn.prevnonblank(first), 1), math.max(after, last)
    end
  end)
  local text = api.nvim_buf_get_lines(buffer, first - 1, last, false)
  if not table.concat(text):find("%S") then
    return { "`", { path = api.nvim_buf_get_name(buffer) }, "` (unsaved, and empty)" }
  end
  local parts =
    source.quote({ buffer = buffer, lines = text, first = first, last = last }, " (unsaved)")
  return vim.tbl_extend("error", parts, { block = true })
end

---@param path string
---@param lines? [integer, integer]
---@param unsaved? integer the buffer whose text must go instead
---@return lazy_llm.Part[]
function M.to(path, lines, unsaved)
  return unsaved and M.text(unsaved, lines) or { { path = path, reference = true, lines = lines } }
end

---@param buffer integer
---@param lines? [integer, integer]
---@return lazy_llm.Part[]? parts nil unless the buffer is a file's
function M.of(buffer, lines)
  local path = source.path(buffer)
  return path and M.to(path, lines, source.unsaved(buffer) and buffer or nil)
end

return M
