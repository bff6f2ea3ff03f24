local notify = require("lazy_llm.notify")
local source = require("lazy_llm.source")

local M = {}

local MAX_BYTES = 1024 * 1024

---@class lazy_llm.TextOptions
---@field range? [integer, integer]
---@field placeholders? boolean expand them in the text
---@field commands? boolean a first word that is one of the agent's commands runs as that command
---@field now? boolean join a running turn, or else go first in the queue

---@class lazy_llm.SendOptions: lazy_llm.TextOptions
---@field kind? "text"|"command"|"insert"
---@field lookup? boolean the first word must name an agent's command; its "/" or "$" is optional
---@field origin? lazy_llm.Origin
---@field project? string the folder whose draft it is
---@field everyone? boolean
---@field held? boolean the caller keeps the text until `done`, so a failure leaves no outbox file
---@field done? fun(safe: boolean) called once: it is in the outbox, or the user was told why not

---@param options lazy_llm.SendOptions
---@param problem? string
---@param kind? string
local function finish(options, problem, kind)
  if problem then
    notify.error(problem, kind)
  end
  if options.done then
    options.done(problem == nil)
  end
end

---@param parts lazy_llm.Part[]
---@param options? lazy_llm.SendOptions
function M.submit(parts, options)
  options = options or {}
  local text = table.concat(vim.tbl_map(source.plain, parts))
  if #text > MAX_BYTES then
    local message = "the prompt is %d bytes, over the limit of 1 MB (%d bytes)"
    finish(options, message:format(#text, MAX_BYTES), "prompt.too_long")
    return
  elseif not text:find("%S") then
    finish(options, "the prompt is empty", "prompt.empty")
    return
  end
  local id, kept = require("lazy_llm.storage").unique(), false
  if not options.held then
    id, kept = require("lazy_llm.send.outbox").keep(text, options.kind or "text", parts)
  end
  require("lazy_llm.host").request("send", {
    id = id,
    parts = parts,
    kind = options.kind or (options.commands and "auto" or "text"),
    lookup = options.lookup,
    everyone = options.everyone,
    held = options.held,
    kept = kept,
    seen_from = options.project and require("lazy_llm.project").folder(),
    now = options.now or nil,
    after = package.loaded["lazy_llm.steer"] and require("lazy_llm.steer").unsettled(),
  }, function(agent)
    finish(options)
    if require("lazy_llm.config").options.focus_on_send and not options.everyone then
      require("lazy_llm.view").chat(agent, true)
    end
  end, function(message, kind, reply)
    if options.held or (reply and reply.kept) then
      return finish(options, message, kind)
    elseif not kept then
      vim.fn.setreg('"', text)
    end
    local place = kept and "kept in :Llm queue" or "in the unnamed register"
    finish(options, message .. ". The prompt is " .. place, kind)
  end, options.project)
end

---@param instruction? string
---@param quoted? lazy_llm.Source it follows the instruction, unless `{selection}` places it
---@param options? lazy_llm.SendOptions
function M.compose(instruction, quoted, options)
  options = vim.tbl_extend("force", {}, options or {})
  instruction = instruction or ""
  -- Only a word that the user wrote can be a command: never sent code, nor a placeholder's text.
  options.commands = options.commands and instruction:find("^%s*[/$]") ~= nil
  local parts = instruction:find("%S") and { instruction } or {}
  if options.placeholders and instruction:find("{", 1, true) then
    local origin = options.origin or require("lazy_llm.context.origin").here(quoted)
    local expanded, used = require("lazy_llm.context").expand(instruction, origin)
    if not expanded then
      local problem = used --[[@as lazy_llm.Problem]]
      finish(options, "nothing was sent: " .. problem.message, problem.kind)
      return
    end
    parts, quoted = expanded, not used.selection and quoted or nil
  end
  if quoted and table.concat(quoted.lines):find("%S") then
    parts[#parts + 1] = #parts > 0 and "\n\n" or nil
    vim.list_extend(parts, source.quote(quoted))
  end
  M.submit(parts, options)
end

---@param text? string
---@param options? lazy_llm.TextOptions|lazy_llm.CallOptions
function M.send(text, options)
  if text ~= nil and type(text) ~= "string" then
    notify.error("a prompt is a string, not a " .. type(text), "prompt.type")
    return
  end
  local chosen = source.chosen(options)
  local now = (options --[[@as lazy_llm.TextOptions?]] or {}).now
  if text or chosen then
    M.compose(text, chosen, options --[[@as lazy_llm.SendOptions?]])
  elseif vim.b.lazy_llm_project then
    require("lazy_llm.prompt").send(now)
  else
    M.compose(nil, source.range(1, vim.api.nvim_buf_line_count(0)), { now = now })
  end
end

---@param instruction? string
---@param options? lazy_llm.TextOptions|lazy_llm.CallOptions
function M.instruct(instruction, options)
  if instruction ~= nil and type(instruction) ~= "string" then
    M.send(instruction) -- which refuses it
    return
  end
  local chosen = source.chosen(options)
  local origin = require("lazy_llm.context.origin").here(chosen)
  local taken = chosen or source.range(1, vim.api.nvim_buf_line_count(0))
  taken.quoted = source.quote(taken) -- the buffer may be saved, renamed or gone by the answer
  ---@param typed? string
  local function send(typed)
    local now = (options --[[@as lazy_llm.TextOptions?]] or {}).now
    if typed then
      M.compose(typed, taken, { placeholders = true, commands = true, origin = origin, now = now })
    end
  end
  if instruction then
    send(instruction)
    return
  end
  local what = not chosen and "the buffer"
    or #taken.lines == 1 and "1 line"
    or #taken.lines .. " lines"
  vim.ui.input({ prompt = ("Instruction for %s: "):format(what) }, send)
end

---@param text? string
---@param options? lazy_llm.TextOptions|lazy_llm.CallOptions
function M.broadcast(text, options)
  local chosen = source.chosen(options)
  if text or chosen then
    M.compose(text, chosen, vim.tbl_extend("force", options or {}, { everyone = true }))
    return
  end
  local origin = require("lazy_llm.context.origin").here()
  vim.ui.input({ prompt = "Prompt for every agent: " }, function(typed)
    if typed then
      M.compose(typed, nil, { everyone = true, placeholders = true, origin = origin })
    end
  end)
end

return M
