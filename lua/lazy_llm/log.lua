---`:Llm log`: shows the file that Python writes. It needs no host, as that may be what has failed.
local api = vim.api
local notify = require("lazy_llm.notify")

local M = {}

---@return string
function M.path()
  return require("lazy_llm.storage").state_dir() .. "/log"
end

---@param path string
---@return integer buffer
local function buffer_of(path)
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    if vim.uv.fs_realpath(api.nvim_buf_get_name(buffer)) == vim.uv.fs_realpath(path) then
      return buffer
    end
  end
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buffer, path)
  vim.bo[buffer].bufhidden = "wipe"
  return buffer
end

---Read the current buffer's file afresh, and go to its end.
local function reread()
  local options = vim.bo
  -- "nowrite" keeps Neovim from asking about a file that grows.
  -- A logged screen may hold a modeline.
  options.buftype, options.modeline, options.swapfile = "nowrite", false, false
  vim.cmd("silent keepalt edit!")
  options.readonly, options.modifiable, options.buflisted = true, false, false
  vim.cmd("keepjumps normal! Gzb")
  vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = true, nowait = true, desc = "Close" })
end

function M.open()
  local path = M.path()
  local stat = vim.uv.fs_stat(path)
  if not stat or stat.size == 0 then
    notify.info("nothing has been logged yet; the log will be " .. path, "log.none")
    return
  elseif stat.type ~= "file" or not vim.uv.fs_access(path, "R") then
    notify.error(path .. " cannot be read", "log.unreadable")
    return
  elseif vim.fn.getcmdwintype() ~= "" then
    notify.error("the log cannot be shown from the command-line window", "cmdwin.log")
    return
  end
  local buffer = buffer_of(path)
  local window = vim.fn.bufwinid(buffer)
  if window == -1 then
    -- Not entered yet: split from a terminal, it would run `WinEnter term://* startinsert`.
    local opened, result = pcall(api.nvim_open_win, buffer, false, { split = "below", win = -1 })
    if not opened then
      notify.error("the log cannot be shown: " .. tostring(result), "log.unshown")
      return
    end
    window = result
    local options = vim.wo[window][0] -- it has inherited the code's
    options.diff, options.scrollbind, options.cursorbind = false, false, false
    options.foldenable, options.wrap = false, true
  end
  api.nvim_set_current_win(window)
  reread()
end

return M
