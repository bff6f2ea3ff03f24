---`:Llm command`: the agent's commands and the prompt library.
local config = require("lazy_llm.config")
local library = require("lazy_llm.picker.library")
local send = require("lazy_llm.send")

local M = {}

local NAME_COLUMNS = 28
local DESCRIPTION_CHARS = 80

---@param name string
---@param arguments string
---@param origin lazy_llm.Origin
---@param unlisted? boolean run it even if the agent is not known to have it
local function run(name, arguments, origin, unlisted)
  local options = {
    placeholders = true,
    origin = origin,
    kind = not config.options.submit_commands and "insert" or nil,
  }
  local text = library.text(name, origin)
  if text then
    options.commands = true
    text = arguments ~= "" and text .. "\n\n" .. arguments or text
  else
    options.kind, options.lookup = options.kind or "command", not unlisted
    text =
      vim.trim(((unlisted and not name:find("^[/$]")) and "/" or "") .. name .. " " .. arguments)
  end
  send.compose(text, origin.selection, options)
end

---@param entries lazy_llm.Command[]
---@return fun(entry: lazy_llm.Command): string
local function formatter(entries)
  local width = 0
  for _, entry in ipairs(entries) do
    width = math.max(width, math.min(NAME_COLUMNS, vim.fn.strdisplaywidth(entry.name)))
  end
  return function(entry)
    local description = entry.description:gsub("[%s%c]+", " ")
    if vim.fn.strchars(description) > DESCRIPTION_CHARS then
      description = vim.fn.strcharpart(description, 0, DESCRIPTION_CHARS - 1) .. "…"
    end
    local gap = (" "):rep(width - vim.fn.strdisplaywidth(entry.name))
    return ("%s%s  %s  [%s]"):format(entry.name, gap, description, entry.source)
  end
end

---@param entry lazy_llm.Command
---@param show lazy_llm.Show
local function preview(entry, show)
  local usage = "# " .. entry.name .. (entry.hint and " " .. entry.hint or "")
  show(vim.trim(table.concat({ usage, entry.description, entry.body }, "\n\n")), "markdown")
end

---@param entry? lazy_llm.Command
---@param origin lazy_llm.Origin
local function chosen(entry, origin)
  if entry and entry.hint then
    vim.ui.input({ prompt = ("%s %s: "):format(entry.name, entry.hint) }, function(arguments)
      if arguments then
        run(entry.name, arguments, origin)
      end
    end)
  elseif entry then
    run(entry.name, "", origin)
  end
end

---@param line? string `NAME [args]`; without it, a picker
---@param options? lazy_llm.CallOptions `bang` runs a command that is not listed
function M.command(line, options)
  local origin = require("lazy_llm.context.origin").here(require("lazy_llm.source").chosen(options))
  local name, arguments = (line or ""):match("^%s*(%S+)%s*(.*)$")
  if name then
    run(name, arguments, origin, options and options.bang)
    return
  end
  require("lazy_llm.picker.catalog").refresh(function(listing)
    local entries = vim.list_extend(library.list(), listing.commands)
    local choice = {
      prompt = "Command for " .. listing.agent,
      kind = "lazy_llm",
      format = formatter(entries),
      preview = preview,
    }
    require("lazy_llm.ui.select")(entries, choice, function(entry)
      chosen(entry, origin)
    end)
  end)
end

---For command-line completion, which cannot wait: the agent's commands are those last listed.
---@return string[]
function M.names()
  local catalog = require("lazy_llm.picker.catalog")
  catalog.refresh()
  return vim.tbl_map(function(entry)
    return entry.name
  end, vim.list_extend(library.list(), catalog.known))
end

return M
