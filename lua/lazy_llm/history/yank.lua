---Yank these lines as `y` would, which honours 'clipboard'.
---@param text string
---@param register? string
return function(text, register)
  local lines = vim.split(text, "\n", { plain = true })
  local clipboard = vim.o.clipboard:find("unnamedplus") and "+"
    or vim.o.clipboard:find("unnamed") and "*"
    or nil
  if register and register ~= '"' and register ~= clipboard then
    vim.fn.setreg(register, text .. "\n", "V")
  else
    vim.fn.setreg('"', text .. "\n", "V")
    if clipboard then
      pcall(vim.fn.setreg, clipboard, text .. "\n", "V") -- there may be no provider
    end
  end
  require("lazy_llm.notify").info(
    ("%d line%s yanked"):format(#lines, #lines == 1 and "" or "s"),
    "history.yanked"
  )
end
