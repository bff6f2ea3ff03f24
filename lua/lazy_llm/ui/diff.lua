---The diff of two texts. Neovim 0.12 has renamed it.
---@diagnostic disable-next-line: deprecated
return vim.text and vim.text.diff or vim.diff
