---Keys on their way to the agent. Those typed just after a menu's end must reach nothing.
---So a key that may end one holds back the keys behind it, until the menu is seen to go on.
local HOLD_MS, PAUSE_MS = 400, 600

---@class lazy_llm.Gate
---@field send fun(bytes: string)
---@field moved fun() its state has changed
---@field finished fun() the menu has ended, and the user has stopped typing
---@field state "open"|"holding"|"shut"
---@field menu boolean
---@field held string[]
---@field pasting boolean
---@field timer? uv.uv_timer_t
local Gate = {}
Gate.__index = Gate

Gate.DECISIVE = { ["\r"] = "<CR>", ["\27"] = "<Esc>", ["\3"] = "<C-c>" }

---@param hooks { send: function, moved: function, finished: function }
---@return lazy_llm.Gate
function Gate.new(hooks)
  local fields = { state = "open", menu = false, held = {}, pasting = false }
  return setmetatable(vim.tbl_extend("error", fields, hooks), Gate)
end

---@param delay? integer without it, the timer only stops
---@param action? function
function Gate:after(delay, action)
  if self.timer and not self.timer:is_closing() then
    self.timer:close()
  end
  local timer
  timer = delay
    and action
    and vim.defer_fn(function()
      if self.timer == timer then
        action()
      end
    end, delay)
  self.timer = timer
end

function Gate:release()
  local held = self.held
  self.state, self.held = "open", {}
  self:after()
  for _, bytes in ipairs(held) do
    self:key(bytes)
  end
  self.moved()
end

---@param bytes string one key, or a piece of a paste
function Gate:key(bytes)
  if self.state == "shut" then
    self:after(PAUSE_MS, self.finished)
  elseif self.state == "holding" then
    self.held[#self.held + 1] = bytes
  else
    self.pasting = bytes == "\27[200~" or (self.pasting and bytes ~= "\27[201~")
    self.send(bytes)
    if self.menu and Gate.DECISIVE[bytes] and not self.pasting then
      self.state = "holding"
      self:after(HOLD_MS, function()
        self:release()
      end)
    end
  end
end

---@param menu boolean whether one is on the screen
---@param ended boolean
function Gate:follow(menu, ended)
  self.menu = menu
  if ended and self.state ~= "shut" then
    self.state, self.held = "shut", {}
    self:after(PAUSE_MS, self.finished)
    self.moved()
  elseif not ended and self.state == "shut" then -- the menu has a next page
    self:release()
  end
end

---The user leaves. What they typed before that is still for the agent.
function Gate:stop()
  self:after()
  for _, bytes in ipairs(self.held) do
    self.send(bytes)
  end
end

return Gate
