-- The whole config for `make try`.
local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local agent = vim.env.LAZY_LLM_TRY_AGENT
vim.opt.runtimepath:prepend(root)
vim.g.mapleader = " "
vim.o.number, vim.o.laststatus = true, 3
require("lazy_llm").setup({
  agent = agent,
  python = vim.env.LAZY_LLM_TRY_PYTHON,
  backend = "terminal", -- so that it ends with Neovim, before its folder goes
  view = agent == "demo" and "chat" or "pane", -- a real one first asks to trust the folder
})

local FIRST = agent == "demo" and { ":LlmSend fix", "ask the demo (no model)" }
  or { ":LlmSend fix it", "ask " .. agent }
local STEPS = {
  FIRST,
  { "Space llmy", "allow it; llmn denies" },
  { "Space llma", "go into the dialog" },
  { ":Llm changes", "review the edit; q closes" },
  { ":Llm undo", "take it back; :Llm redo" },
  { ":Llm chat", "show or hide the chat" },
  { ":LlmPull", "paste the newest response" },
  { ":help lazy-llm", "all the rest" },
  { ":qa!", "leave; this project goes" },
}

local function show_guide()
  local buffer, lines = vim.api.nvim_create_buf(false, true), {}
  for at, step in ipairs(STEPS) do
    lines[at] = (" %-15s %s"):format(unpack(step))
  end
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  local namespace = vim.api.nvim_create_namespace("lazy_llm.try")
  for at, step in ipairs(STEPS) do
    local mark = { end_col = 1 + #step[1], hl_group = "Function" }
    vim.api.nvim_buf_set_extmark(buffer, namespace, at - 1, 1, mark)
  end
  local window = vim.api.nvim_open_win(buffer, false, { split = "above", height = #lines + 1 })
  local options = vim.wo[window][0]
  options.winbar = " lazy-llm, in a scratch project. Type:"
  options.number, options.wrap, options.winfixheight = false, false, true
end

vim.api.nvim_create_autocmd("VimEnter", { once = true, callback = show_guide })
