---Notices. Each has a dotted kind, such as "prompt.empty", so that nothing need compare its words.
local M = {}

---@class lazy_llm.Problem a notice that has yet to be raised
---@field message string
---@field kind? string

local TITLE = "lazy-llm"

---Kinds, or their first parts, that are states of one thing. The next on its topic replaces one.
local STATES = {
  held = "progress",
  ["agent.waiting"] = "progress",
  ["agent.finished"] = "progress",
  ["agent.interrupted"] = "progress",
  postponed = "change",
  ["mode.set"] = "change",
  ["resume.done"] = "change",
  ["resume.new"] = "change",
  ["agent.target"] = "target",
  status = "status",
  ["search.cancelled"] = "search",
  ["search.finished"] = "search",
  ["venv.progress"] = "venv",
  ["venv.ready"] = "venv",
}
---These replace the last state of their topic too, but must stay to be read.
local FAILURES = {
  unsent = "progress",
  ["warned.turn_failed"] = "progress",
  ["mode.failed"] = "change",
  ["resume.failed"] = "change",
}

---@type table<string, string> the id of each topic's last state
local states = {}
---@type table<string, any> by id, what the notifier returned for a notice that it can replace
local records = {}
local count = 0

---@param topic string
---@param agent? string
---@return string
local function key_of(topic, agent)
  return topic .. ":" .. (agent or "")
end

---@param message string
---@param kind string
---@param agent? string
---@return string id one that is on no topic replaces only itself
local function identify(message, kind, agent)
  local family = kind:match("^[^.]*")
  local state, failure = STATES[kind] or STATES[family], FAILURES[kind] or FAILURES[family]
  if not (state or failure) then
    return TITLE .. ":" .. message
  end
  local key = key_of(state or failure, agent)
  count = count + 1
  local id = states[key] or ("%s:%d"):format(TITLE, count)
  states[key] = state and id
  return id
end

---@alias lazy_llm.Notifier "built-in"|"snacks"|"noice"|"nvim-notify"|nil

---@return lazy_llm.Notifier
local function notifier()
  if type(vim.notify) ~= "function" then
    return vim.notify == package.loaded.notify and "nvim-notify" or nil
  end
  local source = debug.getinfo(vim.notify, "S").source
  return source:find("vim/_", 1, true) and "built-in"
    or source:match("/lua/(snacks)/")
    or source:match("/lua/(noice)/")
end

---Those that we know cut a long line short, and a reason is at its end.
---@param message string
---@return string
local function wrapped(message)
  local width = math.min(math.max(math.floor(vim.o.columns * 0.4) - 4, 20), 60)
  return table.concat(require("lazy_llm.questions.wrap").words(message, width), "\n")
end

---snacks.nvim replaces by `id`. noice.nvim and nvim-notify take back what they returned, and the
---second complains unless it still shows that.
---@param message string
---@param level integer
---@param options { id: string, [string]: any }
---@param shown_by lazy_llm.Notifier
local function hand_over(message, level, options, shown_by)
  local id, record = options.id, nil
  options.title, options.replace = TITLE, records[id]
  if shown_by == "nvim-notify" then
    options.on_open = function()
      records[id] = record
    end
    options.on_close = function()
      records[id] = nil
    end
  end
  record = vim.notify(message, level, options)
  records[id] = (shown_by == "noice" or records[id]) and record
end

---Neovim's own vim.notify stops at a hit-enter prompt for a long message, or a second one. That
---would take the user's next key and hold up every :terminal agent, so in its place a notice goes
---to a float and to :messages.
---@param message string
---@param level integer
---@param kind? string
---@param agent? string
local function deliver(message, level, kind, agent)
  local id, shown_by = identify(message, kind or "", agent), notifier()
  local named = TITLE .. ": " .. message
  if shown_by ~= "built-in" or #vim.api.nvim_list_uis() == 0 then
    local titled = shown_by and shown_by ~= "built-in" -- another may show no title
    hand_over(
      titled and wrapped(message) or named,
      level,
      { id = id, lazy_llm_kind = kind },
      shown_by
    )
    return
  end
  vim.g.lazy_llm_notice = vim.split(named:gsub("%z", " "), "\n", { plain = true })
  -- A redraw in the same command is what cancels the prompt.
  vim.cmd("echomsg join(g:lazy_llm_notice, '; ') | redraw | echo '' | unlet g:lazy_llm_notice")
  require("lazy_llm.ui.toast").show({ id = id, message = message, level = level })
end

---Scheduled, because an error notice inside a command is raised as an exception with a traceback.
---@param level integer
---@return fun(message: string, kind?: string, agent?: any)
local function at(level)
  return function(message, kind, agent)
    vim.schedule(function()
      -- As a request's `failed`, it is given the reply there.
      deliver(message, level, kind, type(agent) == "string" and agent or nil)
    end)
  end
end

M.info = at(vim.log.levels.INFO)
M.warn = at(vim.log.levels.WARN)
M.error = at(vim.log.levels.ERROR)

---What was last said of an agent's progress no longer holds.
---@param agent string
function M.outdate(agent)
  vim.schedule(function()
    local id = states[key_of("progress", agent)]
    for _, module in ipairs({ "lazy_llm.ui.toast", "snacks.notifier" }) do
      if id and package.loaded[module] then
        package.loaded[module].hide(id)
      end
    end
  end)
end

return M
