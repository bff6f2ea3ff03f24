---Logs the user's saves while a turn is under way, so that undo can tell them from the agent's.
---It needs no host: the turn may be another editor's.
local storage = require("lazy_llm.storage")
local uv = vim.uv

local M = {}

local MAX_BYTES = 10 * 1024 * 1024
local TURN_SECONDS = 7 * 24 * 60 * 60 -- an editor that was killed leaves its turn open

---@type table<string, { stem: string, path: string }> writes under way, by the name written to
local begun = {}

---@param path string
---@return boolean
local function in_open_turn(path)
  local folder = storage.state_dir() .. "/changes/open/"
  local entries = uv.fs_scandir(folder)
  local name = entries and uv.fs_scandir_next(entries)
  while entries and name do
    local root = uv.fs_readlink(folder .. name)
    local link = root
      and vim.startswith(path, root:gsub("/?$", "/", 1))
      and uv.fs_lstat(folder .. name)
    if link and os.time() - link.mtime.sec < TURN_SECONDS then
      return true
    end
    name = uv.fs_scandir_next(entries)
  end
  return false
end

---@param path string
---@return string? bytes nil unless it is a regular file within the limit
function M.read(path)
  local stat = uv.fs_stat(path)
  local file = stat and stat.type == "file" and stat.size <= MAX_BYTES and io.open(path, "rb")
  if not file then
    return nil
  end
  local bytes = file:read("*a")
  file:close()
  return bytes
end

---@param path string a real path
---@param old? string its bytes before the save, if it existed
---@return string? stem the name of the record's files, less their endings
local function record(path, old)
  local stem = ("%s/changes/saves/%s"):format(storage.state_dir(), storage.unique())
  local seconds, micros = uv.gettimeofday()
  local encoded = path:gsub("[^ -$&-~]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end)
  if old then
    storage.put(stem .. ".old", old) -- if this fails, the record still says that there was a save
  end
  local content = { path = encoded, time = seconds + micros / 1e6, existed = old ~= nil }
  return storage.write(stem .. ".json", content) and stem or nil
end

---@param name string the absolute name that is about to be written
function M.before(name)
  begun[name] = nil
  local path = uv.fs_realpath(name) or vim.fn.resolve(name)
  if in_open_turn(path) then
    local old = M.read(path)
    local stem = (old or not uv.fs_stat(path)) and record(path, old)
    begun[name] = stem and { stem = stem, path = path } or nil
  end
end

---@param name string
function M.after(name)
  local save = begun[name]
  begun[name] = nil
  local new = save and M.read(save.path)
  if new then
    storage.put(save.stem .. ".new", new)
  end
end

---For a save that was only seen afterwards.
---@param path string a real path
---@param old? string
---@param new string
function M.log(path, old, new)
  local stem = in_open_turn(path) and record(path, old)
  if stem then
    storage.put(stem .. ".new", new)
  end
end

return M
