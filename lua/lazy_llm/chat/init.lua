---`:Llm chat`: a side window that follows a conversation. Closed, it has no buffer and no feed.
local api = vim.api
local Page = require("lazy_llm.chat.page")
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")
local quietly = require("lazy_llm.ui.quietly")
local state = require("lazy_llm.state")
local windows = require("lazy_llm.chat.window")

local M = {}

local PREFIX = "lazy-llm://chat/"
local NEAR_TOP = 10 -- rows, within which older turns are loaded

---@class lazy_llm.Chat
---@field id integer its feed's
---@field agent string
---@field page lazy_llm.Page
---@field pinned boolean it was opened by name, so it does not follow the target
---@field loading? boolean
---@field pid? integer of the host that feeds it
---@field prompt? integer the prompt buffer's window that it opened

---@type table<integer, lazy_llm.Chat> by buffer
local chats = {}
---@type table<string, table<string, boolean>> each agent's open folds, which outlast its window
local opened = {}
local last_id = 0

---@param field "id"|"agent"
---@param value any
---@return lazy_llm.Chat?
local function with(field, value)
  return vim.iter(vim.tbl_values(chats)):find(function(chat)
    return chat[field] == value
  end)
end

---@return integer[] windows of this tab page that show a chat
local function in_sight()
  return vim.tbl_filter(function(window)
    return chats[api.nvim_win_get_buf(window)] ~= nil
  end, api.nvim_tabpage_list_wins(0))
end

---@param chat lazy_llm.Chat
local function load_older(chat)
  local first = chat.page.blocks[1]
  if chat.loading or not (first and first.kind == "older") then
    return
  end
  for _, window in ipairs(vim.fn.win_findbuf(chat.page.buffer)) do
    if vim.fn.line("w0", window) <= NEAR_TOP then
      chat.loading = true
      return host.request("chat.older", { id = chat.id }, nil, host.quietly)
    end
  end
end

---@param chat lazy_llm.Chat
local function entitle(chat)
  local agent = state.get(chat.agent) or { agent = chat.agent, state = "CLOSED", queued = 0 }
  vim.b[chat.page.buffer].lazy_llm_title = windows.title(agent)
end

---From an empty buffer, with a new feed.
---@param chat lazy_llm.Chat
local function start(chat)
  local buffer = chat.page.buffer
  if chat.id > 0 then
    host.request("chat.close", { id = chat.id }, nil, host.quietly)
  end
  last_id = last_id + 1
  chat.id, chat.loading, chat.page.blocks = last_id, true, {}
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, 0, -1, true, {})
  vim.bo[buffer].modifiable = false
  entitle(chat)
  host.request("chat.open", { id = chat.id, name = chat.agent })
  chat.pid = host.pid()
end

---@param chat lazy_llm.Chat
local function watch(chat)
  local page = chat.page
  for event, callback in pairs({
    BufWinEnter = vim.schedule_wrap(function() -- as by `:buffer`, in a window with no folds
      for _, window in ipairs(chats[page.buffer] and vim.fn.win_findbuf(page.buffer) or {}) do
        if not vim.wo[window].foldtext:find("lazy_llm", 1, true) then
          windows.dress(window, page)
        end
      end
    end),
    BufWinLeave = function()
      for _, window in ipairs(vim.fn.win_findbuf(page.buffer)) do
        api.nvim_win_call(window, function()
          page:each_fold(function(block, row)
            page:remember(block, row)
          end)
        end)
      end
    end,
    BufReadCmd = function() -- `:edit`
      start(chat)
      vim.bo[page.buffer].filetype = "markdown"
    end,
    BufWipeout = function()
      chats[page.buffer] = nil
      if next(chats) == nil then
        api.nvim_create_augroup("lazy_llm.chat", {})
      end
      if host.pid() then
        host.request("chat.close", { id = chat.id }, nil, host.quietly)
      end
    end,
  }) do
    api.nvim_create_autocmd(event, { buffer = page.buffer, callback = callback })
  end
end

local follow_state ---@type fun()

---@param agent string
---@param pinned boolean
---@return lazy_llm.Chat
local function create(agent, pinned)
  for _, stale in ipairs(api.nvim_list_bufs()) do
    if api.nvim_buf_get_name(stale) == PREFIX .. agent then -- as a restored session leaves
      api.nvim_buf_delete(stale, { force = true })
    end
  end
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buffer, PREFIX .. agent)
  vim.bo[buffer].undolevels, vim.bo[buffer].modeline = -1, false
  opened[agent] = opened[agent] or {}
  local chat = { id = 0, agent = agent, pinned = pinned, page = Page.new(buffer, opened[agent]) }
  chats[buffer] = chat
  start(chat)
  watch(chat)
  local group = api.nvim_create_augroup("lazy_llm.chat", {})
  api.nvim_create_autocmd(
    "User",
    { group = group, pattern = "LazyLlmState", callback = vim.schedule_wrap(follow_state) }
  )
  api.nvim_create_autocmd("WinScrolled", {
    group = group,
    callback = function()
      vim.iter(vim.tbl_values(chats)):each(load_older)
    end,
  })
  return chat
