---The side window that shows each finished response.
local api = vim.api

local M = {}

local WIDTH = 0.4

---@type integer?
local buffer

---@param response lazy_llm.Ended
function M.show(response)
  if not (buffer and api.nvim_buf_is_loaded(buffer)) then
    buffer = api.nvim_create_buf(false, true)
    -- A restored session may hold the name.
    pcall(api.nvim_buf_set_name, buffer, "lazy-llm://response")
    vim.bo[buffer].filetype, vim.bo[buffer].undolevels = "markdown", -1
    vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buffer, nowait = true, desc = "Close" })
  end
  if vim.fn.bufwinid(buffer) == -1 then
    -- None opens from the command-line window, or without room.
    require("lazy_llm.ui.quietly").try(function()
      require("lazy_llm.ui.side").open(buffer, { side = "right", size = WIDTH })
    end)
  end
  local cut = (response.outcome or "done") ~= "done" and " (" .. response.outcome .. ")" or ""
  local title = (response.agent .. cut):gsub("%%", "%%%%")
  local shown = buffer
  require("lazy_llm.ui.fill")(shown, response.text, function()
    for _, window in ipairs(vim.fn.win_findbuf(shown)) do
      local options = vim.wo[window][0]
      options.winbar, options.wrap, options.linebreak = title, true, true
      api.nvim_win_set_cursor(window, { 1, 0 })
    end
  end)
end

return M
