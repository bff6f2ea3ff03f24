---A terminal buffer with no process, in which we draw rows and hear keys.
local api = vim.api

local M = {}

local RESET = "\27[0m\27(B"

---@param events string[]
---@param change function
function M.without(events, change)
  local ignored = vim.o.eventignore
  vim.opt.eventignore:append(events)
  local ok, problem = pcall(change)
  vim.o.eventignore = ignored
  assert(ok, problem)
end

---The window's buffer becomes one. The user's autocommands for terminals are not meant for it.
---@param window integer
---@param input? fun(bytes: string) with it, it is a screen: nothing wraps or scrolls
---@return integer channel
function M.start(window, input)
  local buffer, channel = api.nvim_win_get_buf(window), 0
  M.without({ "TermOpen" }, function()
    api.nvim_win_call(window, function()
      channel = api.nvim_open_term(buffer, {
        on_input = input and function(_, _, _, bytes)
          input(bytes)
        end,
      })
    end)
  end)
  vim.bo[buffer].scrollback = 100000
  api.nvim_chan_send(channel, input and "\27[?1049h\27[?7l\27[?2004h" or "\27[?25l")
  return channel
end

---@param channel integer
---@param rows string[]
---@param cursor? [integer, integer] from 0
function M.paint(channel, rows, cursor)
  local parts = { RESET, "\27[2J" }
  for at, row in ipairs(rows) do
    parts[#parts + 1] = ("\27[%dH"):format(at) .. row .. RESET
  end
  parts[#parts + 1] = cursor and ("\27[%d;%dH\27[?25h"):format(cursor[1] + 1, cursor[2] + 1)
    or "\27[?25l"
  api.nvim_chan_send(channel, table.concat(parts))
end

---@param channel integer
---@param rows string[]
function M.print(channel, rows)
  api.nvim_chan_send(channel, table.concat(rows, RESET .. "\r\n"))
end

---@param row string
---@return string
function M.text(row)
  return (row:gsub("\27%[[%d;:]*m", ""):gsub("\27%(.", ""))
end

---Later, as Neovim may be in the middle of leaving it.
---@param buffer integer
function M.delete(buffer)
  vim.schedule(function()
    M.without({ "TermClose" }, function()
      pcall(api.nvim_buf_delete, buffer, { force = true })
    end)
  end)
end

return M
