---The prompt library.
local config = require("lazy_llm.config")

local M = {}

---Each is followed by the selection, or else by the file.
local BUILT_IN = {
  document = "Write documentation comments for this code, in the project's style, "
    .. "and change nothing else",
  explain = "Explain what this code does, and why",
  fix = "Find and fix the problems in this code",
  review = "Review this code for bugs, missed cases and unclear parts, the most serious first",
  tests = "Write tests for this code, in the project's style, and run them",
}

---@return lazy_llm.Command[]
function M.list()
  local entries = {}
  for name, text in vim.spairs(vim.tbl_extend("force", BUILT_IN, config.options.prompts)) do
    entries[#entries + 1] = { name = name, description = text, source = "library" }
  end
  return entries
end

---@param name string
---@param origin lazy_llm.Origin gains the whole buffer as its selection, if no file has that text
---@return string? text nil where there is no such prompt
function M.text(name, origin)
  if config.options.prompts[name] or not BUILT_IN[name] then
    return config.options.prompts[name]
  end
  local buffer = origin.buffer
  if
    not origin.selection
    and (vim.bo[buffer].modified or not require("lazy_llm.source").path(buffer))
  then
    local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
    origin.selection = { buffer = buffer, lines = lines, first = 1, last = #lines }
  end
  local text = BUILT_IN[name] .. (origin.selection and ":\n\n{selection}" or ": {file}")
  if name == "fix" and require("lazy_llm.context.placeholders").built_in.diagnostics(origin) then
    return text .. "\n\nThe editor reports:\n\n{diagnostics}"
  end
  return text
end

return M
