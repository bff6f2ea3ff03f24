---Choosing an agent, and asking after them.
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")
local project = require("lazy_llm.project")

local M = {}

---@param agent lazy_llm.AgentState
---@return string
local function describe(agent)
  local words = { agent.agent, agent.state }
  words[#words + 1] = (agent.queued or 0) > 0 and agent.queued .. " queued" or nil
  words[#words + 1] = agent.terminal
  if agent.terminal and agent.cwd ~= project.folder() then
    words[#words + 1] = vim.fn.fnamemodify(agent.cwd, ":~")
  end
  return table.concat(words, "  ")
end

---@param agent lazy_llm.AgentState
local function announce(agent)
  notify.info("the target is " .. describe(agent), "agent.target")
end

---Its screen, which tells two copies of one agent apart.
---@param agent lazy_llm.AgentState
---@param show lazy_llm.Show
local function preview(agent, show)
  if agent.terminal then
    host.request("glimpse", { label = agent.terminal }, show, host.quietly)
  else
    show(agent.agent .. " is not running. It starts at the first prompt.")
  end
end

---@param agents lazy_llm.AgentState[]
---@param done? fun(chosen: boolean)
---@param cwd? string the project to choose for
function M.choose(agents, done, cwd)
  cwd = cwd or project.folder()
  local choice = { prompt = "Which agent?", format = describe, preview = preview }
  require("lazy_llm.ui.select")(agents, choice, function(agent)
    if agent then
      host.request("use", { name = agent.terminal or agent.agent }, announce, nil, cwd)
    end
    if done then
      done(agent ~= nil)
    end
  end)
end

---@param name? string
function M.use(name)
  if name then
    host.request("use", { name = name }, announce)
  else
    host.request("list", {}, M.choose)
  end
end

---@param by integer
function M.cycle(by)
  host.request("cycle", { by = by }, announce)
end

function M.report()
  host.request("list", {}, function(agents)
    local running = vim.tbl_filter(function(agent)
      return agent.queued ~= nil
    end, agents)
    local lines = {}
    for _, agent in ipairs(running) do
      local target = agent.current and #running > 1 and "  [target]" or ""
      local hold = agent.hold and agent.state ~= "BUSY" and "  (" .. agent.hold .. ")" or ""
      local details = table.concat(require("lazy_llm.state").details(agent), " · ")
      details = details ~= "" and "  " .. details or ""
      lines[#lines + 1] = describe(agent) .. details .. target .. hold
    end
    if #lines > 0 then
      notify.info(table.concat(lines, "\n"), "status.agents")
    else
      notify.info("no agent is running (CLOSED)", "status.none")
    end
  end)
end

---@param key? string
function M.key(key)
  if not key then
    vim.api.nvim_echo({ { "Key for the agent: " } }, false, {})
    local pressed, typed = pcall(vim.fn.getcharstr)
    key = pressed and vim.fn.keytrans(typed) or "<C-c>"
    vim.api.nvim_echo({ { "" } }, false, {})
  end
  host.request("key", { key = key })
end

return M
