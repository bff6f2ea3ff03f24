---Run by the `lazy-llm` command in its Neovim, around the user's own config.
local M = {}

local root = vim.env.LAZY_LLM_ROOT

---Before the config, which may require the plugin.
function M.prepare()
  if not vim.list_contains(vim.api.nvim_list_runtime_paths(), root) then
    vim.o.runtimepath = vim.fn.escape(root, ",") .. "," .. vim.o.runtimepath
  end
end

---After the config, whose plugin manager may have reset 'runtimepath'.
local function load()
  -- A manager that loads it lazily applies the user's options at the first require. It sees that
  -- only once a full search has made vim.loader forget the 'runtimepath' from before the config.
  vim.loader.find("lazy_llm", { all = true })
  if not pcall(require, "lazy_llm") then -- else ours could mix with the user's own copy
    M.prepare()
  end
  vim.cmd("runtime! plugin/lazy_llm.vim plugin/lazy_llm.lua")
  local options = vim.deepcopy(require("lazy_llm.config").options)
  -- The user's own copy of the plugin may have been loaded instead.
  if vim.uv.fs_realpath(require("lazy_llm.venv").root) == root then
    options.python = options.python or vim.env.LAZY_LLM_PYTHON
  end
  require("lazy_llm").setup(options)
end

---Prints what decides which agents there are, and their commands.
function M.report()
  load()
  local options = require("lazy_llm.host").options()
  local report = require("lazy_llm.adapters").offer() --[[@as table<string, any>]]
  report.options = next(options) and options or vim.empty_dict()
  report.path = vim.env.PATH or ""
  io.write("\nlazy-llm: " .. vim.json.encode(report) .. "\n")
end

function M.start()
  local agent, channel = vim.env.LAZY_LLM_AGENT, vim.env.LAZY_LLM_OPENED
  vim.env.LAZY_LLM_OPENED = nil
  load()
  require("lazy_llm").open(agent ~= "" and agent or nil)
  if channel then -- `lazy-llm --detach` waits. This request is answered after the one above.
    local function signal()
      vim.system({ "tmux", "wait-for", "-S", channel })
    end
    require("lazy_llm.host").request("list", {}, signal, signal)
  end
end

return M
