---A permission's diff, command or plan as rows. Only the rows in sight are coloured.
local api = vim.api
local colours = require("lazy_llm.questions.colours")
local wrap = require("lazy_llm.questions.wrap")

local M = {}

---@class lazy_llm.Block as in lazy_llm/questions/hunks.py
---@field kind "heading"|"warning"|"note"|"text"|"context"|"removed"|"added"|"gap"
---@field lines string[]
---@field syntax? string
---@field file? integer
---@field first? integer
---@field words? [integer, integer, integer][]

---@class lazy_llm.ProposedFile
---@field name string
---@field paths string[]
---@field before? string[]
---@field after? string[]
---@field amendable boolean

---@class lazy_llm.Preview as in lazy_llm/questions/preview.py
---@field blocks lazy_llm.Block[]
---@field files lazy_llm.ProposedFile[]
---@field plan? string[]
---@field rebased? { old: lazy_llm.Amendment, new: lazy_llm.Amendment } where the file has changed

---@alias lazy_llm.Amendment { lines: string[], base: string[] } as in lazy_llm/service/amendment.py

---@class lazy_llm.Piece the part of a block's line that one row holds
---@field block lazy_llm.Block
---@field line integer
---@field from integer bytes before it
---@field text string

---@type table<string, { group?: string, sign?: string, band?: string, prose?: boolean }>
local LOOKS = {
  heading = { group = "LazyLlmFile" },
  warning = { group = "LazyLlmProblem", prose = true },
  note = { group = "LazyLlmDetail" },
  text = { group = "LazyLlmQuestion" },
  gap = { sign = "" },
  context = { sign = " " },
  removed = { sign = "-", group = "LazyLlmRemoved", band = "LazyLlmRemovedLine" },
  added = { sign = "+", group = "LazyLlmAdded", band = "LazyLlmAddedLine" },
}

---@param preview lazy_llm.Preview
---@return lazy_llm.ProposedFile[] those that diff mode can show
function M.comparable(preview)
  return vim.tbl_filter(function(file)
    return file.after ~= nil
  end, preview.files)
end

---@param preview lazy_llm.Preview
---@param buffer integer
---@return lazy_llm.ProposedFile?
function M.file_of(preview, buffer)
  local name = api.nvim_buf_get_name(buffer)
  local path = vim.uv.fs_realpath(name) or name
  return vim.iter(preview.files):find(function(file)
    return vim.list_contains(file.paths, path)
  end)
end

---@param preview lazy_llm.Preview
---@return string[] warnings
function M.unsaved(preview)
  local warnings = {}
  for _, info in ipairs(preview.files[1] and vim.fn.getbufinfo({ bufmodified = 1 }) or {}) do
    local file = M.file_of(preview, info.bufnr)
    warnings[#warnings + 1] = file and file.name .. " has unsaved changes in its buffer" or nil
  end
  return warnings
end

---@param block lazy_llm.Block
---@return boolean
local function is_prose(block)
  return LOOKS[block.kind].prose or block.syntax == "markdown"
end

---@param block lazy_llm.Block
---@param width integer
---@param digits integer
---@param add fun(piece: lazy_llm.Piece)
local function split(block, width, digits, add)
  local signed, prose = LOOKS[block.kind].sign, is_prose(block)
  local room = signed and width - digits - 2 or width
  for number, line in ipairs(block.lines) do
    local from = 0
    ---@param text string
    local function add_text(text)
      from = prose and line:find(text, from + 1, true) - 1 or from
      add({ block = block, line = number, from = from, text = text })
      from = from + #text
    end
    if #line <= room or wrap.fits(line, room) then
      add_text(line)
    elseif prose then
      wrap.each_of_words(line, room, add_text)
    else
      for text in wrap.chop(line, signed and room or room - 1) do
        add_text(text)
      end
    end
  end
end

---@param piece lazy_llm.Piece
---@param digits integer
---@return string
local function margin(piece, digits)
  local block = piece.block
  if not LOOKS[block.kind].sign then
    return piece.from > 0 and not is_prose(block) and " ↪" or " "
  end
  local label = block.kind == "gap" and "…"
    or piece.from > 0 and "↪"
    or block.first and tostring(block.first + piece.line - 1)
    or ""
  return (" "):rep(1 + digits - api.nvim_strwidth(label)) .. label .. " "
end

---@param preview lazy_llm.Preview
---@return fun(block: lazy_llm.Block, line: integer): lazy_llm.Span[]
local function painter(preview)
  ---@type table<string[], lazy_llm.Code>
  local sources = {}
  return function(block, line)
    local file, spans = block.first and preview.files[block.file], {}
    local lines = file and (block.kind == "removed" and file.before or file.after)
      or block.syntax and block.lines
    if lines then
      sources[lines] = sources[lines]
        or { lines = lines, syntax = block.syntax, name = file and file.name }
      spans = colours.of(sources[lines], (block.first or 1) + line - 1, block.lines[line])
    end
    for _, word in ipairs(block.words or {}) do
      spans[#spans + 1] = word[1] == line and { word[2], word[3], "LazyLlmChangedWord" } or nil
    end
    return spans
  end
end

---@param preview lazy_llm.Preview
---@param warnings string[] they go first
---@param width integer
---@return lazy_llm.Rows
function M.rows(preview, warnings, width)
  local blocks, highest = { { kind = "warning", lines = warnings } }, 1
  for _, block in ipairs(preview.blocks) do
    blocks[#blocks + 1] = block
    highest = math.max(highest, block.first and block.first + #block.lines - 1 or 0)
  end
  local rows, pieces, paint, digits = { count = 0 }, {}, painter(preview), #tostring(highest)
  ---@type table<lazy_llm.Block, table<integer, lazy_llm.Span[]>>
  local painted = vim.defaulttable(function()
    return {}
  end)

  function rows.wrap(added)
    for _, block in ipairs(blocks) do
      split(block, width, digits, function(piece)
        rows.count = rows.count + 1
        pieces[rows.count] = piece
        added()
      end)
    end
  end

  function rows.colour(at)
    local block, line = pieces[at].block, pieces[at].line
    painted[block][line] = painted[block][line] or paint(block, line)
  end

  function rows.row(at)
    local piece = pieces[at]
    local look, number = LOOKS[piece.block.kind], margin(piece, digits)
    local lead = number .. (look.sign or "")
    local spans = { { 0, #number, "LazyLlmLineNr" }, look.group and { #number, #lead, look.group } }
    for _, span in ipairs(painted[piece.block][piece.line] or {}) do
      local from, to =
        math.max(span[1] - piece.from, 0), math.min(span[2] - piece.from, #piece.text)
      spans[#spans + 1] = from < to and { #lead + from, #lead + to, span[3] } or nil
    end
    local group = not look.sign and look.group or nil
    return { text = lead .. piece.text, group = group, band = look.band, spans = spans }
  end
  return rows
end

return M
