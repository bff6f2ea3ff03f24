---Which adapters there are. Until the host has read their manifests, their folders tell.
local venv = require("lazy_llm.venv")

local M = {}

---@type string[]? as the host knows them, with Python's entry points and without broken ones
local confirmed
---@type string? the 'runtimepath' that the host was last told of
local offered

---@return string[]
local function plugged_in()
  local manifests = vim.api.nvim_get_runtime_file("lazy_llm_agents/*/manifest.py", true)
  return vim.tbl_map(vim.fs.dirname, manifests)
end

---@return string[]
local function built_in()
  local package = venv.root .. (vim.uv.fs_stat(venv.root .. "/lazy_llm") and "/lazy_llm" or "/..")
  local folders = {}
  for name, kind in vim.fs.dir(package .. "/agents") do
    folders[#folders + 1] = kind ~= "file" and name ~= "__pycache__" and name or nil
  end
  return folders
end

---Whether a plugin has been added since the host was told.
---@return boolean
function M.changed()
  return offered ~= vim.o.runtimepath
end

---What the host needs to load those on 'runtimepath'.
---@return { folders: string[], own: string[] }
function M.offer()
  offered, confirmed = vim.o.runtimepath, nil
  return { folders = plugged_in(), own = { vim.fn.stdpath("config"), vim.fn.stdpath("data") } }
end

---@param names string[]
function M.confirm(names)
  confirmed = names
end

---@return string[]
function M.names()
  if confirmed and not M.changed() then
    return vim.list_slice(confirmed)
  end
  local names = {}
  for _, folder in ipairs(vim.list_extend(built_in(), plugged_in())) do
    names[vim.fs.basename(folder)] = true
  end
  return vim.fn.sort(vim.tbl_keys(names))
end

return M
