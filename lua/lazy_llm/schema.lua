---Checks options without starting Python.
local M = {}

---A function gives what it expected of a bad value. A table is a section, where "*" stands for any name.
---@alias lazy_llm.Rule (fun(value: any): string?)|table<string, lazy_llm.Rule>

---@param kind type
---@return lazy_llm.Rule
local function is(kind)
  return function(value)
    return type(value) ~= kind and "a " .. kind or nil
  end
end

---@param ... string
---@return lazy_llm.Rule
local function one_of(...)
  local choices = { ... }
  return function(value)
    for _, choice in ipairs(choices) do
      if value == choice then
        return nil
      end
    end
    return 'one of "' .. table.concat(choices, '", "') .. '"'
  end
end

---@param value any
---@return string?
local function positive(value)
  return not (type(value) == "number" and value > 0) and "a number above 0" or nil
end

---@param value any
---@return string?
local function strings(value)
  local valid = vim.islist(value)
  for _, item in ipairs(valid and value or {}) do
    valid = valid and type(item) == "string"
  end
  return not valid and "a list of strings" or nil
end

---@param value any
---@return string?
local function command(value)
  return strings(value) or (#value == 0 and "a program and its arguments" or nil)
end

---@param value any
---@return string?
local function key_name(value)
  return (type(value) ~= "string" or value == "") and 'a key such as "<CR>"' or nil
end

---@type table<string, lazy_llm.Rule>
M.rules = {
  agent = is("string"),
  backend = one_of("auto", "tmux", "terminal"),
  python = is("string"),
  agents = {
    ["*"] = {
      cmd = command,
      adapter = is("string"),
      ready = strings,
      busy = strings,
      waiting = strings,
      keys = { submit = key_name, interrupt = key_name },
    },
  },
  split = { side = one_of("left", "right", "above", "below"), size = positive },
  focus_on_send = is("boolean"),
  stale_after = positive,
  keys = is("boolean"),
  question_timeout = positive,
  submit_commands = is("boolean"),
  prompts = { ["*"] = is("string") },
  placeholders = { ["*"] = is("function") },
  reload = is("boolean"),
  notices = is("boolean"),
  show_responses = is("boolean"),
  keep_days = positive,
}

---@param value any
---@param default any
---@param rule lazy_llm.Rule
---@param name string
---@param problems string[]
---@return any
local function merge(value, default, rule, name, problems)
  local expected
  if type(rule) == "function" then
    expected = rule(value)
  elseif type(value) ~= "table" then
    expected = "a table"
  end
  if expected then
    local given = vim.inspect(value, { newline = " ", indent = "" })
    problems[#problems + 1] = ("%s: expected %s, got %s"):format(
      name == "" and "setup()" or "option " .. name,
      expected,
      given
    )
    return default
  elseif type(rule) == "function" then
    return value
  end
  local merged = vim.empty_dict() -- so that an empty section reaches Python as a dictionary
  for key, item in pairs(default or {}) do
    merged[key] = item
  end
  for key, item in pairs(value) do
    local inner, path =
      type(key) == "string" and (rule[key] or rule["*"]), (name == "" and "" or name .. ".") .. tostring(key)
    if inner then
      merged[key] = merge(item, merged[key], inner, path, problems)
    else
      problems[#problems + 1] = ("option %s: there is no such option"):format(path)
    end
  end
  return merged
end

---@param options any
---@param defaults lazy_llm.Options
---@return lazy_llm.Options options
---@return string[] problems
function M.apply(options, defaults)
  local problems = {}
  return merge(options, defaults, M.rules, "", problems), problems
end

return M
