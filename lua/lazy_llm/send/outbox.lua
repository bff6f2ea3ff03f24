---Puts a prompt on disk before the host has it, as unsent. The host then takes the file over.
---The format is `Prompt` in lazy_llm/delivery/outbox.py.
local storage = require("lazy_llm.storage")

local M = {}

---@param text string
---@param kind string
---@param parts lazy_llm.Part[]
---@return string id
---@return boolean kept
function M.keep(text, kind, parts)
  local id, seconds, micros = storage.unique(), vim.uv.gettimeofday()
  local kept = storage.write(("%s/outbox/%s.json"):format(storage.state_dir(), id), {
    id = id,
    text = text,
    kind = kind,
    images = vim
      .iter(parts)
      :map(function(part)
        return type(part) == "table" and part.image or nil
      end)
      :totable(),
    project = require("lazy_llm.project").folder(),
    created = seconds + micros / 1e6,
    status = "unsent",
    reason = "lazy-llm could not take it",
  })
  return id, kept
end

return M
