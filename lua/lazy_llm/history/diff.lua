---Two responses side by side, in a tab page of their own.
local api = vim.api

local M = {}

---@param side { name: string, text: string }
---@return integer buffer
local function hold(side)
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buffer, ("lazy-llm://diff/%d/%s"):format(buffer, side.name))
  api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(side.text, "\n", { plain = true }))
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].modeline = false
  return buffer
end

---@param sides { name: string, text: string }[]
function M.open(sides)
  if vim.fn.getcmdwintype() ~= "" then
    require("lazy_llm.notify").error(
      "a diff cannot be shown from the command-line window",
      "cmdwin.diff"
    )
    return
  end
  local buffers = vim.tbl_map(hold, sides)
  vim.cmd.sbuffer({ buffers[1], mods = { tab = vim.fn.tabpagenr() } })
  vim.cmd.stopinsert() -- split from a terminal, it has run `WinEnter term://* startinsert`
  local windows =
    { api.nvim_get_current_win(), api.nvim_open_win(buffers[2], true, { split = "right" }) }
  for at, window in ipairs(windows) do
    api.nvim_win_call(window, function()
      vim.bo.filetype = "markdown"
      vim.cmd.diffthis()
    end)
    vim.wo[window][0].wrap = true -- prose has long lines
    vim.keymap.set("n", "q", function()
      for _, buffer in ipairs(buffers) do
        pcall(api.nvim_buf_delete, buffer, { force = true }) -- the user may have closed one
      end
    end, { buffer = buffers[at], nowait = true, desc = "Close" })
  end
end

return M
