---The review's tab page: the list of files, above one file's two sides in diff mode.
local api = vim.api
local chats = require("lazy_llm.changes.chat")
local listing = require("lazy_llm.changes.listing")

local namespace = api.nvim_create_namespace("lazy_llm.changes.tab")

---@class lazy_llm.Tab
---@field page integer
---@field windows { list: integer, before: integer, now: integer }
---@field list integer the list's buffer
---@field shown? { path: string, before: integer, now: integer, winbar: string } the sides' buffers
---@field private origin integer the window that the user came from
---@field private scrollopt string which diff mode changes
local Tab = {}
Tab.__index = Tab

---@param name string
---@return integer buffer
local function scratch(name)
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden, vim.bo[buffer].undolevels = "wipe", -1
  api.nvim_buf_set_name(buffer, ("lazy-llm://%d/%s"):format(buffer, listing.printable(name)))
  vim.b[buffer].lazy_llm_review = true
  return buffer
end

---@param window integer
---@param buffer integer
local function put(window, buffer)
  api.nvim_win_call(window, function()
    vim.cmd.buffer({ buffer, mods = { hide = true, keepalt = true, silent = true } })
  end)
end

---@param hint string
---@return lazy_llm.Tab
function Tab.open(hint)
  local self = { origin = api.nvim_get_current_win(), scrollopt = vim.o.scrollopt }
  local chat = chats.in_sight()
  self.list = scratch("changes")
  require("lazy_llm.ui.tab").open(self.list)
  vim.cmd.diffoff() -- or it may have been split from a diff
  local list = api.nvim_get_current_win()
  if chat then
    chats.bring(chat)
  end
  local before = api.nvim_open_win(scratch("before"), false, { split = "below", win = list })
  local now = api.nvim_open_win(scratch("now"), true, { split = "right", win = before })
  self.page, self.windows =
    api.nvim_get_current_tabpage(), { list = list, before = before, now = now }
  local options = vim.wo[list][0]
  options.winbar, options.winfixheight, options.winfixbuf = hint .. "%<", true, true
  options.number, options.relativenumber, options.signcolumn = false, false, "no"
  options.wrap, options.linebreak, options.list, options.spell = true, true, false, false
  options.foldenable, options.foldcolumn, options.colorcolumn = false, "0", ""
  options.scrolloff = 0
  return setmetatable(self, Tab)
end

---@return boolean
function Tab:is_current()
  return api.nvim_get_current_tabpage() == self.page
end

---@return table<string, integer|false> buffers what each window has now
function Tab:buffers()
  return vim.tbl_map(function(window)
    return api.nvim_win_is_valid(window) and api.nvim_win_get_buf(window)
  end, self.windows)
end

---@param rows lazy_llm.ListRow[]
function Tab:fill(rows)
  local window = self.windows.list
  listing.draw(self.list, rows)
  local needed = api.nvim_win_text_height(window, {}).all + 1 -- and the hint
  api.nvim_win_set_height(window, math.min(needed, math.max(2, math.floor(vim.o.lines / 3))))
end

---A window that opens beside the review, such as the chat, takes its room from one side only.
function Tab:balance()
  local windows, width = self.windows, api.nvim_win_get_width
  if vim.iter(vim.tbl_values(windows)):all(api.nvim_win_is_valid) then
    api.nvim_win_set_width(
      windows.before,
      math.floor((width(windows.before) + width(windows.now)) / 2)
    )
  end
end

---@param row integer of the list
function Tab:mark(row)
  local mark = { id = 1, line_hl_group = "LazyLlmChangesCurrent" }
  api.nvim_buf_set_extmark(self.list, namespace, row - 1, 0, mark)
  api.nvim_win_set_cursor(self.windows.list, { row, 0 })
end

