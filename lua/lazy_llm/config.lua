---The options: what each may be, its default, and the values in force.
local M = {}

---@type table<string, lazy_llm.Option>
M.declared = {
  agent = { check = "string", host = true },
  backend = { default = "auto", choices = { "auto", "tmux", "terminal" }, host = true },
  python = { check = "string" },
  agents = {
    default = {},
    each = {
      fields = {
        cmd = { check = "command" },
        adapter = { check = "string" },
        ready = { check = "strings" },
        busy = { check = "strings" },
        waiting = { check = "strings" },
        keys = { fields = { submit = { check = "key" }, interrupt = { check = "key" } } },
      },
    },
    host = true,
  },
  split = {
    fields = {
      side = { default = "right", choices = { "left", "right", "above", "below" } },
      size = { default = 0.4, check = "positive" },
    },
    host = true,
  },
  view = { default = "pane", choices = { "pane", "chat" }, host = true },
  focus_on_send = { default = false, check = "boolean", host = true },
  stale_after = { default = 30, check = "positive", host = true },
  keys = { default = true, switch = true, fields = { prefix = { check = "key" } } },
  window_keys = { default = false, check = "boolean" },
  question_timeout = { check = "positive" },
  submit_commands = { default = true, check = "boolean" },
  prompts = { default = {}, each = { check = "string" } },
  placeholders = { default = {}, each = { check = "function" } },
  reload = { default = true, check = "boolean" },
  notices = { default = true, check = "boolean" },
  show_responses = { default = false, check = "boolean" },
  changes = { default = true, check = "boolean", host = true },
  keep_days = { default = 30, check = "positive", host = true },
  log_level = { default = "info", choices = { "info", "debug" }, host = true },
}

---@param declared table<string, lazy_llm.Option>
---@return table
local function defaults_of(declared)
  local defaults = {}
  for name, option in pairs(declared) do
    defaults[name] = option.fields and not option.switch and defaults_of(option.fields)
      or option.default
  end
  return defaults
end

---@type lazy_llm.Options
M.defaults = defaults_of(M.declared)

---@type lazy_llm.Options
M.options = M.defaults

---What was wrong with the last options given.
---@type string[]
M.problems = {}

---A bad option is reported and left at its default; the others take effect.
---@param options? lazy_llm.Options
function M.set(options)
  M.options, M.problems = M.defaults, {}
  if options == nil or (type(options) == "table" and next(options) == nil) then
    return
  end
  M.options, M.problems = require("lazy_llm.schema").apply(options, M.declared, M.defaults)
  for _, problem in ipairs(M.problems) do
    require("lazy_llm.notify").error(problem, "option.invalid")
  end
end

---@return string[]
function M.agent_names()
  local names = require("lazy_llm.adapters").names()
  for name in vim.spairs(M.options.agents) do
    if not vim.list_contains(names, name) then
      names[#names + 1] = name
    end
  end
  return names
end

return M
