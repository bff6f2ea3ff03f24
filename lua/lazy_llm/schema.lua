---Checks options against their declarations in config.lua, without starting Python.
local M = {}

---@alias lazy_llm.CheckName "string"|"boolean"|"function"|"positive"|"strings"|"command"|"key"

---@param value any
---@return string?
local function strings(value)
  local valid = vim.islist(value)
  for _, item in ipairs(valid and value or {}) do
    valid = valid and type(item) == "string"
  end
  return not valid and "a list of strings" or nil
end

---Each gives what it expected of a bad value. A check that is not here names a Lua type.
---@type table<lazy_llm.CheckName, fun(value: any): string?>
local CHECKS = {
  strings = strings,
  positive = function(value)
    return not (type(value) == "number" and value > 0) and "a number above 0" or nil
  end,
  command = function(value)
    return strings(value) or (#value == 0 and "a program and its arguments" or nil)
  end,
  key = function(value)
    return (type(value) ~= "string" or value == "") and 'a key such as "<CR>"' or nil
  end,
}

---@param value any
---@param option lazy_llm.Option
---@return string? expected nil for a good value
local function check(value, option)
  if option.choices then
    for _, choice in ipairs(option.choices) do
      if value == choice then
        return nil
      end
    end
    return 'one of "' .. table.concat(option.choices, '", "') .. '"'
  elseif CHECKS[option.check] then
    return CHECKS[option.check](value)
  end
  if option.switch then
    return type(value) ~= "table" and type(value) ~= "boolean" and "a boolean or a table" or nil
  end
  local wanted = option.check or "table"
  return type(value) ~= wanted and "a " .. wanted or nil
end

---@param value any
---@param default any
---@param option lazy_llm.Option
---@param name? string nil for the table that holds them all
---@param problems string[]
---@return any
local function merge(value, default, option, name, problems)
  local expected = check(value, option)
  if expected then
    local subject = name and "option " .. name or "setup()"
    local given = vim.inspect(value, { newline = " ", indent = "" })
    problems[#problems + 1] = ("%s: expected %s, got %s"):format(subject, expected, given)
    return default
  elseif type(value) ~= "table" or not (option.fields or option.each) then
    return value
  end
  local merged = vim.empty_dict() -- so that an empty section reaches Python as a dictionary
  for key, item in pairs(type(default) == "table" and default or {}) do
    merged[key] = item
  end
  for key, item in pairs(value) do
    local inner = type(key) == "string" and (option.each or option.fields[key])
    local path = (name and name .. "." or "") .. tostring(key)
    if inner then
      merged[key] = merge(item, merged[key], inner, path, problems)
    else
      problems[#problems + 1] = ("option %s: there is no such option"):format(path)
    end
  end
  return merged
end

---@param options any
---@param declared table<string, lazy_llm.Option>
---@param defaults lazy_llm.Options
---@return lazy_llm.Options options
---@return string[] problems
function M.apply(options, declared, defaults)
  local problems = {}
  return merge(options, defaults, { fields = declared }, nil, problems), problems
end

return M
