---How a window shows a chat.
local api = vim.api

local M = {}

local OPTIONS = {
  number = false,
  relativenumber = false,
  signcolumn = "no",
  statuscolumn = "",
  colorcolumn = "",
  list = false,
  spell = false,
  wrap = true,
  linebreak = true,
  breakindent = true,
  smoothscroll = true,
  scrolloff = 0,
  conceallevel = 2,
  concealcursor = "nc",
  foldmethod = "manual",
  foldenable = true,
  foldlevel = 0,
  foldminlines = 0,
  foldcolumn = "0",
  foldtext = "v:lua.require'lazy_llm.chat.buffers'.fold_text()",
  winhighlight = "Folded:LazyLlmChatFold",
  winbar = " %{b:lazy_llm_title}%="
    .. "%{winwidth(0) > strwidth(b:lazy_llm_title) + 10 ? 'g? keys ' : ''}%<",
}

---@param window integer
---@param page lazy_llm.Page
function M.dress(window, page)
  for option, value in pairs(OPTIONS) do
    vim.wo[window][0][option] = value
  end
  api.nvim_win_call(window, function()
    vim.opt_local.fillchars:append({ fold = " ", eob = " " })
    vim.cmd("normal! zE")
    page:each_fold(function(block, row)
      page:fold(block, row)
    end)
  end)
  api.nvim_win_set_cursor(window, { api.nvim_buf_line_count(page.buffer), 0 })
end

---In the current window, whose options the filetype's plugins set. The host sends the colours: a
---highlighter would parse the whole buffer again at each step.
function M.set_filetype()
  pcall(api.nvim_set_option_value, "filetype", "markdown", { buf = 0 }) -- a plugin may fail
  if vim.b.ts_highlight then
    vim.treesitter.stop()
  end
  vim.bo.syntax = "OFF"
end

---@param agent lazy_llm.AgentState
---@return string
function M.title(agent)
  local status = vim.deepcopy(agent)
  status.activity = nil -- the chat itself shows that
  local details = require("lazy_llm.state").details(status)
  return table.concat({ agent.agent .. " " .. agent.state, unpack(details) }, " · ")
end

---@param text string
---@return string
function M.fitted(text)
  local room = api.nvim_win_get_width(0) - vim.fn.getwininfo(api.nvim_get_current_win())[1].textoff
  -- Not by screen columns, in which 'linebreak' would count a long word as on the next row.
  if api.nvim_strwidth(text) <= room then
    return text
  end
  return vim.fn.printf("%." .. math.max(0, room - 1) .. "S", text) .. "…"
end

return M
