---Long work in slices, between which Neovim takes keys and redraws.
local M = {}

local SLICE_NS, PAGE_BYTES, PAGE_ITEMS = 2e6, 16 * 1024, 1000
local COLLECTED_KB = 200
local MOTIONS = vim.split(
  "h j k l w b e <Up> <Down> <Left> <Right> <PageUp> <PageDown> <C-D> <C-U> <C-E> <C-Y> <C-F> <C-B>"
    .. " <ScrollWheelUp> <ScrollWheelDown> <MouseMove>",
  " "
)

---@class lazy_llm.Job
---@field done boolean
---@field finish fun() does the rest now
---@field cancel fun()

---When the slice of each running job is over.
---@type table<thread, number>
local deadlines = setmetatable({}, { __mode = "k" })

---@return boolean
local function in_slice()
  return (deadlines[coroutine.running()] or math.huge) < math.huge
end

---In a job whose slice is over, let Neovim have a turn. Outside a job it does nothing.
function M.pause()
  if vim.uv.hrtime() > (deadlines[coroutine.running()] or math.huge) then
    coroutine.yield()
  end
end

---In a job, let Neovim have a turn now: what follows is long, and cannot pause.
function M.rest()
  if in_slice() then
    coroutine.yield()
  end
end

---The first slice runs at once.
---@param work fun()
---@param late? fun() called at its end, unless that came in the first slice
---@return lazy_llm.Job
function M.run(work, late)
  local thread, job = coroutine.create(work), { done = false }

  ---@param nanoseconds number
  ---@param ended? fun()
  local function resume(nanoseconds, ended)
    if job.done or coroutine.status(thread) ~= "suspended" then
      return
    end
    deadlines[thread] = vim.uv.hrtime() + nanoseconds
    local ok, problem = coroutine.resume(thread)
    job.done = job.done or coroutine.status(thread) == "dead"
    if not ok then
      error(problem, 0)
    elseif not job.done then
      vim.defer_fn(function() -- vim.schedule() would leave no room for a redraw
        resume(SLICE_NS, late)
      end, 1)
    elseif ended then
      ended()
    end
  end

  function job.finish()
    resume(math.huge, late)
  end
  function job.cancel()
    job.done = true
  end
  resume(SLICE_NS)
  return job
end

---@param key string as `vim.on_key` gives it
---@return boolean
local function only_moves(key)
  return vim.fn.mode(true) == "n" and vim.list_contains(MOTIONS, vim.fn.keytrans(key))
end

---Finish a job before Neovim acts on any key but a plain motion.
---@param job lazy_llm.Job
function M.finish_before_edit(job)
  if job.done then
    return
  end
  local listener ---@type integer
  listener = vim.on_key(function(key)
    if not (job.done or only_moves(key)) then
      job.finish()
    end
    if job.done then
      vim.on_key(nil, listener)
    end
  end)
end

---Dead lines would pile up until LuaJIT's table of strings doubles, which takes over 10 ms.
local function collect()
  if in_slice() then
    -- selene: allow(incorrect_standard_library_use)
    collectgarbage("step", COLLECTED_KB)
  end
end

---A text's lines, a few at a time. It pauses between them.
---@param text string
---@return fun(): string[]?
function M.pages(text)
  local from = 1
  return function()
    if from > #text + 1 then
      return nil
    elseif from > 1 then
      collect()
      M.pause()
    end
    local lines, last = {}, math.min(from + PAGE_BYTES, #text + 1)
    while from <= last do
      local ends = text:find("\n", from, true) or #text + 1
      lines[#lines + 1], from = text:sub(from, ends - 1), ends + 1
    end
    return lines
  end
end

---The numbers from 1 to `count`, as a first and a last at a time. It pauses between them.
---@param count integer
---@return fun(): integer?, integer
function M.ranges(count)
  local last = 0
  return function()
    if last > 0 and last < count then
      M.pause()
    end
    local first = last + 1
    last = math.min(last + PAGE_ITEMS, count)
    return first <= count and first or nil, last
  end
end

return M
