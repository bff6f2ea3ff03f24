---What a turn did to the project's files. The host records it; this folder shows it.
local M = {}

---@class lazy_llm.File
---@field path string from the project's root
---@field status "added"|"modified"|"deleted"
---@field added integer
---@field removed integer
---@field binary boolean
---@field note string

---@class lazy_llm.Changes
---@field root string
---@field title string
---@field turns string[]
---@field files lazy_llm.File[]
---@field notes string[]
---@field number? integer of the turn that an undo would take back
---@field left? { path: string, why: string }[] what an undo would leave alone

---Called by the host at the end of a turn that changed files.
---@param changes { agent: string, root: string, files: lazy_llm.File[] }
function M.announce(changes)
  require("lazy_llm.state").emit("Changes", changes)
end

return M
