---The window in which a prompt from the queue is edited.
local api = vim.api
local host = require("lazy_llm.host")

local M = {}

---`:w` puts a waiting prompt back in its place; an unsent one stays unsent.
---@param id string
---@param taken { text: string, place?: integer }
---@param saved fun()
function M.open(id, taken, saved)
  local editor = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(editor, ("lazy-llm://queue/%s/%d"):format(id, editor))
  api.nvim_buf_set_lines(editor, 0, -1, false, vim.split(taken.text, "\n", { plain = true }))
  vim.bo[editor].buftype = "acwrite"
  vim.bo[editor].bufhidden = "wipe"
  vim.bo[editor].modified = false
  api.nvim_open_win(editor, true, { split = "above" })
  vim.bo[editor].filetype = "markdown"
  api.nvim_create_autocmd("BufWriteCmd", {
    buffer = editor,
    callback = function()
      local words = table.concat(api.nvim_buf_get_lines(editor, 0, -1, false), "\n")
      vim.bo[editor].modified = false
      local params = { id = id, words = words, place = taken.place }
      host.request("queue.save", params, saved, function(message, kind)
        vim.fn.setreg('"', words)
        require("lazy_llm.notify").error(message .. ". Your edit is in the unnamed register", kind)
      end)
    end,
  })
end

return M
