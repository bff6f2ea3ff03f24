---The user is in the float, in Terminal mode.
local Gate = require("lazy_llm.peek.gate")
local api = vim.api
local host = require("lazy_llm.host")
local maps = require("lazy_llm.peek.maps")
local mirror = require("lazy_llm.peek.mirror")

local M = {}

---@class lazy_llm.Typing
---@field gate lazy_llm.Gate
---@field stop function

---Keys that come together are delivered together, a moment later.
---@param deliver fun(bytes: string)
---@return fun(bytes: string) send
---@return function flush
local function batched(deliver)
  local batch = {}
  local function flush()
    local bytes = table.concat(batch)
    batch = {}
    if bytes ~= "" then
      deliver(bytes)
    end
  end
  ---@param bytes string
  local function send(bytes)
    if batch[#batch] == "\27" then -- joined to the next key, it would read as Alt
      flush()
    end
    batch[#batch + 1] = bytes
    if #batch == 1 then
      vim.schedule(flush)
    end
  end
  return send, flush
end

---@param window integer
local function slip_into(window)
  if api.nvim_win_is_valid(window) then
    mirror.without({ "BufEnter", "BufLeave", "WinEnter", "WinLeave" }, function()
      api.nvim_set_current_win(window)
    end)
  end
end

---In a mirror, every key passes the gate.
---@param id string
---@param window integer
---@param hooks { moved: function, finished: function }
---@return lazy_llm.Typing
function M.in_mirror(id, window, hooks)
  local send, flush = batched(function(bytes)
    host.request("peek.keys", { peek = id, typed = bytes })
  end)
  local gate = Gate.new({ send = send, moved = hooks.moved, finished = hooks.finished })
  maps.suspend(api.nvim_win_get_buf(window))
  return {
    gate = gate,
    stop = function()
      gate:stop()
      flush()
    end,
  }
end

---A :terminal takes keys itself, so while the gate is not open the cursor waits in another window.
---@param window integer
---@param hooks { moved: function, finished: function }
---@return lazy_llm.Typing
function M.in_terminal(window, hooks)
  local buffer, stand_in = api.nvim_win_get_buf(window), api.nvim_create_buf(false, true)
  local aside = require("lazy_llm.terminal.window").unseen(stand_in, { columns = 1, rows = 1 })
  local gate ---@type lazy_llm.Gate
  local function move()
    slip_into(gate.state == "open" and window or aside)
  end
  -- The agent is told when the cursor leaves. An Esc just before that would be read as part of it.
  local send, flush = batched(function(bytes)
    require("lazy_llm.terminal").press(buffer, bytes)
  end)
  gate = Gate.new({
    send = send,
    moved = function()
      flush()
      move()
      hooks.moved()
    end,
    finished = hooks.finished,
  })
  mirror.start(aside, function(bytes)
    gate:key(bytes)
  end)
  local decisive = {}
  for bytes, key in pairs(Gate.DECISIVE) do
    decisive[key] = function()
      if gate.menu then
        gate:key(bytes)
        move()
      else -- Neovim knows how the agent wants it spelt
        api.nvim_feedkeys(vim.keycode(key), "in", false)
      end
    end
  end
  maps.suspend(stand_in)
  local restore = maps.suspend(buffer, decisive)
  return {
    gate = gate,
    stop = function()
      gate:stop()
      flush()
      restore()
      pcall(api.nvim_win_hide, aside)
      mirror.delete(stand_in)
    end,
  }
end

return M
