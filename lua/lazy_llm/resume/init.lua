---`:Llm resume` and `:Llm new`.
local host = require("lazy_llm.host")
local project = require("lazy_llm.project")
local steer = require("lazy_llm.steer")

local M = {}

---@type table<string, string[]> the ids last listed, by folder
local known = {}

local function show()
  require("lazy_llm.view").chat(nil, false)
end

---@param id? string a conversation's, or a unique prefix; without it, a picker
---@param cwd? string
function M.resume(id, cwd)
  if id and id ~= "" then
    steer.request("resume", { id = tostring(id) }, show, cwd)
  else
    require("lazy_llm.resume.picker").open()
  end
end

function M.new()
  steer.request("new", {}, show)
end

---For command-line completion, which cannot wait: the ids are those last listed.
---@return string[]
function M.ids()
  local folder = project.folder()
  host.request("resume.ids", {}, function(ids)
    known[folder] = ids
  end, host.quietly)
  return known[folder] or {}
end

return M
