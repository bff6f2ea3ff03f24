---`:Llm changes`: one review at a time, and which of its files is on show.
local api = vim.api
local Pair = require("lazy_llm.changes.pair")
local Tab = require("lazy_llm.changes.tab")
local host = require("lazy_llm.host")
local keys = require("lazy_llm.changes.keys")
local listing = require("lazy_llm.changes.listing")
local notify = require("lazy_llm.notify")

local M = {}

---@class lazy_llm.Review
---@field changes lazy_llm.Changes
---@field selector? string
---@field folder string where the user worked when it opened
---@field tab lazy_llm.Tab
---@field at integer the file on show
---@field pair? lazy_llm.Pair its sides
---@field namespace integer for the marks of comments
---@field private steps fun()[] what waits for a file to load
---@field private loading? boolean
---@field private loaded table<integer, boolean> buffers that were loaded only for the review
---@field private gathered? boolean it has put text in the prompt buffer
---@field private unbind? fun()
local Review = {}
Review.__index = Review

---@type lazy_llm.Review?
local current

---@return lazy_llm.Review?
function M.current()
  return current
end

---Neovim refuses some things, such as to write a read-only file. Say so with no traceback.
---@param action function
local function attempt(action)
  local done, problem = pcall(action)
  if not done then
    local words = tostring(problem):match("^[^\n]*")
    notify.error(words:match("E%d+: .*") or words, "review.failed")
  end
end