---A buffer remembers the options of its last window, so they go before it leaves this one.
function Tab:release()
  local shown, window = self.shown, self.windows.now
  self.shown = nil
  if not (shown and api.nvim_win_is_valid(window) and api.nvim_buf_is_loaded(shown.now)) then
    return
  end
  api.nvim_win_call(window, function()
    local buffer, view = api.nvim_get_current_buf(), vim.fn.winsaveview()
    -- If the user has gone to another buffer, ours comes back for a moment.
    local away = buffer ~= shown.now and vim.bo.bufhidden ~= "wipe"
    local quietly = { noautocmd = true, keepalt = true, keepjumps = true, hide = true }
    if away then
      vim.cmd.buffer({ shown.now, mods = quietly })
    end
    vim.cmd.diffoff()
    vim.wo[window][0].winbar = shown.winbar
    if away then
      vim.cmd.buffer({ buffer, mods = quietly })
      vim.fn.winrestview(view)
    end
  end)
end

---The user may go to another buffer on either side, as with `:cnext` or a picker.
---It is then shown on the right, beside nothing.
---@return integer? buffer if they have
function Tab:wandered()
  local windows, shown = self.windows, self.shown
  local left, right = api.nvim_win_get_buf(windows.before), api.nvim_win_get_buf(windows.now)
  local stray = not vim.b[left].lazy_llm_review
  if shown and not stray and right == shown.now then
    return nil
  end
  self:release()
  if stray then
    local cursor = api.nvim_win_get_cursor(windows.before)
    put(windows.now, left)
    api.nvim_win_set_cursor(windows.now, cursor)
    if api.nvim_get_current_win() == windows.before then
      api.nvim_set_current_win(windows.now)
    end
  end
  if shown or stray then
    put(windows.before, scratch("before"))
  end
  return stray and left or right
end

---@param pair lazy_llm.Pair
---@param name string
function Tab:place(pair, name)
  self:release()
  local real = pair.now.buffer
  local shown = { path = pair.path, before = scratch(name), now = real or scratch(name) }
  local filetype = real and vim.bo[real].filetype or vim.filetype.match({ filename = name }) or ""
  for side, buffer in pairs({ before = shown.before, now = shown.now }) do
    put(self.windows[side], buffer)
    if buffer ~= real then
      vim.bo[buffer].filetype = filetype
    end
  end
  shown.winbar = api.nvim_get_option_value("winbar", { win = self.windows.now, scope = "local" })
  self.shown = shown
end

---@param pair lazy_llm.Pair
---@param name string its path from the root
function Tab:show(pair, name)
  local old = self.shown
  local own = old and api.nvim_buf_is_valid(old.now) and not vim.b[old.now].lazy_llm_review
  if not (old and old.path == pair.path and pair.now.buffer == (own and old.now or nil)) then
    self:place(pair, name)
  end
  for _, side in ipairs({ "before", "now" }) do
    local buffer, window, label = self.shown[side], self.windows[side], pair[side].label
    if pair[side].buffer then
      label = label .. "%{&modified ? ': unsaved edits show as hunks too' : ''}"
    else
      vim.bo[buffer].modifiable = true
      api.nvim_buf_set_lines(buffer, 0, -1, false, pair[side].lines)
      vim.bo[buffer].modifiable = false
    end
    vim.wo[window][0].winbar = label:find(":") and "%#LazyLlmChangesNote#" .. label or label
    vim.fn.win_execute(window, "diffthis")
  end
  vim.fn.win_execute(self.windows.now, "diffupdate")
end

function Tab:close()
  self:release()
  local current = self:is_current()
  if api.nvim_tabpage_is_valid(self.page) then
    if #api.nvim_list_tabpages() == 1 then
      vim.cmd.tabnew()
    end
    for _, window in ipairs(api.nvim_tabpage_list_wins(self.page)) do
      pcall(api.nvim_win_close, window, true) -- with force, unsaved changes stay in a hidden buffer
    end
  end
  vim.o.scrollopt = self.scrollopt
  if current then
    pcall(api.nvim_set_current_win, self.origin)
  end
end

return Tab
