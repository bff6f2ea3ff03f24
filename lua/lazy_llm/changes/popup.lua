---A few rows in a float at the bottom of the editor. It blocks nothing, and there is one at most.
local api = vim.api
local listing = require("lazy_llm.changes.listing")

local M = {}

---@type integer?
local shown

function M.close()
  if shown then
    pcall(api.nvim_buf_delete, shown, { force = true }) -- the user may have closed it
  end
end

---@param rows lazy_llm.ListRow[]
---@param frame { title: string, footer: string }
---@param accept? fun() what `y` does
function M.open(rows, frame, accept)
  M.close()
  local buffer = api.nvim_create_buf(false, true)
  shown, vim.bo[buffer].bufhidden = buffer, "wipe"
  listing.draw(buffer, rows)
  local window = api.nvim_open_win(buffer, true, {
    relative = "editor",
    anchor = "SW",
    row = vim.o.lines - vim.o.cmdheight - 1,
    col = 0,
    width = math.max(1, vim.o.columns - 2),
    height = 1,
    style = "minimal",
    border = "rounded",
    title = " " .. frame.title .. " ",
    footer = " " .. frame.footer .. " ",
  })
  vim.cmd.stopinsert()
  local options = vim.wo[window][0] -- it has inherited the code's
  options.diff, options.scrollbind, options.cursorbind = false, false, false
  options.foldenable, options.wrap, options.linebreak = false, true, true
  local needed, room = api.nvim_win_text_height(window, {}).all, math.max(1, vim.o.lines - 6)
  api.nvim_win_set_height(window, math.min(needed, room))
  if needed > room then
    api.nvim_win_set_config(window, { footer = (" %s  j/k scroll for more "):format(frame.footer) })
  end
  for _, key in ipairs({ "n", "q", "<Esc>" }) do
    vim.keymap.set("n", key, M.close, { buffer = buffer, nowait = true, desc = "Close" })
  end
  if accept then
    vim.keymap.set("n", "y", function()
      M.close()
      accept()
    end, { buffer = buffer, nowait = true, desc = "Yes" })
  end
end

return M
