---Text to rows of a given number of screen cells.
local M = {}

local cells = vim.api.nvim_strwidth

---The cells that a character adds: 0 for an accent, and 1 for the selector that widens an emoji.
---@type table<string, integer>
local sizes = setmetatable({ ["\239\184\143"] = 1 }, {
  __index = function(known, character)
    known[character] = cells("a" .. character) - 1
    return known[character]
  end,
})

---@param text string
---@param width integer
---@return string[] pieces none wider than `width`, unless a single character is
function M.chop(text, width)
  local pieces = {}
  if not text:find("[\128-\255]") then
    for from = 1, math.max(#text, 1), width do
      pieces[#pieces + 1] = text:sub(from, from + width - 1)
    end
    return pieces
  end
  local from, used = 1, 0
  for at, character in text:gmatch("()([^\128-\191][\128-\191]*)") do
    ---@cast at -string, +integer
    local size = #character == 1 and 1 or sizes[character]
    if used > 0 and size > 0 and used + size > width then
      pieces[#pieces + 1], from, used = text:sub(from, at - 1), at, 0
    end
    used = used + size
  end
  pieces[#pieces + 1] = text:sub(from)
  return pieces
end

---Prose, broken between words where it can be.
---@param text string
---@param width integer
---@return string[]
function M.words(text, width)
  local rows = {}
  for line in vim.gsplit(text, "\n", { plain = true }) do
    local row = ""
    for gap, word in line:gmatch("( *)([^ ]+)") do
      if cells(row .. gap .. word) <= width then
        row = row .. gap .. word
      else
        rows[#rows + 1] = row ~= "" and row or nil
        vim.list_extend(rows, M.chop(word, math.max(width, 1)))
        row = table.remove(rows)
      end
    end
    rows[#rows + 1] = row
  end
  return rows
end

---A command or a file: every space stays, and a mark tells a row that goes on from a new line.
---@param text string
---@param width integer
---@return string[]
function M.exactly(text, width)
  local rows = {}
  for line in vim.gsplit(text, "\n", { plain = true }) do
    local pieces = cells(line) <= width and { line } or M.chop(line, math.max(width - 1, 1))
    for at, piece in ipairs(pieces) do
      rows[#rows + 1] = (at > 1 and "↪" or "") .. piece
    end
  end
  return rows
end

---@param text string
---@param width integer
---@return string
function M.cut(text, width)
  return cells(text) <= width and text or M.chop(text, math.max(width - 1, 1))[1] .. "…"
end

return M
