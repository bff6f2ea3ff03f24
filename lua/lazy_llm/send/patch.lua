---`{changes}` in a prompt. The host works it out, and later prompts wait behind that one.
local source = require("lazy_llm.source")

local M = {}

---Stands in a prompt's parts for the diff.
M.PART = {}

---@alias lazy_llm.Filled fun(parts: lazy_llm.Part[], problem?: lazy_llm.Problem)

---@type { parts?: lazy_llm.Part[], problem?: lazy_llm.Problem, done?: lazy_llm.Filled }[]
local waiting = {}

local function release()
  while waiting[1] and waiting[1].parts and waiting[1].done do
    local first = table.remove(waiting, 1)
    first.done(first.parts, first.problem)
  end
end

---@param part lazy_llm.Part
---@return string
function M.plain(part)
  return part == M.PART and "{changes}" or source.plain(part)
end

---Start to put the diff in its places.
---@param parts lazy_llm.Part[]
---@param folder string
---@return fun(done: lazy_llm.Filled) when_filled with nothing to wait for, it calls `done` at once
function M.fill(parts, folder)
  local prompt = { parts = not vim.list_contains(parts, M.PART) and parts or nil }
  ---@param message string
  ---@param kind? string
  local function fail(message, kind)
    prompt.parts, prompt.problem = parts, { message = "{changes} " .. message, kind = kind }
    release()
  end
  if not prompt.parts then
    require("lazy_llm.host").request("changes.patch", {}, function(diff)
      if diff == "" then
        return fail("is empty: no file differs", "placeholder.empty")
      end
      prompt.parts = vim.tbl_map(function(part)
        return part == M.PART and source.fence(diff:gsub("\n$", ""), "diff") or part
      end, parts)
      release()
    end, function(message)
      fail("failed: " .. message, "placeholder.failed")
    end, folder)
  end
  return function(done)
    prompt.done = done
    waiting[#waiting + 1] = prompt
    release()
  end
end

return M
