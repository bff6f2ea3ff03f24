---A tab page of ours.
local api = vim.api

local M = {}

---No tab line appears for it: that would resize an agent's terminal, and some redraw badly.
---@param buffer integer
function M.open(buffer)
  if vim.o.showtabline == 1 and #api.nvim_list_tabpages() == 1 then
    vim.o.showtabline = 0
    api.nvim_create_autocmd({ "TabClosed", "TabNew" }, {
      callback = function()
        if #api.nvim_list_tabpages() ~= 2 then
          vim.o.showtabline = vim.o.showtabline == 0 and 1 or vim.o.showtabline
          return true
        end
      end,
    })
  end
  vim.cmd.sbuffer({ buffer, mods = { tab = vim.fn.tabpagenr() } })
  vim.cmd.stopinsert() -- split from a terminal, it has run `WinEnter term://* startinsert`
end

return M
