---A chat that is in sight when a review opens stays in sight, in the review's tab page.
local api = vim.api

local M = {}

local LEAST_COLUMNS, LEAST_LINES = 80, 20 -- that the review keeps for itself

---@return lazy_llm.Chat?
function M.in_sight()
  local buffers = package.loaded["lazy_llm.chat.buffers"] -- if not, there has been no chat
  return buffers and vim.iter(api.nvim_tabpage_list_wins(0)):map(buffers.in_window):next()
end

---Only where the two sides of the diff stay readable. `:Llm chat` shows it regardless.
---@param chat lazy_llm.Chat
function M.bring(chat)
  local split = require("lazy_llm.config").options.split --[[@as lazy_llm.Split]]
  local beside = split.side == "left" or split.side == "right"
  local whole = beside and vim.o.columns or vim.o.lines
  local spare = whole - (beside and LEAST_COLUMNS or LEAST_LINES) - 1
  local usual = math.floor(split.size < 1 and split.size * whole or split.size)
  if spare >= usual * 0.75 then
    local place = { side = split.side, size = math.min(usual, spare) }
    local window = require("lazy_llm.ui.side").open(chat.page.buffer, place)
    require("lazy_llm.chat.window").dress(window, chat.page)
  end
end

return M
