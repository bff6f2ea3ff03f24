---Notices a :terminal that someone else opened with an agent in it.
---Any other terminal starts no Python.
local M = {}

local ATTEMPTS = 20 -- the agent's process may come only after a shell's or a wrapper's

---@param buffer integer
---@return boolean
local function names_an_agent(buffer)
  local config, programs = require("lazy_llm.config"), {}
  for _, name in ipairs(config.agent_names()) do
    local options = config.options.agents[name]
    programs[name] = true
    programs[vim.fs.basename(options and options.cmd and options.cmd[1] or name)] = true
  end
  programs[vim.fs.basename(vim.o.shell)] = nil
  local argv = vim.api.nvim_get_chan_info(vim.bo[buffer].channel).argv or {}
  for word in table.concat(argv, " "):gmatch("[^%s'\";&|]+") do
    if programs[vim.fs.basename(word)] then
      return true
    end
  end
  return false
end

---@param buffer integer
---@param left integer
local function attempt(buffer, left)
  if left == 0 or not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local tick = vim.b[buffer].changedtick
  require("lazy_llm.host").request("adopt", { buffer = buffer }, function(adopted)
    if adopted or not vim.api.nvim_buf_is_loaded(buffer) then
      return
    elseif tick ~= vim.b[buffer].changedtick then
      return attempt(buffer, left - 1)
    end
    vim.api.nvim_buf_attach(buffer, false, {
      on_lines = function()
        vim.schedule(function()
          attempt(buffer, left - 1)
        end)
        return true
      end,
    })
  end)
end

---@param buffer integer
function M.consider(buffer)
  if not vim.b[buffer].lazy_llm_tag and vim.bo[buffer].channel > 0 and names_an_agent(buffer) then
    attempt(buffer, ATTEMPTS)
  end
end

return M
