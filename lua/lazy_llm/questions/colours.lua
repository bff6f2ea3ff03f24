---Syntax colours for text that is drawn among other text, from a buffer that is never shown.
local api = vim.api
local slices = require("lazy_llm.slices")

local M = {}

local MOST_BYTES = 400 -- of a line
-- In lines. The buffer holds a stretch of the text and what leads up to it. Neovim looks back a
-- little for a place to parse from, and from there it is led forward one line at a time.
local STRETCH, LEAD, LOOK_BACK = 300, 200, 50

---@alias lazy_llm.Span [integer, integer, string] from and to a byte, counting from 0; a group

---@class lazy_llm.Code
---@field lines string[]
---@field syntax? string
---@field name? string a file's, which gives its syntax
---@field stretch? integer the lines before the stretch that its buffer holds
---@field parsed? integer the line of its buffer that was read last

---They last while a dialog is on screen.
---@type table<lazy_llm.Code, integer>
local buffers = {}

function M.forget()
  for _, buffer in pairs(buffers) do
    pcall(api.nvim_buf_delete, buffer, { force = true })
  end
  buffers = {}
end

---@param name string
---@param buffer integer holds its text
---@return string
function M.filetype(name, buffer)
  local known, filetype = pcall(vim.filetype.match, { filename = name, buf = buffer })
  -- A file's text can suggest a name, which then reaches `:runtime`.
  return known and filetype and filetype:match("^[%w_.-]+$") or ""
end

---@param line string
---@return string start a little more than is coloured, so that 'synmaxcol' still ends its regions
local function clipped(line)
  return line:sub(1, 2 * MOST_BYTES)
end

---@param source lazy_llm.Code
---@param stretch integer
local function hold(source, stretch)
  local lines = vim.list_slice(source.lines, math.max(stretch - LEAD, 0) + 1, stretch + STRETCH)
  api.nvim_buf_set_lines(buffers[source], 0, -1, false, vim.tbl_map(clipped, lines))
  source.stretch, source.parsed = stretch, -math.huge
end

---@param source lazy_llm.Code
local function create(source)
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].undolevels, vim.bo[buffer].synmaxcol = -1, MOST_BYTES
  buffers[source] = buffer
  hold(source, 0)
  source.syntax = source.syntax or M.filetype(source.name, buffer)
end

---@param source lazy_llm.Code
local function set_syntax(source)
  api.nvim_buf_call(buffers[source], function()
    vim.b.is_bash = source.syntax == "sh" or nil
    vim.bo.syntax = source.syntax
    vim.cmd("syntax sync minlines=20 maxlines=" .. LOOK_BACK) -- some start from the top of any file
  end)
end

---@param buffer integer
---@param number integer
---@param text string that line
---@return lazy_llm.Span[]
local function read(buffer, number, text)
  local spans = {}
  api.nvim_buf_call(buffer, function()
    local previous = 0
    for column = 1, math.min(#text, MOST_BYTES) do
      local id = vim.fn.synID(number, column, 1)
      if id ~= 0 and id == previous then
        spans[#spans][2] = column
      elseif id ~= 0 then
        spans[#spans + 1] = { column - 1, column, vim.fn.synIDattr(id, "name") }
      end
      previous = id
    end
  end)
  return spans
end

---@param source lazy_llm.Code
---@param line integer
---@return integer number of that line in the buffer, which has been parsed up to it
local function approach(source, line)
  local stretch = line - 1 - (line - 1) % STRETCH
  if stretch ~= source.stretch then
    hold(source, stretch)
  end
  local number = line - math.max(stretch - LEAD, 0)
  local from =
    math.max(number - LEAD + LOOK_BACK, source.parsed < number and source.parsed + 1 or 1, 1)
  for before = from, number - 1 do
    pcall(read, buffers[source], before, " ")
    source.parsed = before
    slices.pause()
  end
  source.parsed = number
  return number
end

---A syntax file that fails costs only its colours. In a job it pauses between its steps.
---@param source lazy_llm.Code
---@param line integer
---@param drawn string that line as it is drawn
---@return lazy_llm.Span[]
function M.of(source, line, drawn)
  slices.pause()
  if not (buffers[source] and api.nvim_buf_is_loaded(buffers[source])) then
    create(source)
    slices.pause()
  end
  local buffer, text = buffers[source], clipped(drawn)
  if vim.fn.getbufvar(buffer, "&syntax") ~= source.syntax then
    pcall(set_syntax, source)
    slices.pause()
  end
  local number = approach(source, line)
  if drawn ~= source.lines[line] then
    pcall(api.nvim_buf_set_lines, buffer, number - 1, number, false, { text })
  end
  local ok, spans = pcall(read, buffer, number, text)
  return ok and spans or {}
end

return M
