---The public Lua API. All but `setup` is in functions.lua, so that no start-up has to compile it.
---@class lazy_llm: lazy_llm.Functions
local M = {}

---@param options? lazy_llm.Options
function M.setup(options)
  local config = require("lazy_llm.config")
  config.set(options)
  require("lazy_llm.keys").bind(config.options.keys)
  if package.loaded["lazy_llm.host"] then
    require("lazy_llm.host").configure()
  end
end

---@param name string
local function forward(name)
  M[name] = function(...)
    return require("lazy_llm.functions")[name](...)
  end
end

forward("ask")
forward("statusline")
for name, action in pairs(require("lazy_llm.actions")) do
  forward(action.call or name)
end

return M
