---Where the user types under "Other": a small float over the foot of the dialog.
local api = vim.api

local M = {}

local HEIGHT = 2

---@type integer?
local window

---@return boolean
function M.focused()
  return window == api.nvim_get_current_win()
end

function M.close()
  local closing = window
  if M.focused() and vim.fn.mode() == "i" then
    vim.cmd.stopinsert()
  end
  window = nil
  if closing and api.nvim_win_is_valid(closing) then
    api.nvim_win_close(closing, true)
  end
end

---@param parent integer
---@return vim.api.keyset.win_config
local function place(parent)
  local row, width = api.nvim_win_get_height(parent) - HEIGHT - 1, api.nvim_win_get_width(parent)
  local config = api.nvim_win_get_config(parent)
  return {
    relative = "editor",
    row = config.row + row + 1,
    col = config.col,
    width = width,
    height = HEIGHT,
  }
end

---@param parent integer
function M.follow(parent)
  if window and api.nvim_win_is_valid(window) then
    api.nvim_win_set_config(window, place(parent))
  end
end

---@param parent integer
---@param title string
---@param marks lazy_llm.Marks its text follows what is typed, so that leaving loses nothing
---@param done fun(accepted: boolean)
function M.open(parent, title, marks, done)
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  api.nvim_buf_set_lines(buffer, 0, -1, false, { marks.text })
  local look = { style = "minimal", border = "rounded", zindex = 51, title = " " .. title .. " " }
  look.footer = " Enter ok  Esc back "
  window = api.nvim_open_win(buffer, true, vim.tbl_extend("error", place(parent), look))
  vim.wo[window][0].wrap, vim.wo[window][0].winfixbuf = true, true
  vim.bo[buffer].filetype = "lazy_llm_answer"
  local opened = window

  local function keep()
    marks.text = vim.trim(
      (table.concat(api.nvim_buf_get_lines(buffer, 0, -1, false), " "):gsub("[%z\1-\31\127]", " "))
    )
  end
  api.nvim_create_autocmd("WinLeave", {
    buffer = buffer,
    callback = function()
      keep()
      vim.schedule(function()
        if window == opened then
          M.close()
        end
      end)
    end,
  })
  local keys = {}
  for key, accepted in pairs({ ["<CR>"] = true, ["<Esc>"] = false }) do
    local plug = ("<Plug>(lazy-llm-field-%s)"):format(accepted)
    vim.keymap.set("n", plug, function()
      api.nvim_set_current_win(parent)
      M.close()
      done(accepted)
    end, { buffer = buffer })
    -- Insert mode ends first, or its end would move the cursor of whichever window comes next.
    keys[key] = "<Esc>" .. plug
    vim.keymap.set("n", key, plug, { buffer = buffer, nowait = true })
  end
  require("lazy_llm.ui.plain").keep(keys)
  api.nvim_feedkeys("A", "ni", false)
end

return M
