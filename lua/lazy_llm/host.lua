---Our own Python host.
---The shared one blocks the editor while it starts, and stays dead after a crash.
local adapters = require("lazy_llm.adapters")
local config = require("lazy_llm.config")
local notify = require("lazy_llm.notify")
local project = require("lazy_llm.project")
local venv = require("lazy_llm.venv")

local M = {}

local ENTRY = venv.root .. "/rplugin/python3/lazy_llm_rplugin.py"
-- The RPC stream moves off descriptor 0, so that no child process inherits it.
local MAIN = [[
import os, sys, pynvim; del os.environ["MALLOC_ARENA_MAX"]
sys.stdin = os.fdopen(os.dup(0)); os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
import runpy; runpy.run_path(sys.argv[1]); import lazy_llm.editor.engine
pynvim.start_host(); os._exit(0)
]]

---@class lazy_llm.Reply
---@field result? any
---@field error? string
---@field kind? string the error's
---@field kept? true the error already tells where the prompt is
---@field choices? lazy_llm.AgentState[] the agents that the request could mean
---@field cwd? string the project that they are choices for

---There is no reply where the host itself has failed.
---@alias lazy_llm.Failed fun(message: string, kind?: string, reply?: lazy_llm.Reply)

---@class lazy_llm.Request
---@field method string
---@field params table
---@field cwd string
---@field done? fun(result: any)
---@field failed lazy_llm.Failed

---@type table<integer, lazy_llm.Request> requests with no reply yet, by number
local pending = {}
---@type lazy_llm.Request[]? requests that wait for the user to choose an agent
local undecided
local last_number, building, answered = 0, false, false
---@type integer?
local channel

---@param number integer
local function transmit(number)
  local request = pending[number]
  local arguments = { number, request.method, request.params, request.cwd, project.visited }
  -- on_exit handles a dead host.
  pcall(vim.rpcnotify, channel, ENTRY .. ":function:LazyLlmRequest", arguments)
end

---The `failed` of a request whose failure the user need not hear of.
function M.quietly() end

---@param message string
---@param kind? string
local function fail_all(message, kind)
  local requests, told = pending, false
  pending = {}
  for _, request in vim.spairs(requests) do
    if request.failed ~= M.quietly and (request.failed ~= notify.error or not told) then
      told = true
      request.failed(message, kind)
    end
  end
  if not told then
    notify.error(message, kind)
  end
end

local start ---@type fun(reattach?: lazy_llm.Followed[])

---@param stderr string[]
local function exited(stderr)
  channel = nil
  if vim.v.exiting ~= vim.NIL then
    return
  end
  local reattach = require("lazy_llm.state").reset()
  local last = vim.trim(table.concat(stderr, "\n")):match("[^\n]*$")
  if answered then
    local cause = last ~= "" and ": " .. last or ""
    fail_all("the Python host crashed and is being restarted" .. cause, "host.crashed")
    start(reattach)
  else
    local message = "the Python host could not start (%s); see :checkhealth lazy_llm"
    fail_all(message:format(last), "host.failed")
  end
end

---The options that Python acts on. An empty table is left out, as it would arrive as a list.
---@return table<string, any>
function M.options()
  local options = {}
  for name, option in pairs(config.declared) do
    local value = config.options[name]
    if option.host and (type(value) ~= "table" or next(value)) then
      options[name] = value
    end
  end
  return options
end

---@param failed? lazy_llm.Failed
function M.configure(failed)
  if channel then
    M.request("adapters", adapters.offer(), adapters.confirm, M.quietly)
    M.request("configure", { options = M.options() }, nil, failed)
  end
end

