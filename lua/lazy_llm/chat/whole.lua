---All of an output or a diff, in a split under the code.
local api = vim.api

local M = {}

---@param chat lazy_llm.Chat
---@param block lazy_llm.ChatBlock
function M.open(chat, block)
  local buffer = api.nvim_create_buf(false, true)
  local options = vim.bo[buffer]
  options.bufhidden, options.undolevels, options.modeline = "wipe", -1, false
  options.modifiable = false
  api.nvim_buf_set_name(buffer, "lazy-llm://step/" .. buffer)
  local from = api.nvim_get_current_win()
  local code = require("lazy_llm.context.origin").here().window
  local ok, window = pcall(api.nvim_open_win, buffer, true, { split = "below", win = code })
  if not ok then
    api.nvim_buf_delete(buffer, { force = true })
    require("lazy_llm.notify").error("it cannot be shown: " .. window, "chat.unshown")
    return
  end
  vim.wo[window][0].diff, vim.wo[window][0].foldenable = false, false
  vim.wo[window][0].winbar = " q close  gf open a file"
  local folder = (require("lazy_llm.state").get(chat.agent) or {}).cwd
  vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buffer, nowait = true, desc = "Close" })
  -- Neovim would go to the code, where the chat's next key would be an edit.
  api.nvim_create_autocmd("WinClosed", {
    buffer = buffer,
    callback = function(event)
      if tonumber(event.match) == api.nvim_get_current_win() then
        pcall(api.nvim_set_current_win, from)
      end
    end,
  })
  require("lazy_llm.ui.files").bind(buffer, folder)
  local params = { id = chat.id, turn = block.turn, step = block.step, buffer = buffer }
  require("lazy_llm.host").request("chat.whole", params)
end

---@param buffer integer
---@param lines string[]
---@param filetype? string comes with the first lines
---@return boolean wanted
function M.extend(buffer, lines, filetype)
  if not api.nvim_buf_is_loaded(buffer) then
    return false
  end
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, filetype and 0 or -1, -1, true, lines)
  vim.bo[buffer].modifiable = false
  if filetype then
    vim.bo[buffer].syntax = filetype -- no parser or server is to read megabytes
  end
  return true
end

return M
