local M = {}

---@class lazy_llm.AgentOptions
---@field cmd? string[] our own arguments are appended
---@field adapter? string treat it as this built-in agent; by default, the one of its own name
---@field ready? string[] marker agents: Python regular expressions for the last 10 lines
---@field busy? string[] these overrule `ready`
---@field waiting? string[] so do these: a dialog is up
---@field keys? { submit?: string, interrupt?: string } these overrule the agent's own settings

---@class lazy_llm.Options
---@field agent? string
---@field backend? "auto"|"tmux"|"terminal"
---@field python? string
---@field agents? table<string, lazy_llm.AgentOptions>
---@field split? { side?: "left"|"right"|"above"|"below", size?: number }
---@field focus_on_send? boolean
---@field stale_after? number
---@field keys? boolean
---@field question_timeout? number
---@field submit_commands? boolean
---@field prompts? table<string, string>
---@field placeholders? table<string, function>
---@field reload? boolean
---@field notices? boolean
---@field show_responses? boolean
---@field keep_days? number

---@type lazy_llm.Options
M.defaults = {
  agent = nil, -- by default, one that runs nearby, else the first installed
  backend = "auto", -- "tmux" or "terminal"; auto is tmux when inside it
  python = nil, -- one that has the dependencies; else a private venv
  agents = {}, -- see |lazy-llm-agents|
  split = {
    side = "right", -- "left", "above" or "below"
    size = 0.4, -- a fraction; from 1 up, columns or lines
  },
  focus_on_send = false, -- whether a send moves to the agent
  stale_after = 30, -- seconds that a prompt waits for an agent to come up
  keys = true, -- false binds no default keys
  question_timeout = nil, -- seconds until a question closes unanswered
  submit_commands = true, -- false only types a picked command
  prompts = {}, -- more for the prompt library: name = text
  placeholders = {}, -- more placeholders: name = function
  reload = true, -- reload buffers whose files an agent has changed
  notices = true, -- say when an agent out of sight finishes or needs you
  show_responses = false, -- show each finished response in a side window
  keep_days = 30, -- how long the state of a pane outlives it
}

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
  M.options, M.problems = require("lazy_llm.schema").apply(options, M.defaults)
  for _, problem in ipairs(M.problems) do
    require("lazy_llm.notify").error(problem)
  end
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
