-- Timing from inside Neovim. Loaded with dofile() into the global `Probe`.
local M = {}

local longest, woke, most_work, clock = 0, nil, 0, 0
local before, after = assert(vim.uv.new_prepare()), assert(vim.uv.new_check())

---Start timing stalls: the stretches between one wait for input and the next.
function M.watch()
  longest, woke, most_work = 0, nil, 0
  after:start(function()
    woke, clock = vim.uv.hrtime(), os.clock()
  end)
  before:start(function()
    longest = math.max(longest, woke and vim.uv.hrtime() - woke or 0)
    most_work = math.max(most_work, woke and os.clock() - clock or 0)
  end)
end

local pulse = assert(vim.uv.new_timer())

---The same, as the gaps between runs of a 1 ms timer on the main loop. It also sees the whole of
---work that looks for CTRL-C as it goes, which `watch` takes for a wait.
function M.watch_pulse()
  longest, woke, most_work, clock = 0, vim.uv.hrtime(), 0, os.clock()
  local beat = vim.schedule_wrap(function()
    longest = math.max(longest, vim.uv.hrtime() - woke)
    most_work = math.max(most_work, os.clock() - clock)
    woke, clock = vim.uv.hrtime(), os.clock()
  end)
  pulse:start(1, 1, beat)
end

---@return number milliseconds
function M.longest()
  pulse:stop()
  before:stop()
  after:stop()
  return longest / 1e6
end

---@return number milliseconds of processor time, in the stall that took the most
function M.most_work()
  return most_work * 1000
end

---Sets `took` to the milliseconds from the command to its text in a new buffer.
function M.pull()
  vim.cmd("enew!")
  M.took = nil
  local began = vim.uv.hrtime()
  vim.api.nvim_buf_attach(0, false, {
    on_lines = function()
      M.took = (vim.uv.hrtime() - began) / 1e6
      return true
    end,
  })
  vim.cmd("LlmPull")
end

---@return number seconds since the epoch
local function now()
  local seconds, micros = vim.uv.gettimeofday()
  return seconds + micros / 1e6
end

local awaited ---@type string?

---@param buffer integer
local function attach(buffer)
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = function(_, _, _, first, _, last)
      local lines = vim.api.nvim_buf_get_lines(buffer, first, last, false)
      if awaited and table.concat(lines):find(awaited, 1, true) then
        M.shown_at, awaited = now(), nil
      end
    end,
  })
end

vim.api.nvim_create_autocmd("FileType", {
  pattern = "markdown",
  callback = function(event)
    attach(event.buf)
  end,
})

---Sets `shown_at` once these words are written to a Markdown buffer.
---@param words string
---@param command? string to run now
---@return number began
function M.await(words, command)
  local began = now()
  awaited, M.shown_at = words, nil
  vim.cmd(command or "")
  return began
end

return M
