-- The whole config for `make try`.
local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
vim.opt.runtimepath:prepend(root)
vim.cmd.helptags({ vim.fn.fnameescape(root .. "/doc"), magic = { file = true } })
vim.g.mapleader = " "
require("lazy_llm").setup({
  agent = vim.env.LAZY_LLM_TRY_AGENT,
  python = vim.env.LAZY_LLM_TRY_PYTHON,
})

vim.bo.buftype, vim.bo.filetype = "nofile", "markdown"
vim.api.nvim_buf_set_lines(0, 0, -1, false, {
  "# lazy-llm",
  "",
  "    :LlmSend hello    open the agent and send",
  "    :LlmPull          pull the newest response",
  "    :LlmSend ask      have the demo ask you",
  "    :LlmSend edit     have it write demo.txt",
  "    :Llm changes      review that; :Llm undo takes it back",
  "    :Llm history      browse the responses",
  "    :help lazy-llm    all the rest",
  "    :Llm close        end the agent",
  "    :qa!              leave",
  "",
  "The leader key is Space.",
  "",
})
vim.api.nvim_win_set_cursor(0, { vim.api.nvim_buf_line_count(0), 0 })
