---Questions and permission requests. See `:help lazy-llm-questions`.
local Progress = require("lazy_llm.questions.progress")
local approval = require("lazy_llm.questions.approval")
local dialogs = require("lazy_llm.questions.dialog")
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")
local state = require("lazy_llm.state")

local M =
  { allow = approval.allow, deny = approval.deny, keep = approval.keep, redraw = approval.redraw }

---Each agent's last dialog, so that what was picked is still there if the same request comes back.
---@type table<string, lazy_llm.Dialog>
local latest = {}

---@param name string of a global Vimscript or Lua function
---@return function?
local function named(name)
  local loads_later = name:find("#", 1, true) or vim.startswith(name, "v:lua.")
  if loads_later or (name:find("^[%w_:<>]+$") and vim.fn.exists("*" .. name) == 1) then
    return function(output)
      vim.fn.call(name, { output })
    end
  end
  -- selene: allow(global_usage)
  local global = _G[name]
  return vim.is_callable(global) and global or nil
end

---@param input any
---@param given? string|fun(output: table)
function M.ask(input, given)
  local callback = type(given) == "string" and named(given)
    or vim.is_callable(given) and given
    or nil
  ---@cast callback function?
  -- A bad callback is reported now, or the user would answer for nothing.
  if given ~= nil and given ~= vim.NIL and not callback then
    notify.error(
      "the callback of a question must be a function or its name, not " .. vim.inspect(given),
      "question.bad_callback"
    )
    return
  end
  ---@param output table
  ---@param kind? string that of its error
  local function deliver(output, kind)
    local ok, problem = pcall(callback or function() end, vim.deepcopy(output))
    if not ok then
      notify.error(
        "the callback of a question failed: " .. tostring(problem),
        "question.callback_failed"
      )
    elseif output.error and not callback then
      notify.error(output.error, kind or "question.invalid")
    end
    state.emit("Answer", output)
  end
  local failed = vim.schedule_wrap(function(message, kind)
    deliver({ error = message }, kind)
  end)
  local plain, packed = pcall(vim.mpack.encode, input == nil and vim.NIL or input)
  if not plain then
    failed("input: must be plain data, without functions or cycles", "question.invalid")
    return
  end
  input = vim.mpack.decode(packed) -- a copy, as the caller may go on to change its table
  host.request("questions.pages", { input = input }, function(pages)
    if #vim.api.nvim_list_uis() == 0 then
      return failed("no UI is attached, so nobody can answer", "question.no_ui")
    end
    dialogs.add({
      progress = Progress.new(pages),
      done = function(picks, timed_out)
        local params = { input = input, picks = picks, timed_out = timed_out }
        host.request("questions.output", params, deliver, failed)
      end,
    })
  end, failed)
end

---@param input any
---@param answered string a function in plugin/lazy_llm.vim, which holds the callback
---@param number integer
function M.ask_for_vimscript(input, answered, number)
  M.ask(input, function(output)
    vim.fn.call(answered, { number, output })
  end)
end

local function tell_why_none()
  for _, agent in ipairs(state.agents) do
    if agent.state == "WAITING" then
      local message = "%s must be answered on its own screen (:Llm peek or :Llm focus): %s"
      notify.info(message:format(agent.agent, agent.hold or "it waits"), "question.in_pane")
      return
    end
  end
  notify.info("no question waits for an answer", "question.none")
end

function M.answer()
  if dialogs.enter() or require("lazy_llm.peek").enter() then
    return
  end
  host.request("questions.reopen", {}, function()
    if not dialogs.enter() then
      host.request("peek.answer", {}, function(found)
        if not found then
          tell_why_none()
        end
      end)
    end
  end)
end

---@param agent string
---@return boolean found whether it has a dialog, if only one that the user has hidden
function M.shows(agent)
  return vim.iter(dialogs.waiting):any(function(dialog)
    return dialog.agent == agent
  end)
end

function M.teach()
  host.request("questions.teach", {})
end

---@alias lazy_llm.Raised { key: string, agent: string, pages: lazy_llm.Page[] }

---@param request lazy_llm.Raised
function M.raise(request)
  if request.pages[1].kind == "permission" then
    approval.raise(request)
    return
  end
  local key, agent, last = request.key, request.agent, latest[request.agent]
  local again = last and last.key == key
  latest[agent] = {
    key = key,
    agent = agent,
    progress = again and vim.deep_equal(last.progress.pages, request.pages) and last.progress
      or Progress.new(request.pages),
    done = function(picks, timed_out)
      if timed_out then
        notify.warn(agent .. ": time ran out, and no answer was picked", "question.timed_out")
      end
      local params = { key = key, picks = picks, timed_out = timed_out }
      host.request("questions.settle", params, function(output)
        if output then
          state.emit("Answer", vim.tbl_extend("error", output, { agent = agent }))
        end
      end)
    end,
  }
  dialogs.add(latest[agent])
end

---@param test fun(dialog: lazy_llm.Dialog): boolean
local function drop(test)
  for _, dialog in ipairs(vim.tbl_filter(test, dialogs.waiting)) do
    if dialogs.remove(dialog) then
      notify.info(
        dialog.agent .. ": it no longer asks that, so nothing was sent",
        "question.withdrawn"
      )
    end
  end
end

---@param key string
function M.withdraw(key)
  drop(function(dialog)
    return dialog.key == key
  end)
end

-- A host that crashed withdraws nothing, but its agents are then reported closed.
vim.api.nvim_create_autocmd("User", {
  group = vim.api.nvim_create_augroup("lazy_llm.questions", {}),
  pattern = "LazyLlmState",
  callback = function(event)
    drop(function(dialog)
      return dialog.agent == event.data.agent and event.data.state == "CLOSED"
    end)
  end,
})

return M