end

---@param chat lazy_llm.Chat
---@param window? integer by default a new one
---@return integer? window
local function place(chat, window)
  local buffer = chat.page.buffer
  local ok, problem = quietly.try(function()
    if window then
      api.nvim_win_set_buf(window, buffer)
      require("lazy_llm.ui.side").admit(buffer)
    else
      window = require("lazy_llm.ui.side").open(
        buffer,
        require("lazy_llm.config").options.split --[[@as lazy_llm.Split]]
      )
    end
  end)
  if not (ok and window) then
    if #vim.fn.win_findbuf(buffer) == 0 then
      api.nvim_buf_delete(buffer, { force = true })
    end
    notify.error("the chat cannot be shown: " .. tostring(problem), "chat.unshown")
    return nil
  end
  if vim.bo[buffer].filetype == "" then
    vim.bo[buffer].bufhidden = "wipe"
    -- In its window, whose options the filetype's plugins set. One that fails costs only itself.
    pcall(api.nvim_win_call, window, function()
      vim.bo.filetype = "markdown"
    end)
    require("lazy_llm.chat.keys").bind(chat)
  end
  windows.dress(window, chat.page)
  return window
end

function follow_state()
  local target = state.status().agent
  for _, chat in ipairs(vim.tbl_values(chats)) do
    entitle(chat)
    if host.pid() and chat.pid ~= host.pid() then
      start(chat)
    end
  end
  for _, window in ipairs(state.get(target) and not M.shows(target) and in_sight() or {}) do
    if target and not chats[api.nvim_win_get_buf(window)].pinned then
      return place(with("agent", target) or create(target, false), window) and nil
    end
  end
end

---@param agent? string
---@return boolean
function M.shows(agent)
  local chat = with("agent", agent)
  return chat ~= nil and vim.fn.bufwinid(chat.page.buffer) ~= -1
end

---@param agent string
---@param focus boolean
local function reveal(agent, focus)
  local postponed = quietly.postpone(function()
    reveal(agent, focus)
  end)
  if postponed then
    return
  end
  local pinned = state.get(state.status().agent) ~= nil and agent ~= state.status().agent
  local chat = with("agent", agent) or create(agent, pinned)
  local window = M.shows(agent) and vim.fn.bufwinid(chat.page.buffer) or place(chat)
  if focus and window then
    api.nvim_set_current_win(window)
  end
end

---@param name? string by default the target
---@param focus boolean
function M.show(name, focus)
  host.request("chat.find", { name = name }, function(agent)
    follow_state() -- a chat that is open may be about to move to this agent
    reveal(agent, focus)
  end)
end

---With `view = "chat"`, the host has started an agent.
---@param agent string
function M.launched(agent)
  if #in_sight() == 0 then
    reveal(agent, false)
    with("agent", agent).pinned = false -- it is about to become the target
  end
end

---@param window integer
function M.close(window)
  local prompt = chats[api.nvim_win_get_buf(window)].prompt
  if prompt and api.nvim_win_is_valid(prompt) then
    if vim.b[api.nvim_win_get_buf(prompt)].lazy_llm_project then
      pcall(api.nvim_win_hide, prompt)
    end
  end
  if not pcall(api.nvim_win_close, window, true) and vim.fn.getcmdwintype() == "" then
    api.nvim_buf_delete(api.nvim_win_get_buf(window), { force = true }) -- the last window stays
  end
end

---@param name? string
function M.toggle(name)
  local shown = vim.tbl_filter(function(window)
    return name == nil or chats[api.nvim_win_get_buf(window)].agent == name
  end, in_sight())
  if #shown == 0 then
    return M.show(name, false)
  end
  vim.iter(shown):each(M.close)
end

---@param id integer
---@param changes lazy_llm.ChatChange[]
function M.apply(id, changes)
  local chat = with("id", id)
  if chat then
    chat.page:apply(changes)
  end
end

---The buffer is up to date.
---@param id integer
function M.drawn(id)
  local chat = with("id", id)
  if chat then
    chat.loading = false
    load_older(chat)
  end
end

---@param id integer
function M.lost(id)
  if with("id", id) then
    notify.error("the chat has stopped following; `:edit` in it starts again", "chat.lost")
  end
end

---@return string
function M.fold_text()
  local chat = chats[api.nvim_get_current_buf()]
  local block, _, first = nil, nil, nil
  if chat then
    block, _, first = chat.page:block_at(vim.v.foldstart)
  end
  return windows.fitted(first == vim.v.foldstart and block and block.fold or vim.fn.foldtext())
end

return M
