---Modes, and requests that a prompt sent right after must not overtake.
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")

local M = {}

---@type table<string, true> tickets of the requests whose outcome the user has yet to hear
local unsettled = {}

---@return string[]?
function M.unsettled()
  return next(unsettled) and vim.tbl_keys(unsettled)
end

---@param ticket? string without it, all
function M.settle(ticket)
  if ticket then
    unsettled[ticket] = nil
  else
    unsettled = {}
  end
end

---The host settles the ticket later, unless it refuses or replies false.
---@param method string
---@param params table
---@param done? fun()
---@param cwd? string
function M.request(method, params, done, cwd)
  local ticket = require("lazy_llm.storage").unique()
  unsettled[ticket], params.ticket = true, ticket
  host.request(method, params, function(underway)
    if underway == false then
      M.settle(ticket)
    end
    if done then
      done()
    end
  end, function(message, kind)
    M.settle(ticket)
    notify.error(message, kind)
  end, cwd)
end

---@param listing { agent: string, mode?: string, modes: { name: string, description: string }[] }
local function pick(listing)
  local width = 0
  for _, mode in ipairs(listing.modes) do
    width = math.max(width, #mode.name)
  end
  local function format(mode)
    local current = mode.name == listing.mode and "  [current]" or ""
    return mode.name .. (" "):rep(width - #mode.name + 2) .. mode.description .. current
  end
  local choice = { prompt = "Mode for " .. listing.agent, kind = "lazy_llm", format = format }
  require("lazy_llm.ui.select")(listing.modes, choice, function(mode)
    if mode then
      M.mode(mode.name)
    end
  end)
end

---@param name? string without it, a picker
function M.mode(name)
  if name then
    M.request("mode", { name = tostring(name) })
  else
    host.request("modes", {}, pick)
  end
end

---For completion. An agent that is not running has yet to say which it has.
---@return string[]
function M.modes()
  local state = require("lazy_llm.state")
  local target = state.get(state.status().agent) or {}
  return target.modes or (target.terminal and {} or { "plan" })
end

return M
