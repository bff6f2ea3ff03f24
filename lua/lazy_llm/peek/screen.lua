---An agent's live screen in the float: its own buffer for a :terminal, and else a mirror.
local api = vim.api
local float = require("lazy_llm.peek.float")
local mirror = require("lazy_llm.peek.mirror")
local typing = require("lazy_llm.peek.typing")
local windows = require("lazy_llm.terminal.window")

---@class lazy_llm.Screen: lazy_llm.PeekView
---@field channel? integer the mirror's
---@field keeper? integer a window that keeps the :terminal at its size
---@field size lazy_llm.Size the :terminal's own
---@field side? "top"|"bottom"
---@field typing? lazy_llm.Typing
local Screen = {}
Screen.__index = Screen

---@param frame lazy_llm.Frame
---@return lazy_llm.Screen
function Screen.open(frame)
  local self = setmetatable({ frame = frame }, Screen)
  self.buffer = frame.buffer or api.nvim_create_buf(false, true)
  self.size = { columns = frame.columns, rows = frame.height }
  if frame.buffer then
    self.keeper = windows.unseen(self.buffer, self.size)
  end
  self.window = float.open(self.buffer)
  self.channel = not frame.buffer
      and mirror.start(self.window, function(bytes)
        if self.typing then
          self.typing.gate:key(bytes)
        end
      end)
    or nil
  self:fit()
  return self
end

function Screen:fit()
  if not self.keeper then
    local room = { peek = self.frame.id, columns = vim.o.columns, rows = vim.o.lines }
    require("lazy_llm.host").request("peek.fit", room)
  elseif api.nvim_win_is_valid(self.keeper) then
    local room = {
      width = math.min(self.size.columns, vim.o.columns),
      height = math.max(1, math.min(self.size.rows, vim.o.lines - 2)),
    }
    api.nvim_win_set_config(self.keeper, room)
  end
end

---A pane beside the editor cannot shrink, so blank rows make room for the borders.
---@param frame lazy_llm.Frame
---@return string[] rows
---@return [integer, integer]? cursor
local function squeezed(frame)
  local rows, cursor = {}, frame.cursor and { unpack(frame.cursor) }
  local excess = frame.height - (vim.o.lines - 2)
  for at = frame.height, 1, -1 do
    local row, above = frame.rows[at] or "", frame.cursor and frame.cursor[1] + 1 - at
    if excess > 0 and above ~= 0 and not mirror.text(row):find("%S") then
      excess = excess - 1
      if cursor and above > 0 then
        cursor[1] = cursor[1] - 1
      end
    else
      table.insert(rows, 1, row)
    end
  end
  return rows, cursor
end

---@param columns integer
function Screen:draw_whole(columns)
  local frame = self.frame
  local rows, cursor = squeezed(frame)
  local height = self.keeper and self:held().height or #rows
  local hint = self.typing.gate.state == "shut" and "done; keys are ignored"
    or "CTRL-\\ CTRL-N leaves"
  float.put(self.window, float.centre(columns, height), frame.agent, hint)
  if self.channel then
    mirror.paint(self.channel, rows, cursor)
  end
end

---@return { width: integer, height: integer } size that the :terminal has now
function Screen:held()
  local size = { width = 1, height = 1 }
  for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
    if window ~= self.window then
      local info = vim.fn.getwininfo(window)[1]
      size.width = math.max(size.width, info.width - info.textoff)
      size.height = math.max(size.height, info.height)
    end
  end
  return size
end

---Without focus it shows the menu, and as much around it as half the editor takes.
---@param columns integer
function Screen:draw_menu(columns)
  local frame = self.frame
  local used, fresh = frame.used[2] - frame.used[1] + 1, frame.fresh[2] - frame.fresh[1] + 1
  local wanted = math.min(used, math.max(fresh + 2, math.floor(vim.o.lines / 2)))
  local place = float.aside(columns, wanted, self.side)
  local spare = math.max(0, math.ceil((place.rows - fresh) / 2))
  local last = math.min(frame.fresh[2] + spare, frame.used[2])
  local first = math.max(last - place.rows + 1, frame.used[1])
  self.side = place.side
  float.put(self.window, place, frame.agent .. " needs you", float.invitation(place, fresh))
  if self.channel then
    mirror.paint(self.channel, vim.list_slice(frame.rows, first + 1, first + place.rows))
  else
    local top = math.max(0, api.nvim_buf_line_count(self.buffer) - frame.height) + first + 1
    api.nvim_win_call(self.window, function()
      vim.fn.winrestview({ topline = top, lnum = top, col = 0, leftcol = 0 })
    end)
  end
end

function Screen:draw()
  local columns = self.keeper and self:held().width or self.frame.columns
  if self.typing then
    self:draw_whole(columns)
    self.typing.gate:follow(self.frame.menu, self.frame.ended)
  else
    self:draw_menu(columns)
  end
end

---@param finished function
function Screen:enter(finished)
  local hooks = {
    moved = function()
      self:draw()
    end,
    finished = finished,
  }
  self.typing = self.channel and typing.in_mirror(self.frame.id, self.window, hooks)
    or typing.in_terminal(self.window, hooks)
  self:draw()
  api.nvim_win_set_cursor(self.window, { api.nvim_buf_line_count(self.buffer), 0 })
  vim.cmd.startinsert()
  require("lazy_llm.host").request("peek.enter", { peek = self.frame.id })
end

---@return boolean lingers
function Screen:finish()
  if self.typing then
    self.frame.menu, self.frame.ended = false, true
    self:draw()
  end
  return self.typing ~= nil
end

function Screen:close()
  if self.typing then
    self.typing.stop()
  end
  pcall(api.nvim_win_hide, self.window)
  if self.channel then
    mirror.delete(self.buffer)
  elseif api.nvim_win_is_valid(self.keeper) then
    -- A terminal has the size of its largest window, which is to be the user's, if they have one.
    local alone = #vim.fn.win_findbuf(self.buffer) == 1
    local size = alone and self.size or { columns = 1, rows = 1 }
    api.nvim_win_set_config(self.keeper, { width = size.columns, height = size.rows })
    pcall(api.nvim_win_hide, self.keeper)
  end
end

return Screen
