---Each chat's buffer, and the host's feed for it. Both end with its last window.
local api = vim.api
local Page = require("lazy_llm.chat.page")
local host = require("lazy_llm.host")
local state = require("lazy_llm.state")
local windows = require("lazy_llm.chat.window")

local M = {}

local PREFIX = "lazy-llm://chat/"
local GROUP = "lazy_llm.chat"
local NEAR_TOP = 10 -- rows, within which older turns are loaded
local RENDER_MS = 150 -- a renderer may ignore an event that comes sooner after its last

---@class lazy_llm.Chat
---@field id integer its feed's
---@field agent string
---@field page lazy_llm.Page
---@field pinned? boolean it was opened beside the target's, so it does not follow the target
---@field loading? boolean
---@field announcing? boolean
---@field pid? integer of the host that feeds it
---@field prompt? integer the prompt buffer's window that it opened

---@type table<integer, lazy_llm.Chat> by buffer
local chats = {}
---@type table<string, table<string, boolean>> each agent's open folds, which outlast its buffer
local opened = {}
local last_id = 0

---@param field "id"|"agent"
---@param value any
---@return lazy_llm.Chat?
function M.with(field, value)
  return vim.iter(vim.tbl_values(chats)):find(function(chat)
    return chat[field] == value
  end)
end

---@param window integer
---@return lazy_llm.Chat?
function M.in_window(window)
  return chats[api.nvim_win_get_buf(window)]
end

---@param chat lazy_llm.Chat
local function load_older(chat)
  local first = chat.page.blocks[1]
  local wanted = first ~= nil and first.kind == "older"
  for _, window in ipairs(wanted and vim.fn.win_findbuf(chat.page.buffer) or {}) do
    if not chat.loading and vim.fn.line("w0", window) <= NEAR_TOP then
      chat.loading = true
      host.request("chat.older", { id = chat.id }, nil, host.quietly)
    end
  end
end

---@param chat lazy_llm.Chat
local function entitle(chat)
  local agent = state.get(chat.agent) or { agent = chat.agent, state = "CLOSED", queued = 0 }
  local title, variables = windows.title(agent), vim.b[chat.page.buffer]
  if title ~= variables.lazy_llm_title then
    variables.lazy_llm_title = title
    vim.cmd("redrawstatus!")
  end
end

---@param chat lazy_llm.Chat
local function stop(chat)
  if host.pid() then
    host.request("chat.close", { id = chat.id }, nil, host.quietly)
  end
end

---From an empty buffer, with a new feed.
---@param chat lazy_llm.Chat
local function start(chat)
  local buffer = chat.page.buffer
  last_id = last_id + 1
  chat.id, chat.loading, chat.page.blocks = last_id, true, {}
  vim.bo[buffer].modifiable = true
  api.nvim_buf_clear_namespace(buffer, -1, 0, -1)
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
      page:remember_all()
    end,
    BufReadCmd = function() -- `:edit`
      stop(chat)
      start(chat)
      windows.set_filetype()
      require("lazy_llm.chat.keys").bind(chat) -- the filetype has maps of its own
    end,
    BufWipeout = function()
      chats[page.buffer] = nil
      if next(chats) == nil then
        api.nvim_create_augroup(GROUP, {})
      end
      stop(chat)
    end,
  }) do
    api.nvim_create_autocmd(event, { buffer = page.buffer, callback = callback })
  end
end

local function follow_state()
  for _, chat in ipairs(vim.tbl_values(chats)) do
    entitle(chat)
    if host.pid() and chat.pid ~= host.pid() then
      start(chat)
    end
  end
  require("lazy_llm.chat").follow_target()
end

---@param agent string
---@return lazy_llm.Chat
function M.create(agent)
  for _, stale in ipairs(api.nvim_list_bufs()) do
    if api.nvim_buf_get_name(stale) == PREFIX .. agent then -- as a restored session leaves
      api.nvim_buf_delete(stale, { force = true })
    end
  end
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buffer, PREFIX .. agent)
  vim.bo[buffer].undolevels, vim.bo[buffer].modeline = -1, false
  opened[agent] = opened[agent] or {}
  local chat = { id = 0, agent = agent, page = Page.new(buffer, opened[agent]) }
  chats[buffer] = chat
  start(chat)
  watch(chat)
  local group = api.nvim_create_augroup(GROUP, {})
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

---@param id integer
---@param changes lazy_llm.ChatChange[]
function M.apply(id, changes)
  local chat = M.with("id", id)
  if chat then
    chat.page:apply(changes)
  end
end

---Renderers redraw at TextChanged, which Neovim fires only for the current buffer.
---@param chat lazy_llm.Chat
local function announce(chat)
  local buffer = chat.page.buffer
  local tick = api.nvim_buf_get_changedtick(buffer)
  chat.announcing = true
  vim.defer_fn(function()
    chat.announcing = false
    if chats[buffer] then
      if api.nvim_buf_get_changedtick(buffer) ~= tick then
        announce(chat)
      end
      pcall(api.nvim_buf_call, buffer, function() -- a plugin may fail
        api.nvim_exec_autocmds("TextChanged", { buffer = buffer, modeline = false })
      end)
    end
  end, RENDER_MS)
end

---The buffer is up to date.
---@param id integer
function M.drawn(id)
  local chat = M.with("id", id)
  if chat then
    chat.loading = false
    load_older(chat)
    if not chat.announcing then
      announce(chat)
    end
  end
end

---@param id integer
function M.lost(id)
  if M.with("id", id) then
    local words = "the chat has stopped following; `:edit` in it starts again"
    require("lazy_llm.notify").error(words, "chat.lost")
  end
end

---@return string
function M.fold_text()
  local chat, text = M.in_window(0), nil
  if chat then
    local block, _, first = chat.page:block_at(vim.v.foldstart)
    text = first == vim.v.foldstart and block and block.fold
  end
  return windows.fitted(text or vim.fn.foldtext())
end

return M
