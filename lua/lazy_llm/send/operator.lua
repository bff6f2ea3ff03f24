---An operator that sends the text of a motion.
local source = require("lazy_llm.source")

local M = {}

---@param kind "line"|"char"|"block"
function M.apply(kind)
  local from, to = vim.fn.getpos("'["), vim.fn.getpos("']")
  local taken = source.range(from[2], to[2])
  if from[2] > to[2] or (kind == "char" and from[2] == to[2] and from[3] > to[3]) then
    taken.lines = {} -- an empty text object, as in `i(` on "()"
  elseif kind ~= "line" then
    local shape = { type = kind == "char" and "v" or "\22", exclusive = false }
    taken.lines = vim.tbl_map(function(line)
      return (line:gsub("\n", "\0"))
    end, vim.fn.getregion(from, to, shape))
  end
  require("lazy_llm.send").compose(nil, taken)
end

function M.start()
  vim.o.operatorfunc = "v:lua.require'lazy_llm.send.operator'.apply"
  vim.api.nvim_feedkeys((vim.v.count > 0 and vim.v.count or "") .. "g@", "in", false)
end

return M
