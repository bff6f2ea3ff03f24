---What an agent that is out of sight has to tell.
local M = {}

-- By then a dialog or a float has come, if one will: REQUEST_SECONDS in editor/screens/watch.py.
local WAITING_MS = 2000

---@type table<string, integer> how often each agent's state has changed
local moves = {}

---@param module string one that can show an agent
---@param name string
---@return boolean
local function shown_by(module, name)
  return package.loaded[module] and require(module).shows(name)
end

---@param name string
---@param words string
---@param kind string
---@param wanted fun(): boolean
local function tell_if_hidden(name, words, kind, wanted)
  local host = require("lazy_llm.host")
  if require("lazy_llm.config").options.notices and wanted() then
    host.request("hidden", { name = name }, function(hidden)
      if hidden and wanted() then
        require("lazy_llm.notify").info(name .. " " .. words, kind, name)
      end
    end, host.quietly)
  end
end

---Of a turn's end, which a chat shows too.
---@param name string
---@param words string
---@param kind string
function M.tell(name, words, kind)
  tell_if_hidden(name, words, kind, function()
    return not shown_by("lazy_llm.chat", name)
  end)
end

---@param name string
---@param from string
---@param to string
function M.moved(name, from, to)
  local move = (moves[name] or 0) + 1
  moves[name] = move
  if from == "WAITING" or to == "BUSY" then
    require("lazy_llm.notify").outdate(name)
  end
  if to ~= "WAITING" then
    return
  end
  vim.defer_fn(function()
    local hold = (require("lazy_llm.state").get(name) or {}).hold
    tell_if_hidden(name, "needs you" .. (hold and ": " .. hold or ""), "agent.waiting", function()
      return moves[name] == move
        and not (shown_by("lazy_llm.questions", name) or shown_by("lazy_llm.peek", name))
    end)
  end, WAITING_MS)
end

return M
