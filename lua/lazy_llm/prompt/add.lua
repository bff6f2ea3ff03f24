---`:Llm add` and `:Llm reference`: references for the prompt buffer.
local notify = require("lazy_llm.notify")
local reference = require("lazy_llm.context.reference")
local source = require("lazy_llm.source")

local M = {}

---A path, or an item as a picker or the quickfix list has it.
---@alias lazy_llm.Item string|table<string, any>

---@class lazy_llm.Place
---@field path string
---@field lines? [integer, integer]

---@param value any
---@return integer?
local function positive(value)
  return type(value) == "number" and value >= 1 and math.floor(value) or nil
end

---@param position any a row, or a row and a column
---@return integer?
local function row(position)
  return positive(type(position) == "table" and position[1] or position)
end

---@param item table<string, any>
---@return any
local function name_of(item)
  local buffer = positive(item.bufnr or item.buf)
  return item.path
    or item.file
    or item.filename
    or buffer and vim.api.nvim_buf_is_valid(buffer) and source.path(buffer)
end

---@param item any
---@return lazy_llm.Place?
local function place_of(item)
  item = type(item) == "table" and item or { path = item }
  local name = name_of(item)
  if type(name) ~= "string" or name == "" then
    return nil
  elseif type(item.cwd) == "string" and not name:find("^[/~]") then
    name = item.cwd .. "/" .. name
  end
  if item.info or item.indicator then -- a list of buffers, whose lines are only where cursors were
    return { path = source.absolute(name) }
  end
  local lines = type(item.lines) == "table" and item.lines or {}
  local first = row(lines[1]) or row(item.lnum) or row(item.pos) or row(item.line)
  local last = first and (row(lines[2]) or row(item.end_lnum) or row(item.end_pos) or first)
  return {
    path = source.absolute(name),
    lines = first and { math.min(first, last), math.max(first, last) },
  }
end

---@param references lazy_llm.Part[][]
local function append(references)
  local parts, project = {}, require("lazy_llm.project").folder()
  for _, one in ipairs(references) do
    parts[#parts + 1] = parts[1] and "\n"
    vim.list_extend(parts, one)
  end
  require("lazy_llm.host").request("reference", { parts = parts }, function(text)
    require("lazy_llm.prompt").append(text, { focus = false, project = project })
  end)
end

---@param items any[]
local function add(items)
  local references, missing, seen, unsaved = {}, {}, {}, reference.unsaved()
  for at, item in ipairs(items) do
    local place = place_of(item)
    local buffer, stat = place and unsaved(place.path), place and vim.uv.fs_stat(place.path)
    if not place then
      missing[#missing + 1] = ("item %d names no file"):format(at)
    elseif not (buffer or stat) then
      missing[#missing + 1] = vim.fn.fnamemodify(place.path, ":~:.") .. " does not exist"
    elseif not seen[source.plain(place)] then
      seen[source.plain(place)] = true
      local folder = stat and stat.type == "directory"
      references[#references + 1] = folder and reference.to(place.path .. "/")
        or reference.to(place.path, place.lines, buffer)
    end
  end
  if references[1] then
    append(references)
  end
  if missing[1] then
    notify.error("not added: " .. table.concat(missing, ", "), "add.no_file")
  elseif not references[1] then
    notify.error("there is nothing to add", "add.empty")
  end
end

---@param buffer integer
---@param lines? [integer, integer]
local function add_buffer(buffer, lines)
  local parts = reference.of(buffer, lines)
  if parts then
    append({ parts })
  else
    notify.error("this buffer has no file to refer to", "reference.no_file")
  end
end

---@param options? lazy_llm.CallOptions
---@return [integer, integer]?
local function chosen_lines(options)
  local chosen = source.chosen(options)
  return chosen and { chosen.first, chosen.last }
end

---@param items? lazy_llm.Item|lazy_llm.Item[]
---@param options? lazy_llm.CallOptions
function M.add(items, options)
  if items ~= nil then
    local list = type(items) == "table" and vim.islist(items) and not name_of(items) and items
    add(list or { items })
    return
  end
  local explorer, lines = require("lazy_llm.context.explorer"), chosen_lines(options)
  local folder = explorer.folder()
  if folder then
    add(explorer.paths(folder, lines))
  else
    add_buffer(lines and 0 or require("lazy_llm.context.origin").here().buffer, lines)
  end
end

---@param options? lazy_llm.CallOptions
function M.reference(options)
  add_buffer(0, chosen_lines(options) or { vim.fn.line("."), vim.fn.line(".") })
end

return M
