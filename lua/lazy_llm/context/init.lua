---Expands placeholders in what the user wrote.
---Code in fences and backticks is left alone, as is what they expand to.
local M = {}

---A line's placeholders that are outside code spans and not part of `${name}` or `{{name}}`.
---@param line string
---@return { at: integer, name: string }[]
local function candidates(line)
  local found, at = {}, line:find("[`{]")
  while at do
    local ticks, name, after = line:match("^`+", at), line:match("^{([%w_-]+)}", at), at + 1
    local image = line:find("^{image:[/~.]", at) and line:match("^%b{}", at)
    name = image and image:sub(2, -2) or name
    if ticks then
      local _, closed = line:find("%f[`]" .. ticks .. "%f[^`]", at + #ticks)
      after = closed and closed + 1 or at + #ticks
    elseif name and not line:sub(at - 1, at - 1):find("[${\\]") then
      found[#found + 1], after = { at = at, name = name }, at + #name + 2
    end
    at = line:find("[`{]", after)
  end
  return found
end

---@param line string
---@param fence? string the one that is open
---@return string? fence the one that is open after this line
local function fenced(line, fence)
  local bare = line:gsub("^[%s>]*", "")
  if fence then
    local marks = bare:match("^([`~]+)%s*$")
    return not (marks and vim.startswith(marks, fence)) and fence or nil
  end
  bare = bare:gsub("^[-*+]%s+", ""):gsub("^%d+[.)]%s+", "")
  return bare:match("^(```+)[^`]*$") or bare:match("^~~~+")
end

---@param name string
---@param placeholder lazy_llm.Placeholder
---@param origin lazy_llm.Origin
---@return lazy_llm.Part[]?
---@return lazy_llm.Problem? problem
local function evaluate(name, placeholder, origin)
  local ran, value, why = pcall(placeholder, origin)
  if not ran then
    local message = ("{%s} failed: %s"):format(name, tostring(value))
    return nil, { message = message, kind = "placeholder.failed" }
  elseif value and require("lazy_llm.config").options.placeholders[name] then
    if type(value) ~= "string" and type(value) ~= "number" then
      local message = ("{%s} must give a string, not a %s"):format(name, type(value))
      return nil, { message = message, kind = "placeholder.type" }
    end
    value = tostring(value):find("%S") and { tostring(value) } or nil
  end
  if value then
    return value
  end
  local message = ("{%s} is empty%s"):format(name, type(why) == "string" and ": " .. why or "")
  return nil, { message = message, kind = "placeholder.empty" }
end

---@param text string
---@param origin lazy_llm.Origin
---@return lazy_llm.Part[]? parts
---@return table<string, table>|lazy_llm.Problem values by the names used, or what went wrong
function M.expand(text, origin)
  local placeholders = require("lazy_llm.context.placeholders").all()
  local parts, values, fence = {}, {}, nil
  local offset, copied = 0, 0
  for line in vim.gsplit(text, "\n", { plain = true }) do
    local was_fenced = fence
    fence = fenced(line, fence)
    for _, found in ipairs((was_fenced or fence) and {} or candidates(line)) do
      local name, image = found.name, found.name:match("^image:(.+)")
      values[name] = image and { { image = require("lazy_llm.source").absolute(image) } }
        or values[name]
      if image or placeholders[name] then
        local value, problem = values[name], nil
        if not value then
          value, problem = evaluate(name, placeholders[name], origin)
        end
        if not value then
          return nil, problem --[[@as lazy_llm.Problem]]
        end
        values[name] = value
        local before = text:sub(copied + 1, offset + found.at - 1)
        local rest = line:sub(found.at + #name + 2)
        copied = offset + found.at + #name + 1
        -- A fence or a list only counts as one on lines of its own.
        local apart = value.block and line:sub(1, found.at - 1):find("%S")
        parts[#parts + 1] = apart and before:gsub("[ \t]+$", "") .. "\n\n" or before
        vim.list_extend(parts, value)
        if value.block and rest:find("%S") then
          parts[#parts + 1], copied = "\n\n", copied + #rest:match("^%s*")
        end
      end
    end
    offset = offset + #line + 1
  end
  parts[#parts + 1] = text:sub(copied + 1)
  return parts, values
end

return M
