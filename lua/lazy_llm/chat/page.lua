---The blocks of a chat's buffer. The host draws them; here they become lines, colours and folds.
local api = vim.api

local namespace = api.nvim_create_namespace("lazy_llm.chat")
local PRIORITY = 150 -- over treesitter's, and under a renderer's

for name, link in pairs({
  Title = "Title",
  Prompt = "CursorLine",
  Tool = "Statement",
  Done = "DiagnosticOk",
  Failed = "DiagnosticError",
  Running = "DiagnosticInfo",
  Waiting = "DiagnosticWarn",
  Added = "Added",
  Removed = "Removed",
  Dim = "Comment",
  Writing = "Comment",
  Fold = "Comment",
  Bold = "@markup.strong",
  Italic = "@markup.italic",
  Code = "Special",
  Comment = "Comment",
  String = "String",
  Number = "Number",
  Keyword = "Keyword",
  Function = "Function",
}) do
  api.nvim_set_hl(0, "LazyLlmChat" .. name, { link = link, default = true })
end

---As in lazy_llm/chat/blocks.py.
---@class lazy_llm.ChatBlock
---@field key string
---@field lines string[]
---@field kind "prompt"|"text"|"call"|"output"|"diff"|"file"|"older"|"other"
---@field turn? string
---@field marks [integer, integer, integer, string][]
---@field fold? string
---@field path? string
---@field line? integer
---@field step? string
---@field offset integer

---@class lazy_llm.ChatChange
---@field at integer
---@field removes boolean
---@field block? lazy_llm.ChatBlock

---The buffer has its blocks' lines and one more, which is empty: a cursor there follows the end.
---@class lazy_llm.Page
---@field buffer integer
---@field blocks lazy_llm.ChatBlock[]
---@field opened table<string, boolean> the folds that the user has opened, by key
local Page = {}
Page.__index = Page

---@param buffer integer
---@param opened table<string, boolean>
---@return lazy_llm.Page
function Page.new(buffer, opened)
  return setmetatable({ buffer = buffer, blocks = {}, opened = opened }, Page)
end

---From the end, where nearly all changes are.
---@param at integer
---@return integer row of that block's first line, from 1
function Page:row_of(at)
  local row = api.nvim_buf_line_count(self.buffer)
  for index = #self.blocks, at, -1 do
    row = row - #self.blocks[index].lines
  end
  return row
end

---@param row integer
---@return lazy_llm.ChatBlock? block nil on the last line
---@return integer at
---@return integer first its first row
function Page:block_at(row)
  local first, at = api.nvim_buf_line_count(self.buffer), #self.blocks + 1
  while first > row and at > 1 do
    at = at - 1
    first = first - #self.blocks[at].lines
  end
  return self.blocks[at], at, first
end

