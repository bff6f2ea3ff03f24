---What only a terminal's raw output tells, so it is known only of terminals that we start.
local M = {}

local TAIL_BYTES, UNREAD_BYTES = 2000, 512 * 1024

---@class lazy_llm.Overheard
---@field bracketed boolean whether the program has asked for bracketed paste
---@field tail string
---@field chunks string[] the output since the host last took it
---@field size integer
---@field torn? boolean output was dropped, so the chunks may begin inside a line
---@field exited? boolean

---@return lazy_llm.Overheard
function M.new()
  return { bracketed = false, tail = "", chunks = {}, size = 0 }
end

---@param terminal lazy_llm.Overheard
---@param chunk string
function M.hear(terminal, chunk)
  local text = terminal.tail:sub(-8) .. chunk
  local _, at = text:find("\27[?2004", 1, true)
  while at do
    terminal.bracketed = text:sub(at + 1, at + 1) == "h"
    _, at = text:find("\27[?2004", at, true)
  end
  terminal.tail = (terminal.tail .. chunk:sub(-TAIL_BYTES)):sub(-TAIL_BYTES)
  if terminal.size > UNREAD_BYTES then
    terminal.chunks, terminal.size, terminal.torn = {}, 0, true
  end
  terminal.chunks[#terminal.chunks + 1], terminal.size = chunk, terminal.size + #chunk
end

---The unread output, in whole lines: a piece of one would be measured as a line.
---@param terminal lazy_llm.Overheard
---@return string
function M.drain(terminal)
  local output = table.concat(terminal.chunks)
  local cut = #output + 1 - (output:reverse():find("\n", 1, true) or #output + 1)
  terminal.chunks, terminal.size = { output:sub(cut + 1) }, #output - cut
  local first = terminal.torn and output:find("\n", 1, true) or 0
  terminal.torn = terminal.torn and cut == 0
  return output:sub(first + 1, cut)
end

return M
