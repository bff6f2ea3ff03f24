---What the keys of the chat do, with the cursor in it.
local api = vim.api
local files = require("lazy_llm.ui.files")
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")

local M = {}

---@param chat lazy_llm.Chat
---@return string? folder where the agent works
local function folder_of(chat)
  return (require("lazy_llm.state").get(chat.agent) or {}).cwd
end

---Below the last turn, the cursor counts as in it.
---@param chat lazy_llm.Chat
---@return string?
local function turn_here(chat)
  local _, at = chat.page:block_at(vim.fn.line("."))
  for index = math.min(at, #chat.page.blocks), 1, -1 do
    if (chat.page.blocks[index].turn or "") ~= "" then
      return chat.page.blocks[index].turn
    end
  end
  notify.error("there is no turn here", "chat.no_turn")
end

---The block under the cursor, or on a tool call's line the first that is folded beneath it.
---@param chat lazy_llm.Chat
---@param kind? string
---@return lazy_llm.ChatBlock?
---@return integer row
local function folded_here(chat, kind)
  local block, at, row = chat.page:block_at(vim.fn.line("."))
  local beneath = block and block.kind == "call"
  while beneath and block do
    row, at = row + #block.lines, at + 1
    block = chat.page.blocks[at]
    block = block and block.fold and block or nil
    beneath = kind and block and block.kind ~= kind
  end
  return block, row
end

---@param chat lazy_llm.Chat
---@param by 1|-1
function M.jump(chat, by)
  local blocks, here, rows, row = chat.page.blocks, vim.fn.line("."), {}, 1
  for _, block in ipairs(blocks) do
    if block.kind == "prompt" and (row - here) * by > 0 then
      table.insert(rows, by > 0 and #rows + 1 or 1, row)
    end
    row = row + #block.lines
  end
  local to = rows[vim.v.count1]
  vim.cmd("normal! m'")
  api.nvim_win_set_cursor(0, { to or (by > 0 and row or 1), 0 })
  vim.cmd(to and "normal! zt" or "")
end

---@param chat lazy_llm.Chat
function M.toggle_fold(chat)
  local block, row = folded_here(chat)
  row = block and block.fold and row or vim.fn.line(".")
  if vim.fn.foldlevel(row) > 0 then
    vim.cmd[vim.fn.foldclosed(row) == -1 and "foldclose" or "foldopen"]({ range = { row } })
  end
end

---@param chat lazy_llm.Chat
function M.open_file(chat)
  local block = chat.page:block_at(vim.fn.line(".")) or {}
  local path = block.path and files.existing(block.path, folder_of(chat))
  local place = path and { path = path, line = block.line } or files.at_cursor(folder_of(chat))
  if place then
    files.open(place)
  else
    files.none()
  end
end

---@param chat lazy_llm.Chat
function M.open_whole(chat)
  local block = folded_here(chat) or chat.page:block_at(vim.fn.line("."))
  if block and block.step and block.turn ~= "" then
    require("lazy_llm.chat.whole").open(chat, block)
  else
    notify.error("there is no output under the cursor", "chat.no_output")
  end
end

---@param chat lazy_llm.Chat
---@param done fun(number: integer, root: string)
---@param failed? lazy_llm.Failed
local function with_number(chat, done, failed)
  local turn = turn_here(chat)
  if turn then
    host.request("chat.number", { id = chat.id, turn = turn }, function(found)
      done(found.number, found.root)
    end, failed)
  end
end

---@param chat lazy_llm.Chat
function M.review(chat)
  with_number(chat, function(number, root)
    require("lazy_llm.changes.review").open(number, root)
  end)
end

---@param chat lazy_llm.Chat
function M.undo(chat)
  with_number(chat, function(number, root)
    require("lazy_llm.changes.undo").undo(number, nil, root)
  end)
end

---A changed file opens in the review. An edit is shown as the agent made it.
---@param chat lazy_llm.Chat
function M.open_diff(chat)
  local block = folded_here(chat, "diff")
  if block and block.kind == "diff" then
    require("lazy_llm.chat.whole").open(chat, block)
  elseif block and block.kind == "file" then
    with_number(chat, function(number, root)
      require("lazy_llm.changes.review").open(number, root, block.path:sub(#root + 2))
    end)
  else
    notify.error("there is no edit or changed file under the cursor", "chat.no_diff")
  end
end

---@param chat lazy_llm.Chat
function M.enter(chat)
  local block = chat.page:block_at(vim.fn.line("."))
  if block and block.kind == "file" then
    M.open_diff(chat)
  elseif (folded_here(chat) or {}).fold then
    M.toggle_fold(chat)
  elseif block and (block.path or files.at_cursor(folder_of(chat))) then
    M.open_file(chat)
  end
end

---The code block under the cursor, or else the turn's response.
---@param chat lazy_llm.Chat
---@param done fun(text: string)
---@param failed? lazy_llm.Failed
---@return boolean asked
local function with_text(chat, done, failed)
  local block, _, first = chat.page:block_at(vim.fn.line("."))
  local params = { id = chat.id, turn = turn_here(chat) }
  if block and block.kind == "text" then
    params.step, params.row = block.step, block.offset + vim.fn.line(".") - first
  end
  if params.turn then
    host.request("chat.text", params, done, failed)
  end
  return params.turn ~= nil
end

---@param chat lazy_llm.Chat
function M.yank(chat)
  local register = vim.v.register
  with_text(chat, function(text)
    require("lazy_llm.history.yank")(text, register)
  end)
end

---@param chat lazy_llm.Chat
function M.pull(chat)
  local pull = require("lazy_llm.pull")
  local spot = api.nvim_win_call(require("lazy_llm.context.origin").here().window, pull.spot)
  local asked = with_text(chat, function(text)
    pull.put(spot, text)
  end, function(message, kind)
    pull.release(spot)
    notify.error(message, kind)
  end)
  if not asked then
    pull.release(spot)
  end
end

---@param chat lazy_llm.Chat
function M.prompt(chat)
  if chat.agent ~= require("lazy_llm.state").status().agent then
    require("lazy_llm.agents").use(chat.agent) -- or the prompt would go to another
  end
  local before = api.nvim_tabpage_list_wins(0)
  api.nvim_win_set_cursor(0, { vim.fn.line("$"), 0 })
  require("lazy_llm.prompt").open(nil, api.nvim_get_current_win())
  if vim.b.lazy_llm_project then
    local window = api.nvim_get_current_win()
    chat.prompt = vim.list_contains(before, window) and chat.prompt or window
    vim.cmd.startinsert({ bang = true })
  end
end

return M
