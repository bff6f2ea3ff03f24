---What a command printed, in the float. The user enters it in Normal mode, to scroll and yank.
local api = vim.api
local float = require("lazy_llm.peek.float")
local mirror = require("lazy_llm.peek.mirror")

---@class lazy_llm.Printout: lazy_llm.PeekView
---@field drawn? { source: string[], rows: string[], columns: integer, height: integer }
---@field side? "top"|"bottom"
---@field leave? function set once it is entered
local Printout = {}
Printout.__index = Printout

---@param frame lazy_llm.Frame
---@return lazy_llm.Printout
function Printout.open(frame)
  local buffer = api.nvim_create_buf(false, true)
  return setmetatable({ frame = frame, buffer = buffer, window = float.open(buffer) }, Printout)
end

function Printout.fit() end

---@param rows string[]
---@param columns integer
---@return string[] rows without the padding that would wrap
---@return integer height
local function measured(rows, columns)
  local trimmed, height = {}, 0
  for at, row in ipairs(rows) do
    local count
    repeat
      row, count = row:gsub("\27%[[%d;:]*m$", "")
      local ending = row:match(".*[^ ]") or ""
      row, count = ending, count + #row - #ending
    until count == 0
    trimmed[at] = row
    height = height + math.max(1, math.ceil(api.nvim_strwidth(mirror.text(row)) / columns))
  end
  return trimmed, height
end

function Printout:bind()
  for _, key in ipairs(self.leave and { "q", "<Esc>" } or {}) do
    vim.keymap.set("n", key, self.leave, { buffer = self.buffer, nowait = true, desc = "Close" })
  end
end

---A terminal cannot be emptied, so each text gets a new one.
---@param rows string[]
function Printout:fill(rows)
  local old, buffer = self.buffer, api.nvim_create_buf(false, true)
  local view = api.nvim_win_call(self.window, vim.fn.winsaveview)
  self.buffer = buffer
  float.swap(self.window, buffer)
  mirror.delete(old)
  mirror.print(mirror.start(self.window), rows)
  self:bind()
  api.nvim_buf_attach(buffer, false, {
    on_lines = function() -- Neovim fills it a moment later, and follows its end
      vim.schedule(function()
        if self.buffer == buffer and api.nvim_win_is_valid(self.window) then
          api.nvim_win_call(self.window, function()
            vim.fn.winrestview(view)
          end)
        end
      end)
      return true
    end,
  })
end

function Printout:draw()
  local frame, drawn = self.frame, self.drawn
  local columns = math.min(frame.columns, vim.o.columns)
  if not (drawn and drawn.source == frame.rows and drawn.columns == columns) then
    local rows, height = measured(frame.rows, columns)
    self.drawn = { source = frame.rows, columns = columns, rows = rows, height = height }
  end
  local height = self.drawn.height
  local place = self.leave and float.centre(columns, math.min(height, vim.o.lines - 4))
    or float.aside(columns, height, self.side)
  local hint = self.leave and "q closes" or float.invitation(place, height)
  self.side = place.side
  float.put(self.window, place, frame.agent .. " " .. frame.command:match("%S*"), hint)
  if drawn ~= self.drawn then
    self:fill(self.drawn.rows)
  end
end

---@param finished function
function Printout:enter(finished)
  self.leave = finished
  self:bind()
  self:draw()
  vim.cmd.stopinsert()
end

---@return boolean lingers the user reads on
function Printout:finish()
  return self.leave ~= nil
end

function Printout:close()
  pcall(api.nvim_win_hide, self.window)
  mirror.delete(self.buffer)
end

return Printout
