---What the user wrote between the lines of a plan, as a message for the model.
local M = {}

local INTRODUCTION = "My comments on the plan. Each follows the line that it is about."
local diff = require("lazy_llm.ui.diff")

---@param lines string[]
---@return string
local function trimmed(lines)
  return (table.concat(lines, "\n"):gsub("^%s*\n", ""):match("^(.*%S)") or "")
end

---@param text string
---@return string
local function quoted(text)
  return "> " .. text:gsub("\n", "\n> ")
end

---@param plan string[]
---@param line integer
---@return string
local function quote_up_to(plan, line)
  while line > 0 and not plan[line]:find("%S") do
    line = line - 1
  end
  return line > 0 and quoted(plan[line]) or "On the whole plan:"
end

---@param plan string[]
---@param draft string[] the plan as the user has left it
---@return string empty where only white space was added
function M.of(plan, draft)
  local old_text, new_text = table.concat(plan, "\n") .. "\n", table.concat(draft, "\n") .. "\n"
  -- `linematch` tells a new line from a changed one beside it.
  local hunks = diff(old_text, new_text, { result_type = "indices", linematch = 60 })
  ---@cast hunks integer[][]
  local comments = {}
  for _, hunk in ipairs(hunks) do
    local old = trimmed(vim.list_slice(plan, hunk[1], hunk[1] + hunk[2] - 1))
    local new = trimmed(vim.list_slice(draft, hunk[3], hunk[3] + hunk[4] - 1))
    if old == "" and new ~= "" then
      comments[#comments + 1] = quote_up_to(plan, hunk[1]) .. "\n" .. new
    elseif old ~= new then
      local words = new == "" and "Leave this out."
        or vim.startswith(new, old) and new:find("^%s", #old + 1) and vim.trim(new:sub(#old + 1))
        or "Change this to:\n" .. new
      comments[#comments + 1] = quoted(old) .. "\n" .. words
    end
  end
  return comments[1] and INTRODUCTION .. "\n\n" .. table.concat(comments, "\n\n") or ""
end

return M
