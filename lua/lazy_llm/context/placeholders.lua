---The table from placeholder to function.
local api = vim.api
local reference = require("lazy_llm.context.reference")
local source = require("lazy_llm.source")

local M = {}

---Gives parts (a user's gives a string), or nil and why there are none.
---With `block` they stand on lines of their own.
---@alias lazy_llm.Placeholder fun(origin: lazy_llm.Origin): any, string?

local NO_FILE = "the buffer has no file"

---@param rows lazy_llm.Part[][]
---@return lazy_llm.Part[]?
local function list(rows)
  local parts = {}
  for at, row in ipairs(rows) do
    parts[#parts + 1] = at > 1 and "\n- " or "- "
    vim.list_extend(parts, row)
  end
  return #rows > 0 and vim.tbl_extend("error", parts, { block = true }) or nil
end

---@param buffer integer
---@param row integer
---@param column integer
---@param message string
---@return lazy_llm.Part[]
local function finding(buffer, row, column, message)
  local path = buffer > 0 and source.path(buffer)
  local place = row > 0 and (path and ":" or "line ") .. row .. (column > 0 and ":" .. column or "")
    or ""
  if path and row > 0 and source.unsaved(buffer) then -- on disk, that line is another
    local line = api.nvim_buf_get_lines(buffer, row - 1, row, false)[1] or ""
    place = place .. " (unsaved)"
    message = message .. "\n" .. source.fence(line, vim.bo[buffer].filetype)
  end
  return {
    path and { path = path } or "",
    place,
    (path or row > 0) and ": " or "",
    (message:gsub("\n", "\n  ")),
  }
end

---@param code lazy_llm.Source
---@return lazy_llm.Part[]?
local function quoted(code)
  return table.concat(code.lines):find("%S")
      and vim.tbl_extend("error", source.quote(code), { block = true })
    or nil
end

---@type table<string, lazy_llm.Placeholder>
M.built_in = {
  file = function(origin)
    return reference.of(origin.buffer), NO_FILE
  end,
  position = function(origin)
    local chosen = origin.selection
    local lines = chosen and { chosen.first, chosen.last } or { origin.row, origin.row }
    return reference.of(origin.buffer, lines), NO_FILE
  end,
  selection = function(origin)
    local chosen = origin.selection or source.last_selection(origin.buffer)
    return chosen and quoted(chosen), "nothing is selected"
  end,
  ["function"] = function(origin)
    local code, why = require("lazy_llm.context.syntax").enclosing(origin)
    return code and quoted(code), why
  end,
  diagnostics = function(origin)
    local found, chosen, rows = vim.diagnostic.get(origin.buffer), origin.selection, {}
    table.sort(found, function(a, b)
      return a.lnum < b.lnum or (a.lnum == b.lnum and a.col < b.col)
    end)
    for _, item in ipairs(found) do
      if
        not chosen or (item.lnum < chosen.last and (item.end_lnum or item.lnum) + 1 >= chosen.first)
      then
        local message = ("%s: %s"):format(
          vim.diagnostic.severity[item.severity]:lower(),
          item.message
        )
        local from = item.source and " (" .. item.source .. ")" or ""
        rows[#rows + 1] = finding(origin.buffer, item.lnum + 1, item.col + 1, message .. from)
      end
    end
    return list(rows), ("the %s has no diagnostics"):format(chosen and "selection" or "buffer")
  end,
  quickfix = function()
    local rows = vim.tbl_map(function(item)
      return finding(item.bufnr, item.lnum, item.col, vim.trim(item.text))
    end, vim.fn.getqflist())
    return list(rows), "the quickfix list has no entries"
  end,
  buffers = function()
    local rows = {}
    for _, buffer in ipairs(api.nvim_list_bufs()) do
      rows[#rows + 1] = vim.bo[buffer].buflisted and reference.of(buffer) or nil
    end
    return list(rows), "no file is open"
  end,
  diff = function(origin)
    local path = source.path(origin.buffer)
    return {
      { diff = path and vim.fs.dirname(path) or require("lazy_llm.project").folder() },
      block = true,
    }
  end,
  changes = function()
    return { { changes = true }, block = true }
  end,
}

---@return table<string, lazy_llm.Placeholder>
function M.all()
  return vim.tbl_extend("force", M.built_in, require("lazy_llm.config").options.placeholders)
end

return M
