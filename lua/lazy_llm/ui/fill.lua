---Text of any size into a read-only buffer of ours, a slice at a time.
local api = vim.api
local slices = require("lazy_llm.slices")

local PARSED_BYTES = 100 * 1024

---@type table<integer, lazy_llm.Job> by buffer
local jobs = {}

---@param buffer integer
---@param first integer
---@param lines string[] they replace those from `first` on
---@return boolean written
local function write(buffer, first, lines)
  if not api.nvim_buf_is_loaded(buffer) then
    return false
  end
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, first, -1, false, lines)
  vim.bo[buffer].modifiable = false
  return true
end

---Tree-sitter parses Markdown whole at each change, so a long text goes without colours.
---@param buffer integer
---@param long boolean
local function choose_colours(buffer, long)
  if long and vim.b[buffer].ts_highlight then
    vim.b[buffer].lazy_llm_unparsed = true
    local ignored = vim.o.eventignore
    vim.o.eventignore = "FileType" -- or the plain syntax is loaded in its place, which takes 15 ms
    vim.treesitter.stop(buffer)
    vim.o.eventignore = ignored
  elseif not long and vim.b[buffer].lazy_llm_unparsed then
    vim.b[buffer].lazy_llm_unparsed = nil
    vim.treesitter.start(buffer)
  end
end

---@param buffer integer
---@param text string replaces what it holds, or what it is still being filled with
---@param begun fun() called once the first lines are in
return function(buffer, text, begun)
  if jobs[buffer] then
    jobs[buffer].cancel()
  end
  local job = slices.run(function()
    local count = api.nvim_buf_line_count(buffer)
    for _, gone in slices.ranges(count) do -- deleting takes as long as writing
      if gone < count and not write(buffer, count - gone, {}) then
        return
      end
    end
    local first = 0
    for lines in slices.pages(text) do
      if not write(buffer, first, lines) then
        return
      elseif first == 0 then
        choose_colours(buffer, #text > PARSED_BYTES)
        begun()
      end
      first = -1
    end
  end, function()
    jobs[buffer] = nil
  end)
  jobs[buffer] = not job.done and job or nil
end
