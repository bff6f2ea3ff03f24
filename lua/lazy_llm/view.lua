---Bringing an agent into sight: its pane, or with `view = "chat"` its chat.
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")

local M = {}

---@class lazy_llm.OpenOptions: lazy_llm.CallOptions
---@field args? string[] added to the agent's command

---@return boolean
local function is_chat()
  return require("lazy_llm.config").options.view == "chat"
end

---Where the chat takes the pane's place, show it.
---@param name? string without it, the target's
---@param focus boolean
function M.chat(name, focus)
  if is_chat() then
    -- The target's chat follows the target.
    local target = require("lazy_llm.state").status().agent
    require("lazy_llm.chat").show(name ~= target and name or nil, focus)
  end
end

---@param params table
local function open(params)
  host.request("open", params, function(agent)
    if agent and not params.pane then
      M.chat(agent, params.focus == true)
    end
  end)
end

---@param args any
---@return boolean
local function is_argv(args)
  return vim.islist(args)
    and vim.iter(args):all(function(word)
      return type(word) == "string"
    end)
end

---@param line? string `NAME`, or `NAME -- ARGS`
---@param options? lazy_llm.OpenOptions
function M.open(line, options)
  options = options or {}
  local name, typed = (" " .. (line or "") .. " "):match("^(.-)%s%-%-%s(.*)$")
  name = vim.trim(name or line or "")
  if (" " .. name):find("%s%-") then
    notify.error("arguments go after `--`: `:Llm open NAME -- ARGS`", "open.usage")
  elseif options.args ~= nil and (typed or not is_argv(options.args)) then
    notify.error("`args` is a list of strings, in place of `-- ARGS`", "open.usage")
  else
    local arguments = typed or options.args
    open({ name = name ~= "" and name or nil, another = options.bang, arguments = arguments })
  end
end

---@param name? string
---@param options? lazy_llm.CallOptions
function M.focus(name, options)
  open({ name = name, focus = true, pane = options and options.bang })
end

---@param name? string
---@param options? lazy_llm.CallOptions
function M.toggle(name, options)
  if is_chat() and not (options and options.bang) then
    require("lazy_llm.chat").toggle(name)
  else
    host.request("toggle", { name = name })
  end
end

return M
