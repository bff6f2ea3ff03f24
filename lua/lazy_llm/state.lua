---What the host last said of each agent.
local news = require("lazy_llm.news")
local project = require("lazy_llm.project")

local M = {}

---@class lazy_llm.Status
---@field agent? string
---@field state "CLOSED"|"OPENING"|"READY"|"BUSY"|"WAITING"
---@field queued integer
---@field activity? string what its turn is at, such as "Bash: pytest -q"
---@field mode? string
---@field model? string
---@field context? integer how full its context is, in percent
---@field tokens? integer in its context

---@class lazy_llm.AgentState: lazy_llm.Status
---@field agent string
---@field hold? string why it takes no prompt
---@field terminal? string "%3" or "buffer 7"
---@field cwd? string
---@field modes? string[]

---@class lazy_llm.Ended
---@field agent string
---@field prompt string
---@field text string
---@field outcome "done"|"interrupted"|"failed"
---@field error? string

local FIELDS = { "agent", "state", "queued", "activity", "mode", "model", "context", "tokens" }

---@type lazy_llm.AgentState[]
M.agents = {}

---@type table<string, string> the name of each project's target
local targets = {}
---@type string? the target as of the last event
local announced

---@return string? name of the target where the user works
local function target_here()
  if vim.in_fast_event() then
    return announced
  end
  return next(targets) and project.look_up(targets, project.folder())
end

---@param name string
---@param data table
function M.emit(name, data)
  vim.api.nvim_exec_autocmds("User", { pattern = "LazyLlm" .. name, data = data, modeline = false })
end

---@param name? string
---@return lazy_llm.AgentState?
function M.get(name)
  return vim.iter(M.agents):find(function(agent)
    return agent.agent == name
  end)
end

---@param agent table
---@param previous? string its state before, for an event
---@return table
local function public(agent, previous)
  local status = { previous = previous }
  for _, field in ipairs(FIELDS) do
    status[field] = agent[field]
  end
  return status
end

---@return lazy_llm.Status
function M.status()
  local target = M.get(target_here())
    or { agent = require("lazy_llm.config").options.agent, state = "CLOSED", queued = 0 }
  return public(target)
end

---@param status lazy_llm.Status
---@return string[] details those that are known
function M.details(status)
  local words, tokens = {}, status.tokens
  words[#words + 1] = status.mode
  words[#words + 1] = status.model
  if status.context then
    words[#words + 1] = status.context .. "%"
  elseif tokens then
    words[#words + 1] = (tokens < 1000 and tokens or math.floor(tokens / 1000) .. "k") .. " tokens"
  end
  words[#words + 1] = status.activity
  return words
end

---For a statusline, with `%` escaped. Empty until there is a target.
---@param detail? boolean
---@return string
function M.line(detail)
  local status = M.status()
  local line = target_here()
    and status.agent
    and status.agent .. " " .. status.state .. (status.queued > 0 and " +" .. status.queued or "")
  if line and detail then
    line = table.concat({ line, unpack(M.details(status)) }, " · ")
  end
  return ((line or ""):gsub("%%", "%%%%"))
end

---@return boolean
local function any_working()
  return vim.iter(M.agents):any(function(agent)
    return agent.state == "BUSY" or agent.state == "WAITING"
  end)
end

---Every name that `:Llm use` takes.
---@return string[]
function M.names()
  local names = require("lazy_llm.config").agent_names()
  for _, agent in ipairs(M.agents) do
    names[#names + 1] = not vim.list_contains(names, agent.agent) and agent.agent or nil
  end
  return names
end

---@param agents lazy_llm.AgentState[]
---@param names table<string, string>|string each project's target, or only this one's
function M.update(agents, names)
  project.forget()
  targets = type(names) == "table" and names or { [project.root()] = names }
  local changes, target, moved = {}, target_here(), false
  for _, agent in ipairs(agents) do
    local old = M.get(agent.agent) or { agent = agent.agent, state = "CLOSED", queued = 0 }
    if
      not vim.deep_equal(public(old), public(agent))
      or (agent.agent == target and target ~= announced)
    then
      changes[#changes + 1] = public(agent, old.state)
      moved = moved or old.state ~= agent.state or old.queued ~= agent.queued
    end
  end
  M.agents, announced = agents, target
  for _, change in ipairs(changes) do
    M.emit("State", change)
    if change.state ~= change.previous then
      news.moved(change.agent, change.previous, change.state)
    end
  end
  if moved then -- and not at each step, as a reload looks at every buffer's file
    local options, working = require("lazy_llm.config").options, any_working()
    require("lazy_llm.reload").follow(options.reload == true and working)
    require("lazy_llm.changes.autosaves").follow(options.changes == true and working)
  end
  if #changes > 0 then
    vim.cmd("redrawstatus!")
  end
  if package.loaded["lazy_llm.queue"] then
    require("lazy_llm.queue").refresh()
  end
end

---The user may have gone to another project.
function M.follow_project()
  local name = target_here()
  if name == announced then
    return
  end
  announced = name
  local target = M.get(name)
  if target then
    M.emit("State", public(target, target.state))
  end
  vim.cmd("redrawstatus!")
end

---@param response lazy_llm.Ended
---@param goes_on? boolean the agent is at work on a later prompt
function M.responded(response, goes_on)
  if require("lazy_llm.config").options.show_responses then
    require("lazy_llm.response").show(response)
  elseif response.outcome == "done" and not goes_on then
    news.tell(response.agent, "has finished", "agent.finished")
  end
  M.emit("Response", response)
end

---@param phase "Start"|"End"
---@param data { agent: string, prompt: string }|lazy_llm.Ended
function M.turn(phase, data)
  if data.outcome == "interrupted" then -- the host warns of a failure, seen or not
    news.tell(data.agent, "was interrupted", "agent.interrupted")
  end
  M.emit("Turn" .. phase, data)
end

---@alias lazy_llm.Followed { terminal: string, projects: string[] }

---The host has gone, and all that it knew with it.
---@return lazy_llm.Followed[] followed each with the projects whose target it was
function M.reset()
  local followed, closed = {}, {}
  for _, agent in ipairs(M.agents) do
    local projects = vim.tbl_filter(function(root)
      return targets[root] == agent.agent
    end, vim.tbl_keys(targets))
    followed[#followed + 1] = agent.terminal and { terminal = agent.terminal, projects = projects }
    closed[#closed + 1] = { agent = agent.agent, state = "CLOSED", queued = 0 }
  end
  M.update(closed, targets)
  if package.loaded["lazy_llm.steer"] then
    require("lazy_llm.steer").settle()
  end
  return followed
end

return M
