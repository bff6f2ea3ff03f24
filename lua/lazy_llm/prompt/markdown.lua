---Gives a buffer the filetype `markdown` without a stall.
local slices = require("lazy_llm.slices")

local compiled = false

---Neovim would do this in one step of 20 ms, at its first Markdown buffer.
local function compile_queries()
  for _, language in ipairs({ "markdown", "markdown_inline" }) do
    slices.rest()
    pcall(vim.treesitter.language.add, language)
    for _, name in ipairs({ "highlights", "injections" }) do
      slices.rest()
      pcall(vim.treesitter.query.get, language, name)
    end
  end
  slices.rest()
end

---The first time, its filetype plugins come a moment later.
---@param buffer integer
---@param overrule fun() sets what those may undo; it is called at once, and again after them
return function(buffer, overrule)
  if compiled then
    vim.bo[buffer].filetype = "markdown"
    overrule()
    return
  end
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("noautocmd setlocal filetype=markdown")
  end)
  overrule()
  slices.run(compile_queries, function()
    compiled = true
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "markdown" then
      vim.bo[buffer].filetype = "markdown"
      overrule()
    end
  end)
end
