---Syntax colours for text that is drawn among other text, from a buffer that is never shown.
local api = vim.api

local M = {}

local MOST_BYTES = 400 -- of a line

---@alias lazy_llm.Span [integer, integer, string] from and to a byte, counting from 0; a group

---@class lazy_llm.Code
---@field lines string[]
---@field syntax? string
---@field name? string a file's, which gives its syntax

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

---@param source lazy_llm.Code
---@return integer buffer
local function load(source)
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].undolevels, vim.bo[buffer].synmaxcol = -1, MOST_BYTES
  api.nvim_buf_set_lines(buffer, 0, -1, false, source.lines)
  api.nvim_buf_call(buffer, function()
    vim.b.is_bash = source.syntax == "sh" or nil
    vim.bo.syntax = source.syntax or M.filetype(source.name, buffer)
    vim.cmd("syntax sync minlines=100 maxlines=300") -- some start from the top of any file
  end)
  return buffer
end

---@param source lazy_llm.Code
---@param number integer
---@param text string that line as it is drawn
---@return lazy_llm.Span[]
local function read(source, number, text)
  if not (buffers[source] and api.nvim_buf_is_loaded(buffers[source])) then
    buffers[source] = load(source)
  end
  local spans = {}
  if text ~= source.lines[number] then
    api.nvim_buf_set_lines(buffers[source], number - 1, number, false, { text })
  end
  api.nvim_buf_call(buffers[source], function()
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

---A syntax file that fails costs only its colours.
---@param source lazy_llm.Code
---@param number integer
---@param text string that line as it is drawn
---@return lazy_llm.Span[]
function M.of(source, number, text)
  local ok, spans = pcall(read, source, number, text)
  return ok and spans or {}
end

return M