function start(reattach)
  local python = venv.python()
  if not python then
    building = true
    return venv.build(function(problem)
      building = false
      if problem then
        return fail_all(problem.message, problem.kind)
      end
      start()
    end)
  end
  if vim.fn.executable(python) == 0 then
    return fail_all(("option python: %s is not an executable"):format(python), "option.python")
  end
  local stderr, early, prompts = {}, vim.tbl_keys(pending), {}
  answered = false
  channel = vim.fn.jobstart({ python, "-I", "-c", MAIN, ENTRY }, {
    rpc = true,
    env = { MALLOC_ARENA_MAX = "1" }, -- or glibc keeps what each thread has freed for that one
    on_stderr = function(_, lines)
      stderr = vim.list_extend(#stderr > 50 and {} or stderr, lines)
    end,
    on_exit = function()
      exited(stderr)
    end,
  })
  table.sort(early)
  for _, number in ipairs(early) do
    prompts[#prompts + 1] = pending[number].params.id
  end
  M.configure(M.quietly) -- the request that needs the options reports a bad one
  local seconds, micros = vim.uv.gettimeofday()
  local greeting = { skip = prompts, now = seconds + micros / 1e6, reattach = reattach or {} }
  M.request("greet", greeting, nil, M.quietly)
  vim.iter(early):each(transmit)
end

---@param request lazy_llm.Request
local function submit(request)
  if channel and adapters.changed() then
    M.configure(M.quietly)
  end
  last_number = last_number + 1
  pending[last_number] = request
  if channel then
    transmit(last_number)
  elseif not building then
    start()
  end
end

---Ask the engine for something, starting it if need be. Requests made meanwhile keep their order.
---@param method string a route in lazy_llm/editor/routes.py
---@param params table
---@param done? fun(result: any)
---@param failed? lazy_llm.Failed by default, an error notice
---@param cwd? string a folder of the project that it concerns, by default where the user works
function M.request(method, params, done, failed, cwd)
  cwd = cwd or project.folder()
  submit({
    method = method,
    params = params,
    cwd = cwd,
    done = done,
    failed = failed or notify.error,
  })
end

---Start the engine, unless that takes an install.
function M.warm()
  local python = not (channel or building) and venv.python()
  if python and vim.fn.executable(python) == 1 then
    start()
  end
end

---Tell a running engine of a terminal's output. There is no reply.
---@param buffer integer
---@param data string
function M.output(buffer, data)
  if channel then
    pcall(
      vim.rpcnotify,
      channel,
      ENTRY .. ":function:LazyLlmRequest",
      { 0, "output", { buffer = buffer, data = data }, "" }
    )
  end
end

---@return integer?
function M.pid()
  local alive, pid = pcall(vim.fn.jobpid, channel) -- a channel closes a moment before on_exit
  return alive and pid or nil
end

---@param request lazy_llm.Request
---@param reply lazy_llm.Reply
local function decide(request, reply)
  if undecided then
    table.insert(undecided, request)
    return
  end
  undecided = { request }
  require("lazy_llm.agents").choose(reply.choices, function(chosen)
    local requests = undecided
    undecided = nil
    for _, each in ipairs(requests) do
      if chosen then
        submit(each)
      else
        each.failed(reply.error .. ", and none was chosen", "agent.unchosen", reply)
      end
    end
  end, reply.cwd)
end

---@param number integer
---@param reply lazy_llm.Reply
function M.reply(number, reply)
  local request = pending[number]
  pending[number], answered = nil, true
  if request and reply.choices then
    decide(request, reply)
  elseif request and reply.error then
    request.failed(reply.error, reply.kind, reply)
  elseif request and request.done then
    request.done(reply.result)
  end
end

---Nulls become nil, and a parcel's token becomes its list.
---@param value any
---@return any
local function unwrapped(value)
  if type(value) == "table" and value.lazy_llm_parcel then
    return require("lazy_llm.parcels").take(value.lazy_llm_parcel) or value
  elseif type(value) == "table" then
    for key, item in pairs(value) do
      value[key] = unwrapped(item)
    end
  elseif value == vim.NIL then
    return nil
  end
  return value
end

---The host's one way into Lua.
---@param module string
---@param name string
---@param arguments any[]
---@return any
function M.call(module, name, arguments)
  local count = #arguments
  return require("lazy_llm." .. module)[name](unpack(unwrapped(arguments), 1, count))
end

return M
