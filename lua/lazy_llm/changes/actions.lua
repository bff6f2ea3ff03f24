---What the review's keys do.
local api = vim.api
local Pair = require("lazy_llm.changes.pair")
local hunks = require("lazy_llm.changes.hunks")
local notify = require("lazy_llm.notify")

local M = {}

---@param review lazy_llm.Review
---@return "list"|"before"|"now" side where the cursor is
---@return integer row
local function cursor(review)
  local windows, window = review.tab.windows, api.nvim_get_current_win()
  local side = window == windows.list and "list" or window == windows.before and "before" or "now"
  return side, api.nvim_win_get_cursor(windows[side])[1]
end

---@param review lazy_llm.Review
---@return integer? at the file under the cursor in the list, or else the one on show
local function chosen(review)
  local side, row = cursor(review)
  local at = side == "list" and row - 1 - #review.changes.notes or review.tab.shown and review.at
  if at and at > 0 then
    return at
  end
  notify.info("the cursor is not on a changed file", "changes.no_file")
end

---@param review lazy_llm.Review
---@param side "before"|"now"
---@param hunk lazy_llm.Hunk
---@return integer
local function row_of(review, side, hunk)
  return math.min(hunk[side].first, api.nvim_buf_line_count(review.tab.shown[side]))
end

---@param review lazy_llm.Review
---@param hunk? lazy_llm.Hunk
local function jump(review, hunk)
  local windows = review.tab.windows
  if api.nvim_get_current_win() == windows.list then
    api.nvim_set_current_win(windows.now)
  end
  for _, side in ipairs({ "before", "now" }) do
    api.nvim_win_set_cursor(windows[side], { hunk and row_of(review, side, hunk) or 1, 0 })
  end
  vim.fn.win_execute(windows[(cursor(review))], "normal! zvzz")
end

---Show a file, at its first hunk or its last.
---@param review lazy_llm.Review
---@param at integer
---@param last? boolean
function M.go(review, at, last)
  if not review.changes.files[at] then
    notify.info(at < 1 and "this is the first change" or "this is the last change", "changes.end")
    return
  end
  review:show(at, function()
    local all = review.pair:hunks()
    jump(review, all[last and #all or 1])
  end)
end

---@param review lazy_llm.Review
---@param by 1|-1
local function step(review, by)
  if not review.tab.shown then
    M.go(review, review.at)
    return
  end
  local side = cursor(review) == "before" and "before" or "now"
  local row, all = api.nvim_win_get_cursor(review.tab.windows[side])[1], review.pair:hunks()
  for at = by > 0 and 1 or #all, by > 0 and #all or 1, by do
    if (row_of(review, side, all[at]) - row) * by > 0 then
      jump(review, all[at])
      return
    end
  end
  M.go(review, review.at + by, by < 0)
end

---@param review lazy_llm.Review
function M.next_hunk(review)
  step(review, 1)
end

---@param review lazy_llm.Review
function M.previous_hunk(review)
  step(review, -1)
end

---@param review lazy_llm.Review
function M.next_file(review)
  M.go(review, review.at + 1)
end

---@param review lazy_llm.Review
function M.previous_file(review)
  M.go(review, review.at - 1)
end

---@param review lazy_llm.Review
function M.choose(review)
  local at = chosen(review)
  if at then
    M.go(review, at)
  end
end

---@param review lazy_llm.Review
function M.revert_file(review)
  local changes, at = review.changes, chosen(review)
  if at then
    require("lazy_llm.changes.undo").revert(changes, { changes.files[at] }, review.folder)
  end
end

---@param review lazy_llm.Review
function M.revert_hunk(review)
  local side, row = cursor(review)
  local pair = side ~= "list" and review.tab.shown and review.pair
  local hunk = pair and hunks.at(pair:hunks(), side --[[@as "before"|"now"]], row)
  if pair and pair:stale() then
    review:show(review.at)
    notify.warn("the file has changed on disk, so look again first", "changes.stale")
  elseif pair and pair.whole then
    M.revert_file(review)
  elseif not (pair and hunk) then
    notify.info("the cursor is not on a hunk; dO reverts a file", "changes.no_hunk")
  elseif pair:revert(hunk) then
    review:show(review.at)
  else
    notify.info("reverted but not saved, as the buffer has other changes", "changes.unsaved")
  end
end

---@param review lazy_llm.Review
function M.comment(review)
  local pair, at, side, row = review.pair, chosen(review), cursor(review)
  if not (at and pair) then
    return
  end
  local buffer = api.nvim_win_get_buf(review.tab.windows[side])
  local old = side == "before" and pair.before.lines[row]
  local count = side == "list" and 0 or #pair:lines()
  local line = math.min(old and hunks.follow(pair:hunks(), row) or row, count)
  local now, source = pair.now.buffer, require("lazy_llm.source")
  local unsaved = line > 0 and now and source.unsaved(now) and now or nil
  local lines = line > 0 and { line, line } or nil
  local parts =
    vim.list_slice(require("lazy_llm.context.reference").to(review:path(at), lines, unsaved))
  vim.ui.input({ prompt = "Comment: " }, function(text)
    if not (text and text:find("%S")) then
      return
    end
    local mark = { virt_text = { { "● " .. text, "LazyLlmChangesComment" } } }
    pcall(api.nvim_buf_set_extmark, buffer, review.namespace, row - 1, 0, mark) -- it may have gone
    local quote = old and "\nThat is about the old line:\n" .. source.fence(old, "")
    ---@param reference string
    local function add(reference)
      local comment = unsaved and text .. "\nThat is about " .. reference
        or reference .. " " .. text
      review:gather("- " .. comment .. (quote or ""))
    end
    require("lazy_llm.host").request("reference", { parts = parts }, add, function()
      add(table.concat(vim.tbl_map(source.plain, parts)))
    end, review.folder)
  end)
end

---@param file lazy_llm.File
---@param pair lazy_llm.Pair
---@return table[] items for the quickfix list
local function places(file, pair)
  local lines = pair:lines()
  if #lines == 0 or vim.uv.fs_readlink(pair.path) then
    return { { filename = pair.path, text = file.status } }
  end
  return vim.tbl_map(function(hunk)
    local before, now = hunk.before, hunk.now
    local line = now.count > 0 and lines[now.first] or pair.before.lines[before.first]
    local start = vim.trim(line:sub(1, 200):gsub("%c", " "))
    local text = ("+%d -%d %s"):format(now.count, before.count, start)
    return { filename = pair.path, lnum = math.min(now.first, #lines), text = text }
  end, pair:hunks())
end

---@param review lazy_llm.Review
function M.quickfix(review)
  local changes, items = review.changes, {}
  ---@param at integer
  local function collect(at)
    if not changes.files[at] then
      vim.fn.setqflist({}, " ", { title = "lazy-llm: " .. changes.title, items = items })
      local count = #items == 1 and "1 place" or #items .. " places"
      notify.info("the quickfix list has " .. count, "changes.quickfix")
      return
    end
    review:base(at, function(base)
      vim.list_extend(
        items,
        places(changes.files[at], Pair.new(review:path(at), base, false, true))
      )
      collect(at + 1)
    end)
  end
  collect(1)
end

---@param review lazy_llm.Review
function M.close(review)
  review:close()
end

M.help = require("lazy_llm.changes.keys").help

return M
