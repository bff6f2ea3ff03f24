---The editor's half of lazy_llm/terminals/neovim.py.
---A function returns nil where its terminal has gone.
local api = vim.api
local host = require("lazy_llm.host")
local quietly = require("lazy_llm.ui.quietly")
local raw = require("lazy_llm.terminal.raw")
local windows = require("lazy_llm.terminal.window")

local M = { visible = windows.visible, show = windows.show, hide = windows.hide }

---@type table<integer, { armed: boolean, group: integer }>
local watched = {}

---@type table<integer, lazy_llm.Overheard> terminals that we started
local started = {}

---@param buffer integer
---@return integer? channel
local function channel_of(buffer)
  local channel = api.nvim_buf_is_loaded(buffer)
    and vim.bo[buffer].buftype == "terminal"
    and vim.bo[buffer].channel
  return channel and pcall(vim.fn.jobpid, channel) and channel or nil
end

---@param buffer integer
---@return table?
local function describe(buffer)
  local channel = channel_of(buffer)
  local tty = channel and api.nvim_get_chan_info(channel).pty
  if not (channel and tty) then
    return nil
  end
  local tag = vim.b[buffer].lazy_llm_tag or ""
  return { buffer = buffer, pid = vim.fn.jobpid(channel), tty = tty, tag = tag }
end

---@return table[]
function M.list()
  return vim.iter(api.nvim_list_bufs()):map(describe):totable()
end

---Report the next change and then detach until the host has read:
---a flood costs a few calls, not one a line.
---@param buffer integer
local function arm(buffer)
  local watch = watched[buffer]
  if watch and not watch.armed then
    watch.armed = api.nvim_buf_attach(buffer, false, {
      on_lines = function()
        watch.armed = false
        host.output(buffer, "")
        return true
      end,
    })
  end
end

---@param buffer integer
---@return true?
function M.watch(buffer)
  if not api.nvim_buf_is_loaded(buffer) then
    return nil
  end
  require("lazy_llm.ui.side").admit(buffer)
  if require("lazy_llm.config").options.window_keys then
    require("lazy_llm.terminal.window_keys").bind(buffer)
  end
  local group = api.nvim_create_augroup("lazy_llm.terminal." .. buffer, {})
  watched[buffer] = { armed = false, group = group }
  local events = { "TermClose", "TermRequest", "TextChanged", "TextChangedT", "BufUnload" }
  vim.list_extend(events, { "BufWinEnter", "BufWinLeave" }) -- out of sight, a menu gets a float
  api.nvim_create_autocmd(events, {
    group = group,
    buffer = buffer,
    callback = function(event)
      -- Before Neovim 0.11, the data is the sequence itself.
      local sequence = type(event.data) == "table" and event.data.sequence or event.data
      host.output(buffer, type(sequence) == "string" and sequence .. "\a" or "")
    end,
  })
  arm(buffer)
  return true
end

---@param buffer integer
function M.unwatch(buffer)
  if watched[buffer] then
    api.nvim_del_augroup_by_id(watched[buffer].group)
    watched[buffer] = nil
  end
end

---@class lazy_llm.View
---@field text string
---@field title string
---@field whole boolean whether it begins at the first line
---@field tick integer
---@field attended boolean whether it is the current buffer, where the user may be typing

---@param buffer integer
---@param count integer
---@param skip integer how many of the last lines to leave out
---@return lazy_llm.View?
function M.read(buffer, count, skip)
  if not channel_of(buffer) then
    return nil
  end
  arm(buffer)
  local last = math.max(0, api.nvim_buf_line_count(buffer) - skip)
  local first = math.max(0, last - count)
  local text = table.concat(api.nvim_buf_get_lines(buffer, first, last, false), "\n")
  return {
    text = text,
    title = vim.b[buffer].term_title or "",
    whole = first == 0,
    tick = vim.b[buffer].changedtick,
    attended = buffer == api.nvim_get_current_buf(),
  }
