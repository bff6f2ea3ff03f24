---The agent's own screen, in a float. lazy_llm/editor/peek.py decides what it shows.
local api = vim.api
local host = require("lazy_llm.host")
local quietly = require("lazy_llm.ui.quietly")

local M = {}

---@class lazy_llm.Frame
---@field id string the same for as long as one float is up
---@field agent string
---@field rows string[]
---@field columns integer
---@field command? string what printed the rows; such a frame has none of the fields below
---@field height integer
---@field cursor? [integer, integer]
---@field buffer? integer the agent's :terminal
---@field entered boolean the user has asked for it
---@field menu boolean
---@field ended boolean the menu has
---@field used [integer, integer] the first and last rows with text, from 0
---@field fresh [integer, integer] those of the menu

---@class lazy_llm.PeekView
---@field frame lazy_llm.Frame
---@field window integer
---@field buffer integer

---@type lazy_llm.Screen|lazy_llm.Printout|nil
local view
---@type integer? the window to go back to, once the float is entered
local origin
---@type lazy_llm.Frame? one that waits until it can be shown
local waiting
---@type string? the id of the float that the user closed last, whose frames may still come
local closed
local namespace = api.nvim_create_namespace("lazy_llm.peek")

local function take_down()
  local old, back = view, origin
  view, origin = nil, nil
  api.nvim_create_augroup("lazy_llm.peek", {})
  vim.on_key(nil, namespace)
  if back then
    vim.cmd.stopinsert()
    if vim.w.lazy_llm_peek and api.nvim_win_is_valid(back) then
      api.nvim_set_current_win(back)
    end
  end
  if old and not quietly.postpone(function()
    old:close()
  end) then
    old:close()
  end
end

local function resume()
  if waiting then
    M.draw(waiting)
  end
end

local function leave()
  if view then
    closed = view.frame.id
    take_down()
    host.request("peek.leave", { peek = closed })
    vim.schedule(resume)
  end
end

---@param event { event: string, match: string, data: any }
local function react(event)
  local current, name = assert(view, "no float is up"), event.event
  ---@param action function
  local function later(action)
    vim.schedule(function()
      if view == current then
        action()
      end
    end)
  end
  local shut = name == "WinClosed" and tonumber(event.match) == current.window
  if name == "VimLeavePre" or (name == "TermLeave" and origin and not current.frame.command) then
    leave()
  elseif shut or (name == "WinLeave" and origin) then
    later(leave)
  elseif name == "TabEnter" and not origin then
    later(function()
      take_down()
      M.draw(current.frame)
    end)
  elseif name == "VimResized" or not origin then
    later(function()
      if name == "VimResized" then
        current:fit()
      end
      M.draw(current.frame)
    end)
  end
end

local function listen()
  local group = api.nvim_create_augroup("lazy_llm.peek", {})
  local events = { "VimLeavePre", "TermLeave", "WinClosed", "WinLeave", "TabEnter", "VimResized" }
  vim.list_extend(events, { "CursorMoved", "CursorMovedI", "WinScrolled" })
  api.nvim_create_autocmd(events, { group = group, callback = react })
  api.nvim_create_autocmd("User", {
    group = group,
    pattern = "LazyLlmState",
    callback = function(event) -- a host that has crashed says nothing else
      if view and event.data.agent == view.frame.agent and event.data.state == "CLOSED" then
        M.gone(view.frame.id)
      end
    end,
  })
  local current = view
  vim.on_key(function(_, typed)
    if typed == "\27" and not origin and api.nvim_get_mode().mode == "n" then
      vim.schedule(function()
        if view == current and not origin then
          leave()
        end
      end)
    end
  end, namespace)
end

---@return boolean found
function M.enter()
  if not (view and api.nvim_win_is_valid(view.window)) or vim.fn.getcmdwintype() ~= "" then
    return false
  elseif not origin then
    local back = api.nvim_get_current_win()
    if vim.fn.mode():find("[vVsS\22\19]") then
      vim.cmd("normal! \27")
    end
    api.nvim_set_current_win(view.window)
    origin = back
    view:enter(leave)
  end
  return true
end

---@param frame lazy_llm.Frame
function M.draw(frame)
  if frame.id == closed or (frame.buffer and not api.nvim_buf_is_loaded(frame.buffer)) then
    return
  end
  local other = view and view.frame.id ~= frame.id
  if (other and origin and not frame.entered) or vim.fn.getcmdwintype() ~= "" then
    if not waiting then
      quietly.postpone(resume)
    end
    waiting = frame
    return
  elseif other then
    take_down()
  end
  if waiting and waiting.id == frame.id then
    waiting = nil
  end
  if not view then
    view = require(frame.command and "lazy_llm.peek.printout" or "lazy_llm.peek.screen").open(frame)
    listen()
  end
  view.frame = frame
  if frame.entered and not origin then
    M.enter()
  elseif api.nvim_win_is_valid(view.window) then
    view:draw()
  end
end

---@param id string
function M.gone(id)
  if waiting and waiting.id == id then
    waiting = nil
  end
  if view and view.frame.id == id then
    if not (api.nvim_win_is_valid(view.window) and view:finish()) then
      take_down()
    end
  end
end

---@param agent string
---@return boolean
function M.shows(agent)
  return view ~= nil and view.frame.agent == agent and not view.frame.command
end

---@param name? string
function M.open(name)
  host.request("peek.open", { name = name })
end

return M
