---The default keys as a named group of which-key's.
local api = vim.api

local M = {}

---@param prefix string
---@param bound lazy_llm.Bound[]
---@return table[]
local function entries(prefix, bound)
  local all = { { prefix, group = "lazy-llm", mode = { "n", "x" } } }
  for _, map in ipairs(bound) do
    local desc = map.key == "1" and "Pull response 1 to 9" or map.desc
    local hidden = map.key:find("[2-9]") ~= nil
    all[#all + 1] = { prefix .. map.key, mode = map.mode, desc = desc, hidden = hidden }
  end
  return all
end

---Now, or when which-key comes. Asking for its module would make a plugin manager load it.
---@param prefix string
---@param bound lazy_llm.Bound[]
function M.announce(prefix, bound)
  local group = api.nvim_create_augroup("lazy_llm.which_key", {})
  local function add()
    if api.nvim_get_runtime_file("lua/which-key/init.lua", false)[1] then
      api.nvim_clear_autocmds({ group = group })
      local which_key = require("which-key")
      if which_key.add then -- from its version 3
        which_key.add(entries(prefix, bound))
      end
    end
  end
  -- lazy.nvim loads a plugin from an autocommand, where sourcing it raises no event.
  api.nvim_create_autocmd("User", { group = group, pattern = "LazyLoad", callback = add })
  api.nvim_create_autocmd(
    "SourcePost",
    { group = group, pattern = "which-key.lua", callback = add }
  )
  add()
end

return M
