local slices = require("lazy_llm.slices")

---@type lazy_llm.Job?
local job

---@param register string
---@param text string
---@return integer lines
local function store(register, text)
  local count, flags = 0, "V"
  local whole = register:find("[+*]") -- each write would run the clipboard's program
  for lines in slices.pages(text) do
    if not whole then
      vim.fn.setreg(register, table.concat(lines, "\n") .. "\n", flags)
    end
    count, flags = count + #lines, "aV"
  end
  if whole then
    vim.fn.setreg(register, text .. "\n", "V")
  end
  return count
end

---Yank these lines as `y` would, which honours 'clipboard'.
---@param text string
---@param register? string
return function(text, register)
  local clipboard = vim.o.clipboard:find("unnamedplus") and "+"
    or vim.o.clipboard:find("unnamed") and "*"
    or nil
  local named = register ~= '"' and register ~= clipboard and register or nil
  if job then
    job.finish()
  end
  job = slices.run(function()
    local count = store(named or '"', text)
    if clipboard and not named then
      pcall(vim.fn.setreg, clipboard, text .. "\n", "V") -- there may be no provider
    end
    require("lazy_llm.notify").info(
      ("%d line%s yanked"):format(count, count == 1 and "" or "s"),
      "history.yanked"
    )
  end)
  slices.finish_before_edit(job)
end
