---A file's bytes as lines, and the hunks between two sets of lines.
local api = vim.api

local M = {}

---@class lazy_llm.Lines
---@field first integer from 1; with no lines, the line that follows the gap
---@field count integer

---@alias lazy_llm.Hunk { before: lazy_llm.Lines, now: lazy_llm.Lines }

local LINE_ENDS = { unix = "\n", dos = "\r?\n", mac = "\r" }

---@param bytes string
---@param buffer? integer read them as this buffer's file was
---@return string[] lines
---@return boolean ended whether the last has a line end
function M.decode(bytes, buffer)
  local options = buffer and vim.bo[buffer] or { fileencoding = "", fileformat = "dos" }
  if options.fileencoding ~= "" and options.fileencoding ~= "utf-8" then
    bytes = vim.iconv(bytes, options.fileencoding, "utf-8") or bytes
  end
  if options.bomb ~= false then
    bytes = bytes:gsub("^\239\187\191", "")
  end
  local lines = vim.split(bytes, LINE_ENDS[options.fileformat])
  local ended = lines[#lines] == ""
  if ended then
    lines[#lines] = nil
  end
  for at, line in ipairs(options.fileformat == "mac" and lines or {}) do
    lines[at] = line:gsub("\n", "\r") -- how such a buffer holds a line feed
  end
  return lines, ended
end

---@param buffer integer
---@return string[] lines none for an empty buffer, which Neovim gives one
function M.lines(buffer)
  local lines = api.nvim_buf_get_lines(buffer, 0, -1, false)
  local empty = #lines == 1 and api.nvim_buf_call(buffer, vim.fn.wordcount).bytes == 0
  return empty and {} or lines
end

---@param lines string[]
---@return string
local function joined(lines)
  return #lines > 0 and table.concat(lines, "\n") .. "\n" or ""
end

---@param start integer
---@param count integer
---@return lazy_llm.Lines
local function span(start, count)
  return { first = count == 0 and start + 1 or start, count = count }
end

---@param before string[]
---@param now string[]
---@return lazy_llm.Hunk[]
function M.between(before, now)
  local diff = require("lazy_llm.ui.diff")
  local found = diff(joined(before), joined(now), {
    result_type = "indices",
    -- As diff mode does it, so that a hunk is what the user sees.
    algorithm = vim.o.diffopt:match("algorithm:(%a+)"),
    indent_heuristic = vim.o.diffopt:find("indent-heuristic", 1, true) ~= nil,
  }) --[[@as integer[][] ]]
  return vim.tbl_map(function(hunk)
    return { before = span(hunk[1], hunk[2]), now = span(hunk[3], hunk[4]) }
  end, found)
end

---@param hunks lazy_llm.Hunk[]
---@param side "before"|"now"
---@param row integer
---@return lazy_llm.Hunk? hunk the one on that row, or a gap that the row touches
function M.at(hunks, side, row)
  local above
  for _, hunk in ipairs(hunks) do
    local first, count = hunk[side].first, hunk[side].count
    if row >= first and row < first + math.max(count, 1) then
      return hunk
    end
    above = count == 0 and row == first - 1 and hunk or above
  end
  return above
end

---@param hunks lazy_llm.Hunk[]
---@param row integer of the file as it was
---@return integer row where that is now
function M.follow(hunks, row)
  local shift = 0
  for _, hunk in ipairs(hunks) do
    if row < hunk.before.first then
      break
    elseif row < hunk.before.first + hunk.before.count then
      return hunk.now.first
    end
    shift = shift + hunk.now.count - hunk.before.count
  end
  return row + shift
end

return M