end

---@param buffer integer
---@return string
function M.drain(buffer)
  return started[buffer] and raw.drain(started[buffer]) or ""
end

---@param buffer integer
---@return { text: string, whole: boolean }
function M.last_words(buffer)
  local terminal = started[buffer] or { tail = "", exited = true }
  return { text = terminal.tail, whole = terminal.exited == true }
end

---@param buffer integer
---@param keys string
---@return true?
function M.press(buffer, keys)
  local channel = channel_of(buffer)
  return channel and pcall(api.nvim_chan_send, channel, keys) or nil
end

---@param buffer integer
---@param text string
---@param keys string
---@param guess boolean whether to bracket it, if we did not see the program start
---@return true?
function M.paste(buffer, text, keys, guess)
  local bracketed = guess
  if started[buffer] then
    bracketed = started[buffer].bracketed
  end
  return M.press(buffer, (bracketed and "\27[200~" .. text .. "\27[201~" or text) .. keys)
end

---@param buffer integer
---@return true
function M.close(buffer)
  started[buffer] = nil
  local function delete()
    quietly.try(function()
      api.nvim_buf_delete(buffer, { force = true })
    end)
  end
  if not quietly.postpone(delete) then
    delete()
  end
  return true
end

---@return [integer, integer]
function M.editor_size()
  return { vim.o.columns, vim.o.lines }
end

---@return integer buffer
function M.create()
  for buffer, terminal in pairs(started) do
    if terminal.exited then -- it was left for the user to read, and the new one takes its place
      M.close(buffer)
    end
  end
  return api.nvim_create_buf(false, true)
end

---@param buffer integer
---@param argv string[]
---@param env table<string, string>
---@param cwd string
---@param place lazy_llm.Split|lazy_llm.Size with a size, it starts out of sight
---@param tag string
---@return table|string|nil result its entry in `list`, or why it failed; nil to ask when woken
function M.start(buffer, argv, env, cwd, place, tag)
  local postponed = quietly.postpone(function()
    host.output(buffer, "")
  end)
  if postponed then
    require("lazy_llm.notify").info(
      "the agent starts once the command-line window is closed",
      "cmdwin.agent"
    )
    return nil
  end
  local terminal = raw.new()
  started[buffer], vim.b[buffer].lazy_llm_tag = terminal, tag
  local options = {
    cwd = cwd,
    env = next(env) and env or nil,
    term = vim.fn.has("nvim-0.11") == 1 or nil,
    on_stdout = function(_, lines)
      raw.hear(terminal, table.concat(lines, "\n"))
    end,
    on_exit = function()
      terminal.exited = true
      host.output(buffer, "")
    end,
  }
  local ok, result = quietly.try(function()
    local window = place.side and windows.open(buffer, place --[[@as lazy_llm.Split]])
      or windows.unseen(buffer, place --[[@as lazy_llm.Size]])
    api.nvim_win_call(window, function()
      local ran, problem = pcall(vim.fn[options.term and "jobstart" or "termopen"], argv, options)
      if not ran and vim.bo[buffer].buftype ~= "terminal" then
        error(problem, 0)
      elseif not ran then
        require("lazy_llm.notify").warn(
          "an autocommand failed as the agent started: " .. problem,
          "terminal.autocommand"
        )
      end
    end)
    vim.bo[buffer].bufhidden, vim.bo[buffer].scrollback = "hide", 100000
    api.nvim_win_set_cursor(window, { api.nvim_buf_line_count(buffer), 0 })
    if not place.side then
      api.nvim_win_hide(window)
    end
    M.watch(buffer)
    -- One that has ended already still has its last words.
    return describe(buffer)
      or { buffer = buffer, pid = vim.b[buffer].terminal_job_pid, tty = "", tag = tag }
  end)
  if not ok then
    M.close(buffer)
  end
  return result
end

return M
