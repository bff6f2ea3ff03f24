---Where the user works.
---That is Neovim's current folder, unless 'autochdir' moves it with every buffer.
local api = vim.api

local M = {}

local LIBRARY_FOLDERS = {
  "node_modules",
  "site-packages",
  "dist-packages",
  "vendor",
  "Cellar",
  ".asdf",
  ".cache",
  ".cargo",
  ".nvm",
  ".pyenv",
  ".rbenv",
  ".rustup",
}

---@type string[] the projects that the editor has been in; the first is where it started
M.visited = {}

---@type table<string, string|false> by folder, so that a statusline does not touch the disk
local repositories = {}
---@type string the project under 'autochdir', for a tab page that has none of its own yet
local settled

---@param path string
---@return string
local function real(path)
  return vim.uv.fs_realpath(path) or path
end

local home = real(vim.uv.os_homedir() or "/")
local runtime, plugins = real(vim.env.VIMRUNTIME), real(vim.fn.stdpath("data") --[[@as string]])

---@param path string
---@param folder string
---@return boolean
local function inside(path, folder)
  return folder == "/" or vim.startswith(path .. "/", folder .. "/")
end

---@param folder string
---@return string? root of the repository or worktree that holds it
local function repository(folder)
  if repositories[folder] == nil then
    local parent = vim.fs.dirname(folder)
    local found = vim.uv.fs_stat(folder .. "/.git") and folder
    repositories[folder] = found or (parent ~= folder and repository(parent)) or false
  end
  return repositories[folder] or nil
end

---Repositories come and go, so look afresh from time to time.
function M.forget()
  repositories = {}
end

---@param folder string
---@return boolean
local function is_library(folder)
  if inside(folder, runtime) or inside(folder, plugins) then
    return true
  end
  return vim.iter(LIBRARY_FOLDERS):any(function(name)
    return (folder .. "/"):find("/" .. name .. "/", 1, true) ~= nil
  end)
end

---@param buffer integer
---@return string? root of its project, unless it is a file that one only reads
local function worked_on(buffer)
  local name, options = api.nvim_buf_get_name(buffer), vim.bo[buffer]
  if name:sub(1, 1) ~= "/" or options.buftype ~= "" or options.readonly then
    return nil
  end
  local folder = real(vim.fn.isdirectory(name) == 1 and name or vim.fs.dirname(name))
  local root = repository(folder)
  if root and root ~= home and not is_library(folder) then
    return root
  end
  for _, known in ipairs(M.visited) do
    local holds = root == known or (not root and inside(folder, known))
    if holds and not inside(home, known) then
      return known
    end
  end
end

---@param folder? string by default where the user works
---@return string root of its repository, or else itself
function M.root(folder)
  folder = folder or M.folder()
  return repository(folder) or folder
end

---@param folder string
local function settle(folder)
  settled = M.root(folder)
  vim.t.lazy_llm_settled = settled
  if not vim.list_contains(M.visited, settled) then
    table.insert(M.visited, settled)
  end
end

---@return boolean
local function follows_file()
  return vim.fn.bufname() ~= "" and vim.fn.getcwd() == real(vim.fn.expand("%:p:h"))
end

---@param window? integer by default the current one
---@return string
function M.folder(window)
  if vim.o.autochdir then
    return vim.t.lazy_llm_settled or settled
  end
  local cwd = vim.fn.getcwd(window or 0)
  -- `autocmd BufEnter * lcd %:p:h` does by hand what 'autochdir' does.
  local reading = not window and (vim.bo.buftype == "help" or is_library(cwd))
  return reading and follows_file() and (vim.t.lazy_llm_settled or settled) or cwd
end

---The entry for a folder's project, by the rule of lazy_llm/session/projects.py.
---@generic T
---@param by_project table<string, T>
---@param folder string
---@return T?
function M.look_up(by_project, folder)
  local root = repository(folder)
  if root or by_project[folder] then
    return by_project[root or folder]
  end
  for parent in vim.fs.parents(folder) do
    if by_project[parent] and not inside(home, parent) then
      return by_project[parent]
    end
  end
end

---Tell the parts that follow the project, if they are in use.
local announce = vim.schedule_wrap(function()
  for _, name in ipairs({ "lazy_llm.state", "lazy_llm.prompt" }) do
    if package.loaded[name] then
      require(name).follow_project()
    end
  end
end)

local function entered()
  if vim.o.autochdir then
    settle(worked_on(0) or M.folder())
  else
    settle(M.folder()) -- a `:cd` in an autocommand raises no DirChanged
  end
  announce()
end

---A plugin manager may load us late, when the folder has already moved.
local function catch_up()
  local start = vim.env.PWD
  settle(start and vim.fn.isdirectory(start) == 1 and real(start) or vim.fn.getcwd(-1, -1))
  if not vim.o.autochdir then
    return settle(M.folder())
  elseif not follows_file() then
    return settle(vim.fn.getcwd())
  end
  local buffers = vim.fn.getbufinfo({ buflisted = 1 })
  table.sort(buffers, function(a, b)
    return a.lastused > b.lastused
  end)
  local root = worked_on(0)
  for _, buffer in ipairs(buffers) do
    root = root or worked_on(buffer.bufnr)
  end
  settle(root or settled)
end

catch_up()
local group = api.nvim_create_augroup("lazy_llm.project", {})
api.nvim_create_autocmd({ "BufEnter", "TabEnter" }, { group = group, callback = entered })
api.nvim_create_autocmd("DirChanged", {
  group = group,
  callback = function(event)
    M.forget()
    if vim.o.autochdir and event.match ~= "auto" and not vim.v.event.changed_window then
      settle(vim.fn.getcwd()) -- by hand
      announce()
    else
      entered()
    end
  end,
})

return M
