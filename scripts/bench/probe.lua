-- Timing from inside Neovim. Loaded with dofile() into the global `Probe`.
local M = {}

local longest, woke = 0, nil
local before, after = assert(vim.uv.new_prepare()), assert(vim.uv.new_check())

---Start timing stalls: the stretches between one wait for input and the next.
function M.watch()
  longest, woke = 0, nil
  after:start(function()
    woke = vim.uv.hrtime()
  end)
  before:start(function()
    longest = math.max(longest, woke and vim.uv.hrtime() - woke or 0)
  end)
end

---@return number milliseconds
function M.longest()
  before:stop()
  after:stop()
  return longest / 1e6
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

return M
