---The options: what each may be, its default, and the values in force.
local M = {}

---@class lazy_llm.AgentOptions
---@field cmd? string[] our own arguments are appended
---@field adapter? string treat it as this built-in agent; by default, the one of its own name
---@field ready? string[] marker agents: Python regular expressions for the last 10 lines
---@field busy? string[] these overrule `ready`
---@field waiting? string[] so do these: a dialog is up
---@field keys? { submit?: string, interrupt?: string } these overrule the agent's own settings

---For a language server only. A test keeps it, and `:help lazy-llm-options`, true to `M.declared`.
---@class lazy_llm.Options
---@field agent? string by default, one that runs nearby, else the first installed
---@field backend? "auto"|"tmux"|"terminal" auto is tmux when inside it
---@field python? string one that has the dependencies; else a private venv
---@field agents? table<string, lazy_llm.AgentOptions>
---@field split? { side?: "left"|"right"|"above"|"below", size?: number }
---@field focus_on_send? boolean whether a send moves to the agent
---@field stale_after? number seconds that a prompt waits for an agent to come up
---@field keys? boolean false binds no default keys
---@field question_timeout? number seconds until a question closes unanswered
---@field submit_commands? boolean false only types a picked command
---@field prompts? table<string, string> more for the prompt library
---@field placeholders? table<string, function> more placeholders
---@field reload? boolean reload buffers whose files an agent has changed
---@field notices? boolean say when an agent out of sight finishes or needs you
---@field show_responses? boolean show each finished response in a side window
---@field keep_days? number how long the state of a pane outlives it
---@field log_level? "info"|"debug" debug adds the screens that were not recognised

---It has one of `check`, `choices`, `fields` and `each`. Checks go by name, so that a `setup()`
---with no options need not load them.
---@class lazy_llm.Option
---@field default? any
---@field check? lazy_llm.CheckName
---@field choices? string[]
---@field fields? table<string, lazy_llm.Option> a table with these names, which hold its defaults
---@field each? lazy_llm.Option a table with any names
---@field host? true Python acts on it, so `Config` in lazy_llm/config.py has it too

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
  focus_on_send = { default = false, check = "boolean", host = true },
  stale_after = { default = 30, check = "positive", host = true },
  keys = { default = true, check = "boolean" },
  question_timeout = { check = "positive" },
  submit_commands = { default = true, check = "boolean" },
  prompts = { default = {}, each = { check = "string" } },
  placeholders = { default = {}, each = { check = "function" } },
  reload = { default = true, check = "boolean" },
  notices = { default = true, check = "boolean" },
  show_responses = { default = false, check = "boolean" },
  keep_days = { default = 30, check = "positive", host = true },
  log_level = { default = "info", choices = { "info", "debug" }, host = true },
}

---@param declared table<string, lazy_llm.Option>
---@return table
local function defaults_of(declared)
  local defaults = {}
  for name, option in pairs(declared) do
    defaults[name] = option.fields and defaults_of(option.fields) or option.default
  end
  return defaults
end

---@type lazy_llm.Options
M.defaults = defaults_of(M.declared)

M.built_in = { "claude", "codex", "gemini", "opencode", "aider", "demo" }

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

---The options that Python acts on. An empty table is left out, as it would arrive as a list.
---@return table<string, any>
function M.for_host()
  local options = {}
  for name, option in pairs(M.declared) do
    local value = M.options[name]
    if option.host and (type(value) ~= "table" or next(value)) then
      options[name] = value
    end
  end
  return options
end

---@return string[]
function M.agent_names()
  local names = vim.list_slice(M.built_in)
  for name in vim.spairs(M.options.agents) do
    if not vim.list_contains(names, name) then
      names[#names + 1] = name
    end
  end
  return names
end

return M
