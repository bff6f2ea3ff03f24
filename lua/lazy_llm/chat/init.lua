---`:Llm chat`: opening and closing the side window that follows a conversation.
local api = vim.api
local buffers = require("lazy_llm.chat.buffers")
local quietly = require("lazy_llm.ui.quietly")
local side = require("lazy_llm.ui.side")
local state = require("lazy_llm.state")

local M = {}

---@return integer[] windows of this tab page that show a chat
local function in_sight()
  return vim.tbl_filter(buffers.in_window, api.nvim_tabpage_list_wins(0))
end

---@param agent string
---@param window? integer by default a new one
---@return integer? window
local function place(agent, window)
  local chat = buffers.with("agent", agent) or buffers.create(agent)
  local buffer, split = chat.page.buffer, require("lazy_llm.config").options.split
  local ok, problem = quietly.try(function()
    if window then
      api.nvim_win_set_buf(window, buffer)
      side.admit(buffer)
    else
      window = side.open(buffer, split --[[@as lazy_llm.Split]])
    end
  end)
  if not (ok and window) then
    if #vim.fn.win_findbuf(buffer) == 0 then
      api.nvim_buf_delete(buffer, { force = true })
    end
    local words = "the chat cannot be shown: " .. tostring(problem)
    require("lazy_llm.notify").error(words, "chat.unshown")
    return nil
  end
  if vim.bo[buffer].filetype == "" then
    vim.bo[buffer].bufhidden = "wipe"
    api.nvim_win_call(window, require("lazy_llm.chat.window").set_filetype)
    require("lazy_llm.chat.keys").bind(chat)
  end
  require("lazy_llm.chat.window").dress(window, chat.page)
  return window
end

---@param agent? string
---@return boolean
function M.shows(agent)
  local chat = buffers.with("agent", agent)
  return chat ~= nil and vim.fn.bufwinid(chat.page.buffer) ~= -1
end

function M.follow_target()
  local target = state.status().agent
  if not (target and state.get(target)) or M.shows(target) then
    return
  end
  local window = vim.iter(in_sight()):find(function(one)
    return not buffers.in_window(one).pinned
  end)
  if window then
    local prompt = buffers.in_window(window).prompt
    if place(target, window) then
      buffers.in_window(window).prompt = prompt
    end
  end
end

---@param agent string
---@param focus boolean
---@param pinned? boolean
local function reveal(agent, focus, pinned)
  local postponed = quietly.postpone(function()
    reveal(agent, focus, pinned)
  end)
  if postponed then
    return
  elseif not M.shows(agent) and place(agent) then
    buffers.with("agent", agent).pinned = pinned
  end
  if focus and M.shows(agent) then
    api.nvim_set_current_win(vim.fn.bufwinid(buffers.with("agent", agent).page.buffer))
  end
end

---@param name? string by default the target
---@param focus boolean
function M.show(name, focus)
  require("lazy_llm.host").request("chat.find", { name = name }, function(agent)
    M.follow_target() -- a chat that is open may be about to move to this agent
    reveal(agent, focus, name ~= nil and agent ~= state.status().agent)
  end)
end

---With `view = "chat"`, the host has started an agent.
---@param agent string
function M.launched(agent)
  if #in_sight() == 0 then
    reveal(agent, false)
  end
end

---A restored session has only the buffer's name.
---@param buffer integer
M.revive = vim.schedule_wrap(function(buffer)
  local windows = api.nvim_buf_is_valid(buffer) and vim.fn.win_findbuf(buffer) or {}
  if #windows == 0 or buffers.in_window(windows[1]) then
    return
  end
  local agent = vim.fs.basename(api.nvim_buf_get_name(buffer))
  local blank = api.nvim_create_buf(false, true) -- the windows must outlast the old buffer
  vim.bo[blank].bufhidden = "wipe"
  for _, window in ipairs(windows) do
    pcall(api.nvim_win_set_buf, window, blank)
  end
  for _, window in ipairs(windows) do
    place(agent, window)
  end
end)

---@param window integer
function M.close(window)
  local prompt = buffers.in_window(window).prompt
  local beneath = prompt and api.nvim_win_is_valid(prompt) and api.nvim_win_get_buf(prompt)
  if beneath and vim.b[beneath].lazy_llm_project then
    pcall(api.nvim_win_hide, prompt)
  end
  if not pcall(api.nvim_win_close, window, true) and vim.fn.getcmdwintype() == "" then
    api.nvim_buf_delete(api.nvim_win_get_buf(window), { force = true }) -- the last window stays
  end
end

---@param name? string
function M.toggle(name)
  local shown = vim.tbl_filter(function(window)
    return name == nil or buffers.in_window(window).agent == name
  end, in_sight())
  vim.iter(shown):each(M.close)
  if #shown == 0 then
    M.show(name, false)
  end
end

return M
