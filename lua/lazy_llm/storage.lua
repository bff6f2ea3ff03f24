---Private, atomic, versioned files, for what must be kept even when the host is not running.
local slices = require("lazy_llm.slices")

local M = {}

local VERSION = 1
local LONG_PARTS = 50 -- joining more takes longer than writing each

---@return string
function M.state_dir()
  local base = vim.env.XDG_STATE_HOME
  return (base and base:sub(1, 1) == "/" and base or vim.uv.os_homedir() .. "/.local/state")
    .. "/lazy-llm"
end

---@param path string
---@param bytes string|string[]
---@return boolean written
---@return string? problem
function M.put(path, bytes)
  local folder = vim.fs.dirname(path)
  pcall(vim.fn.mkdir, folder, "p", tonumber("700", 8))
  local temporary = ("%s/.%s.tmp"):format(folder, vim.fs.basename(path))
  local file, problem = vim.uv.fs_open(temporary, "w", tonumber("600", 8))
  if not file then
    return false, problem
  end
  local whole = true
  for _, part in ipairs(type(bytes) == "table" and bytes or { bytes }) do
    whole = whole and vim.uv.fs_write(file, part) == #part
  end
  vim.uv.fs_close(file)
  if whole and vim.uv.fs_rename(temporary, path) then
    return true
  end
  vim.uv.fs_unlink(temporary)
  return false, path .. " could not be written"
end

---A long list is encoded in parts, between which a job pauses.
---@param content table<string, any>
---@return string[]
local function encode(content)
  local parts = {}
  for name, value in pairs(content) do
    parts[#parts + 1] = (parts[1] and "," or "{") .. vim.json.encode(name) .. ":"
    local count = type(value) == "table" and #value or 0
    for first, last in slices.ranges(count) do
      local items = vim.json.encode(vim.list_slice(value, first, last)):sub(2, -2)
      parts[#parts + 1] = (first == 1 and "[" or ",") .. items
    end
    parts[#parts + 1] = count > 0 and "]" or vim.json.encode(value)
  end
  parts[#parts + 1] = "}"
  return parts[LONG_PARTS] and parts or { table.concat(parts) }
end

---@param path string
---@param content table<string, any>
---@return boolean written
---@return string? problem
function M.write(path, content)
  return M.put(path, encode(vim.tbl_extend("keep", content, { version = VERSION })))
end

---A file of a newer format is left alone, and a corrupt one is renamed to NAME.corrupt-TIME.
---@param path string
---@param valid fun(content: table): boolean
---@return table?
function M.read(path, valid)
  local file = io.open(path, "rb")
  if not file then
    return nil
  end
  local parsed, content = pcall(vim.json.decode, file:read("*a"), { luanil = { object = true } })
  file:close()
  local version = parsed
    and type(content) == "table"
    and type(content.version) == "number"
    and content.version
  if version and version > VERSION then
    require("lazy_llm.notify").warn(
      path .. " was written by a newer lazy-llm and is left alone",
      "storage.newer"
    )
  elseif version and valid(content) then
    return content
  else
    local aside = ("%s.corrupt-%d"):format(path, os.time())
    vim.uv.fs_rename(path, aside)
    require("lazy_llm.notify").warn("a damaged file is set aside as " .. aside, "storage.corrupt")
  end
  return nil
end

---@param folder string
---@return string[] paths of its JSON files, in name order
function M.list(folder)
  local paths = {}
  for name in vim.fs.dir(folder) do
    paths[#paths + 1] = name:match("^[^.].*%.json$") and folder .. "/" .. name or nil
  end
  table.sort(paths)
  return paths
end

local count = 0

---A name that no other editor makes. Later ones sort later.
---@return string
function M.unique()
  count = count + 1
  local seconds, micros = vim.uv.gettimeofday()
  return ("%d%06d-%d-%d"):format(seconds, micros, vim.uv.os_getpid(), count)
end

return M
