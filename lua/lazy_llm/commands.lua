---What `:LlmSend`, `:LlmPull`, `:Llm` and the `<Plug>` maps do.
local actions = require("lazy_llm.actions")

local M = {}

---@class lazy_llm.Invocation
---@field args string
---@field bang? boolean
---@field range integer
---@field line1 integer
---@field line2 integer

---@param command lazy_llm.Invocation
---@return [integer, integer]?
local function range(command)
  return command.range > 0 and { command.line1, command.line2 } or nil
end

---@param command lazy_llm.Invocation
function M.send(command)
  local drafted = command.args == "" and vim.b.lazy_llm_project
  require("lazy_llm").send(
    not drafted and command.args or nil,
    { range = range(command), placeholders = true, commands = true, now = command.bang }
  )
end

---@param command lazy_llm.Invocation
function M.pull(command)
  require("lazy_llm").pull(command.args)
end

---@return string[]
local function subcommands()
  local names = {}
  for name, action in vim.spairs(actions) do
    names[#names + 1] = action.command ~= false and name or nil
  end
  return names
end

---The bang may follow either word: `:Llm! open` or `:Llm open!`.
---@param command lazy_llm.Invocation
function M.run(command)
  local name, bang, rest = command.args:match("^%s*([^%s!]*)(!?)%s*(.-)%s*$")
  if name == "" or name == "status" then
    require("lazy_llm.agents").report()
  elseif vim.list_contains(subcommands(), name) then
    ---@type string|string[]?, string?
    local argument, problem = rest ~= "" and rest or nil, nil
    if argument and actions[name].complete == "files" then
      argument, problem = require("lazy_llm.ui.arguments").files(rest)
      if not argument then
        require("lazy_llm.notify").error(tostring(problem), "argument.no_file")
        return
      end
    end
    require("lazy_llm")[actions[name].call or name](
      argument,
      { bang = command.bang or bang == "!", range = range(command), placeholders = true }
    )
  else
    require("lazy_llm.notify").error(
      ("no subcommand %q: choose from %s"):format(name, table.concat(subcommands(), ", ")),
      "subcommand.unknown"
    )
  end
end

---What a key does, where that is not just to call the action's function.
---@type table<string, fun()>
local PRESSES = {
  send = function()
    require("lazy_llm").send(nil, { range = require("lazy_llm.source").counted() })
  end,
  instruct = function()
    require("lazy_llm").instruct(nil, { range = require("lazy_llm.source").counted() })
  end,
  pull = function()
    require("lazy_llm.pull").ask(vim.v.count)
  end,
  changes = function()
    require("lazy_llm").changes(vim.v.count > 0 and vim.v.count or nil)
  end,
  status = function()
    require("lazy_llm.agents").report()
  end,
}

---@param name string
function M.press(name)
  (PRESSES[name] or require("lazy_llm")[actions[name].call or name])()
end

---@type table<string, fun(lead: string): string[]>
local ARGUMENTS = {
  agent = function()
    require("lazy_llm.host").warm() -- only it knows Python's entry points
    return require("lazy_llm.state").names()
  end,
  command = function()
    return require("lazy_llm.picker").names()
  end,
  mode = function()
    return require("lazy_llm.steer").modes()
  end,
  past = function()
    return require("lazy_llm.resume").ids()
  end,
  scope = function()
    return { "session" }
  end,
  file = function(lead)
    return vim.fn.getcompletion(lead, "file")
  end,
  files = function(lead)
    local pattern = lead:gsub("\\(.)", "%1"):gsub("%[", "[[]")
    return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(pattern, "file"))
  end,
}

---@param lead string
---@param line string
---@param column integer
---@return string[]
function M.complete(lead, line, column)
  local name = line:sub(1, column):match("Llm!?%s+([^%s!]+)!?%s")
  local source = ARGUMENTS[actions[name] and actions[name].complete]
  if name == "open" and line:sub(1, column):find("%s%-%-%s") then
    source = ARGUMENTS.file
  end
  local candidates = not name and subcommands() or source and source(lead) or {}
  return vim.tbl_filter(function(candidate)
    return source == ARGUMENTS.file or source == ARGUMENTS.files or vim.startswith(candidate, lead)
  end, candidates)
end

return M
