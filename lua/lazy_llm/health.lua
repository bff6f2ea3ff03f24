---`:checkhealth lazy_llm`. The one place that waits for the host, as every health check blocks.
local config = require("lazy_llm.config")
local venv = require("lazy_llm.venv")

local M = {}

local PATIENCE_MS = 180000 -- enough to build the venv

---@param findings? [string, string, string?][] level, message and fix
local function report(findings)
  for _, finding in ipairs(findings or {}) do
    vim.health[finding[1]](finding[2], finding[3])
  end
end

---@return table? findings
---@return string? problem
local function round_trip()
  local host, findings, problem = require("lazy_llm.host"), nil, nil
  host.request("health", { options = host.options() }, function(result)
    findings = result
  end, function(message)
    problem = message
  end)
  vim.wait(PATIENCE_MS, function()
    return findings ~= nil or problem ~= nil
  end, 20)
  return findings, problem
end

function M.check()
  vim.health.start("Python")
  if vim.fn.has("nvim-0.10") == 0 then
    return vim.health.error("Neovim is too old", "Install 0.10 or later.")
  end
  local findings, problem = round_trip()
  if findings then
    vim.health.ok("interpreter: " .. tostring(venv.python()))
    report(findings.host)
  elseif config.options.python then
    local install = ("Run `%s -m pip install %s`"):format(config.options.python, venv.root)
    vim.health.error(
      problem or "the host did not answer",
      install .. ", or remove the `python` option."
    )
  else
    local fix = "Install Python 3.10 or later with its venv module, or uv. "
      .. "Then delete %s/lazy-llm and try again."
    vim.health.error(problem or "the host did not answer", fix:format(vim.fn.stdpath("data")))
  end
  vim.health.info("the log, which :Llm log opens: " .. require("lazy_llm.log").path())
  findings = findings or {}

  vim.health.start("Options")
  for _, message in ipairs(config.problems) do
    vim.health.error(message, "Correct it in your call to setup(); see :help lazy-llm-options.")
  end
  report(findings.options)
  if #config.problems == 0 and not findings.options then
    vim.health.ok("the options are valid")
  end
  if findings.agents then
    vim.health.start("tmux")
    report(findings.tmux)
    vim.health.start("Agents")
    report(findings.agents)
  end
  if next(findings.adapters or {}) then
    vim.health.start("Adapters from other plugins and packages")
    report(findings.adapters)
  end
end

return M