---Keys typed while a file loads are meant for that file, so steps wait for it, in order.
---@param step? fun()
function Review:run(step)
  self.steps[#self.steps + 1] = step
  while current == self and not self.loading and #self.steps > 0 do
    attempt(table.remove(self.steps, 1))
  end
end

---@param at integer
---@return string
function Review:path(at)
  return vim.fs.joinpath(self.changes.root, self.changes.files[at].path)
end

---@param at integer
---@param done fun(base: lazy_llm.Base)
---@param failed? lazy_llm.Failed
function Review:base(at, done, failed)
  local changes = self.changes
  local params = { root = changes.root, turns = changes.turns, path = changes.files[at].path }
  host.request("changes.base", params, done, failed, self.folder)
end

---@param at integer
---@param shown? fun()
function Review:show(at, shown)
  local path = self:path(at)
  local stamp = require("lazy_llm.reload").stamp(path)
  ---@param base lazy_llm.Base
  local function display(base)
    local fresh, pair = vim.fn.bufloaded(path) == 0, Pair.new(path, base, stamp)
    if fresh and pair.now.buffer and not vim.bo[pair.now.buffer].buflisted then
      self.loaded[pair.now.buffer] = true
    end
    self.at, self.pair = at, pair
    self.tab:show(pair, self.changes.files[at].path)
    self.tab:mark(1 + #self.changes.notes + at)
    self:bind()
    if shown then
      shown()
    end
  end
  local buffers = self.tab:buffers()
  self.loading = true
  self:base(at, function(base)
    -- If the user has gone to another buffer meanwhile, that wins.
    if current == self and vim.deep_equal(buffers, self.tab:buffers()) then
      attempt(function()
        display(base)
      end)
    end
    self.loading = false
    self:run()
  end, function(message, kind)
    self.loading, self.steps = false, {}
    notify.error(message, kind)
  end)
end

---After an undo or a redo.
function Review:refresh()
  host.request("changes.list", { selector = self.selector }, function(changes)
    self:run(function()
      -- After a newer turn the selector means other turns, and the old list stays.
      if vim.deep_equal(changes.turns, self.changes.turns) then
        self.changes = changes
        self.tab:fill(listing.rows(changes))
        self.tab:mark(1 + #changes.notes + self.at)
      end
    end)
  end, host.quietly, self.folder)
  self:run(function()
    self:show(self.at)
  end)
end

---Add text to the prompt buffer, which shows when the review closes: there is no room before.
---@param text string
function Review:gather(text)
  self.gathered = true
  local options = { focus = false, hidden = current == self, project = self.folder }
  require("lazy_llm.prompt").append(text, options)
end

---Give the keys to the current buffer, if it is on show here, and take them from the last.
function Review:bind()
  if self.unbind then
    self.unbind()
    self.unbind = nil
  end
  local window = api.nvim_get_current_win()
  if current == self and vim.tbl_contains(self.tab.windows, window) then
    self.unbind = keys.bind(function(action)
      self:run(function()
        require("lazy_llm.changes.actions")[action](self)
      end)
    end, window == self.tab.windows.list)
  end
end

function Review:close()
  if current ~= self then
    return
  end
  current = nil
  api.nvim_del_augroup_by_name("lazy_llm.changes.review")
  self:bind()
  self.tab:close()
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    api.nvim_buf_clear_namespace(buffer, self.namespace, 0, -1)
    if self.loaded[buffer] and not vim.bo[buffer].buflisted then
      local wanted = vim.bo[buffer].modified or #vim.fn.win_findbuf(buffer) > 0
      vim.bo[buffer].buflisted = wanted
      if not wanted then
        pcall(api.nvim_buf_delete, buffer, { unload = true }) -- the quickfix list may name it
      end
    end
  end
  if self.gathered then
    require("lazy_llm.prompt").open(self.folder)
  end
end

---Keep up with a write or a reload of the file, and with a jump to another, as by `:cnext`.
function Review:follow()
  local buffer = self.tab:wandered()
  if not buffer then
    return self.pair:stale() and self:show(self.at)
  end
  for at in ipairs(self.changes.files) do
    if self:path(at) == vim.uv.fs_realpath(api.nvim_buf_get_name(buffer)) then
      return self:show(at)
    end
  end
end

function Review:watch()
  local group = api.nvim_create_augroup("lazy_llm.changes.review", {})
  api.nvim_create_autocmd({ "WinEnter", "BufEnter" }, {
    group = group,
    callback = function()
      self:bind()
    end,
  })
  api.nvim_create_autocmd({ "BufWinEnter", "BufWritePost", "FileChangedShellPost" }, {
    group = group,
    callback = vim.schedule_wrap(function()
      self:run(function()
        self:follow()
      end)
    end),
  })
  local list = self.tab.windows.list
  local width = api.nvim_win_get_width(list)
  api.nvim_create_autocmd("WinResized", {
    group = group,
    callback = function()
      if api.nvim_win_is_valid(list) and api.nvim_win_get_width(list) ~= width then
        width = api.nvim_win_get_width(list)
        self.tab:balance()
      end
    end,
  })
  api.nvim_create_autocmd("WinClosed", {
    group = group,
    pattern = vim.tbl_map(tostring, vim.tbl_values(self.tab.windows)),
    callback = function()
      self.loading = true -- no step may run without the window
      pcall(self.tab.release, self.tab)
      vim.schedule(function()
        self:close()
      end)
    end,
  })
end

---@param changes lazy_llm.Changes
---@param selector? string
---@param folder string
---@param path? string
local function start(changes, selector, folder, path)
  local function again()
    start(changes, selector, folder, path)
  end
  if #changes.files == 0 then
    local lines = vim.list_extend({ changes.title .. ": no file differs" }, changes.notes)
    notify.info(table.concat(lines, "\n"), "changes.none")
    return
  elseif require("lazy_llm.ui.quietly").postpone(again) then
    return
  elseif current then
    current:close()
  end
  attempt(function()
    current = setmetatable({
      changes = changes,
      selector = selector,
      folder = folder,
      tab = Tab.open(keys.HINT),
      at = 1,
      namespace = api.nvim_create_namespace("lazy_llm.changes.comments"),
      steps = {},
      loaded = {},
    }, Review)
    current.tab:fill(listing.rows(changes))
    current:watch()
    current:bind()
    local first = vim.iter(ipairs(changes.files)):find(function(_, file)
      return file.path == path
    end)
    require("lazy_llm.changes.actions").go(current, first or 1)
  end)
end

---@param selector? string|integer
---@param folder? string by default where the user works
---@param path? string of the file to show first, from the project's root
function M.open(selector, folder, path)
  folder = folder or require("lazy_llm.project").folder()
  local text = selector and tostring(selector)
  host.request("changes.list", { selector = text }, function(changes)
    start(changes, text, folder, path)
  end, nil, folder)
end

return M
