---The prompts and responses that quickfix entries point at, as read-only buffers.
local api = vim.api

local M = {}

local SCHEME = "lazy-llm://search/"

---@type table<integer, string[]> by quickfix list, the texts in the order found
local texts = {}

---Fill the current buffer, by its name.
function M.fill()
  local list, index = api.nvim_buf_get_name(0):sub(#SCHEME + 1):match("^(%d+)/(%d+)/")
  local text = (texts[tonumber(list) or 0] or {})[tonumber(index) or 0]
    or "This search's matches are no longer kept."
  local options = vim.bo
  -- 'buftype' stays empty:
  -- quickfix would split a new window for each match rather than reuse a special one.
  options.swapfile = false
  options.modeline = false
  options.modifiable = true
  options.readonly = false
  api.nvim_buf_set_lines(0, 0, -1, false, vim.split(text, "\n", { plain = true }))
  options.modified = false
  options.modifiable = false
  options.readonly = true
  options.buflisted = false
  options.filetype = "markdown"
end

api.nvim_create_autocmd("BufReadCmd", {
  group = api.nvim_create_augroup("lazy_llm.matches", {}),
  pattern = SCHEME .. "*",
  -- Without :lockmarks, the new lines would shift the quickfix entries.
  command = "lockmarks lua require('lazy_llm.history.matches').fill()",
  nested = true,
})

---A new quickfix list. Texts are let go once Neovim has dropped their list.
---@param title string
---@return integer id
function M.list(title)
  vim.fn.setqflist({}, " ", { title = title, nr = "$" })
  for id in pairs(texts) do
    texts[id] = vim.fn.getqflist({ id = id }).id == id and texts[id] or nil
  end
  local id = vim.fn.getqflist({ id = 0 }).id
  texts[id] = {}
  return id
end

---@class lazy_llm.Passage
---@field label string
---@field text string
---@field hits { lnum: integer, col: integer, text: string }[]

---@param list integer
---@param passages lazy_llm.Passage[]
---@return integer count
function M.add(list, passages)
  local items = {}
  for _, passage in ipairs(passages) do
    table.insert(texts[list], passage.text)
    local name = ("%s%d/%d/%s"):format(
      SCHEME,
      list,
      #texts[list],
      (passage.label:gsub("[^%w]+", "-"))
    )
    for _, hit in ipairs(passage.hits) do
      items[#items + 1] =
        { filename = name, module = passage.label, lnum = hit.lnum, col = hit.col, text = hit.text }
    end
  end
  vim.fn.setqflist({}, "a", { id = list, items = items })
  return #items
end

return M
