---The target agent's commands, as the host last listed them.
local M = {}

---@class lazy_llm.Command
---@field name string as typed, with its "/" or "$"; a library prompt has neither
---@field description string
---@field source string
---@field hint? string set where it takes arguments
---@field body? string the start of the text that defines it

---@type lazy_llm.Command[]
M.known = {}

---Without `done`, the user is asked and told nothing.
---@param done? fun(listing: { agent: string, commands: lazy_llm.Command[] })
---@param project? string
function M.refresh(done, project)
  require("lazy_llm.host").request("commands", { quietly = done == nil }, function(listing)
    M.known = listing.commands
    if done then
      done(listing)
    end
  end, not done and function() end or nil, project)
end

return M
