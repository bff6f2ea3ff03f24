---Text to rows of a given number of screen cells.
local M = {}

local cells = vim.api.nvim_strwidth
local MOST_CELL_BYTES = 32 -- a pile of accents goes on in the next row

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
---@return boolean
function M.fits(text, width)
  return #text <= width * MOST_CELL_BYTES and cells(text) <= width
end

---@param text string
---@param from integer
---@param width integer
---@return integer last the last byte of the piece that starts at `from`
local function piece_end(text, from, width)
  -- One byte more, as an accent may follow.
  if text:sub(from, from + width):find("^[ -~]*$") then
    return math.min(from + width - 1, #text)
  end
  local ahead, used = text:sub(from, from + width * MOST_CELL_BYTES), 0
  for at, character in ahead:gmatch("()(.[\128-\191]*)") do
    ---@cast at -string, +integer
    local size = #character == 1 and 1 or sizes[character]
    local full = used > 0 and size > 0 and used + size > width
    if full or at > width * MOST_CELL_BYTES - 4 then
      return from + at - 2
    end
    used = used + size
  end
  return from + #ahead - 1
end

---Pieces none wider than `width`, unless a single character is. Each is made when it is asked for.
---@param text string
---@param width integer
---@return fun(): string?
function M.chop(text, width)
  local from = 1
  return function()
    if from > math.max(#text, 1) then
      return nil
    end
    local piece = text:sub(from, piece_end(text, from, math.max(width, 1)))
    from = from + math.max(#piece, 1)
    return piece
  end
end

---Prose, broken between words where it can be.
---@param text string
---@param width integer
---@param add fun(row: string)
function M.each_of_words(text, width, add)
  for line in vim.gsplit(text, "\n", { plain = true }) do
    local row, from = "", line:find("[^ ]")
    local gap = line:sub(1, (from or 1) - 1)
    while from do
      local ends = line:find(" ", from, true) or #line + 1
      local word = line:sub(from, ends - 1)
      if M.fits(row .. gap .. word, width) then
        row = row .. gap .. word
      else
        for piece in M.chop(word, width) do
          if row ~= "" then
            add(row)
          end
          row = piece
        end
      end
      from = line:find("[^ ]", ends)
      gap = line:sub(ends, (from or 1) - 1)
    end
    add(row)
  end
end

---@param text string
---@param width integer
---@return string[]
function M.words(text, width)
  local rows = {}
  M.each_of_words(text, width, function(row)
    rows[#rows + 1] = row
  end)
  return rows
end

---A command or a file: every space stays, and a mark tells a row that goes on from a new line.
---@param text string
---@param width integer
---@param add fun(row: string)
function M.each_exact(text, width, add)
  for line in vim.gsplit(text, "\n", { plain = true }) do
    if M.fits(line, width) then
      add(line)
    else
      local mark = ""
      for piece in M.chop(line, width - 1) do
        add(mark .. piece)
        mark = "↪"
      end
    end
  end
end

---@param text string
---@param width integer
---@return string
function M.cut(text, width)
  return M.fits(text, width) and text or M.chop(text, width - 1)() .. "…"
end

return M