---In the current window. They are manual, as no expression is applied while the user types.
---@param block lazy_llm.ChatBlock
---@param row integer
function Page:fold(block, row)
  vim.wo[0][0].foldmethod = "manual"
  vim.cmd.fold({ range = { row, row + #block.lines - 1 } })
  local opened = self.opened[block.key]
  if opened or (opened == nil and vim.wo.foldlevel > 0) then -- as after zR
    vim.cmd.foldopen({ range = { row } })
  end
end

---@param visit fun(block: lazy_llm.ChatBlock, row: integer)
function Page:each_fold(visit)
  local row = 1
  for _, block in ipairs(self.blocks) do
    if block.fold then
      visit(block, row)
    end
    row = row + #block.lines
  end
end

---Note whether the current window has this fold open.
---@param block lazy_llm.ChatBlock
---@param row integer
function Page:remember(block, row)
  if vim.wo.foldenable and vim.fn.foldlevel(row) > 0 then
    self.opened[block.key] = vim.fn.foldclosed(row) == -1
  end
end

---@param windows integer[]
---@param action function
local function in_each(windows, action)
  for _, window in ipairs(windows) do
    api.nvim_win_call(window, action)
  end
end

function Page:remember_all()
  in_each(vim.fn.win_findbuf(self.buffer), function()
    self:each_fold(function(block, row)
      self:remember(block, row)
    end)
  end)
end

---@param block lazy_llm.ChatBlock
---@param row integer
function Page:colour(block, row)
  for _, mark in ipairs(block.marks) do
    local hidden = mark[4] == "Hidden"
    api.nvim_buf_set_extmark(self.buffer, namespace, row - 1 + mark[1], mark[2], {
      end_col = mark[3],
      hl_group = "LazyLlmChat" .. (hidden and "Dim" or mark[4]),
      conceal = hidden and "" or nil,
      priority = PRIORITY,
      strict = false,
    })
  end
  for at = 0, block.kind == "prompt" and #block.lines - 1 or -1 do
    local band = { line_hl_group = "LazyLlmChatPrompt" }
    api.nvim_buf_set_extmark(self.buffer, namespace, row - 1 + at, 0, band)
  end
end

---@param at integer
---@param block lazy_llm.ChatBlock
---@param row integer
---@param windows integer[]
function Page:insert(at, block, row, windows)
  local below = self.blocks[at]
  local folds_below = below and below.fold and windows or {}
  in_each(folds_below, function() -- or that fold would take the new lines in
    self:remember(below, row)
    vim.cmd(("silent! %dnormal! zd"):format(row))
  end)
  table.insert(self.blocks, at, block)
  api.nvim_buf_set_lines(self.buffer, row - 1, row - 1, true, block.lines)
  self:colour(block, row)
  in_each(block.fold and windows or {}, function()
    self:fold(block, row)
  end)
  in_each(folds_below, function()
    self:fold(below, row + #block.lines)
  end)
end

---@param change lazy_llm.ChatChange
---@param windows integer[]
---@return integer row
---@return integer removed lines
---@return integer added
function Page:change(change, windows)
  local row, block = self:row_of(change.at), change.block
  local old = change.removes and table.remove(self.blocks, change.at) or nil
  local removed, lines = old and #old.lines or 0, block and block.lines or {}
  if old then
    in_each(old.fold and windows or {}, function()
      self:remember(old, row)
    end)
    api.nvim_buf_clear_namespace(self.buffer, namespace, row - 1, row - 1 + removed)
    api.nvim_buf_set_lines(self.buffer, row - 1, row - 1 + removed, true, {}) -- and its fold
  end
  if block then
    self:insert(change.at, block, row, windows)
  end
  return row, removed, #lines
end

---@class lazy_llm.ChatView
---@field view vim.fn.winsaveview.ret
---@field follows boolean

---@param window integer
---@return lazy_llm.ChatView
function Page:view_of(window)
  local view = api.nvim_win_call(window, vim.fn.winsaveview)
  local selecting = window == api.nvim_get_current_win() and vim.fn.mode():find("[vV\22]")
  local first = self.blocks[1]
  if first and first.kind == "older" then -- what is loaded goes above what the user reads
    view.lnum, view.topline = math.max(2, view.lnum), math.max(2, view.topline)
  end
  local at_end = view.lnum >= api.nvim_buf_line_count(self.buffer)
  return { view = view, follows = at_end and not selecting }
end

---@param line integer
---@param row integer
---@param removed integer
---@param added integer
---@return integer
local function moved(line, row, removed, added)
  if line >= row + removed then
    return line + added - removed
  end
  return line < row and line or math.min(line, row + math.max(added - 1, 0))
end

---Show the end, with as much above it as fits.
local function follow()
  vim.fn.winrestview({ lnum = vim.fn.line("$"), col = 0, topline = 1, skipcol = 0 })
  vim.cmd("normal! zb")
  -- That may leave a long first line whole, which pushes the end out of sight.
  local info = vim.fn.getwininfo(api.nvim_get_current_win())[1]
  local needed = api.nvim_win_text_height(0, { start_row = info.topline - 1 }).all
  if needed > info.height then
    vim.fn.winrestview({ skipcol = (needed - info.height) * (info.width - info.textoff) })
  end
end

---@param changes lazy_llm.ChatChange[]
function Page:apply(changes)
  local windows = vim.fn.win_findbuf(self.buffer)
  local views = vim.tbl_map(function(window)
    return self:view_of(window)
  end, windows)
  vim.bo[self.buffer].modifiable = true
  for _, change in ipairs(changes) do
    local row, removed, added = self:change(change, windows)
    for _, one in ipairs(views) do
      one.view.lnum = moved(one.view.lnum, row, removed, added)
      one.view.topline = moved(one.view.topline, row, removed, added)
    end
  end
  vim.bo[self.buffer].modifiable = false
  for at, window in ipairs(windows) do
    api.nvim_win_call(window, views[at].follows and follow or function()
      vim.fn.winrestview(views[at].view)
    end)
  end
end

return Page
