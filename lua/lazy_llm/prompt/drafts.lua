---Drafts and sent prompts on disk.
---Each editor writes files of its own, so two never overwrite each other.
local storage = require("lazy_llm.storage")

local M = {}

local RECALLED = 100

---@class lazy_llm.Draft
---@field lines string[]
---@field pulled integer[] the rows that are pulled text, from 1

local mine = storage.unique()

---@param project string
---@return string
local function folder(project)
  return ("%s/drafts/%s"):format(storage.state_dir(), vim.fn.sha256(project):sub(1, 24))
end

---@param project string
---@return string
local function own_file(project)
  return ("%s/%s.json"):format(folder(project), mine)
end

---@param value any
---@param kind type
---@return boolean
local function list_of(value, kind)
  return vim.islist(value)
    and vim.iter(value):all(function(item)
      return type(item) == kind
    end)
end

---@param content table
---@return boolean
local function valid(content)
  return list_of(content.lines, "string") and list_of(content.pulled, "number")
end

---Process ids are reused, so its socket must answer too.
---@param content { pid: any, server: any }
---@return boolean
local function in_use(content)
  local pid, server = content.pid, content.server
  if type(pid) ~= "number" or pid < 1 or pid == vim.uv.os_getpid() or vim.uv.kill(pid, 0) ~= 0 then
    return false
  elseif type(server) ~= "string" or server:sub(1, 1) ~= "/" then
    return true
  end
  local connected, channel = pcall(vim.fn.sockconnect, "pipe", server)
  return connected and channel > 0 and vim.fn.chanclose(channel) > 0
end

---@param draft lazy_llm.Draft
---@return boolean
function M.blank(draft)
  for _, line in ipairs(draft.lines) do
    if line:find("%S") then
      return false
    end
  end
  return true
end

---@param drafts lazy_llm.Draft[]
---@return lazy_llm.Draft
function M.join(drafts)
  local joined = { lines = {}, pulled = {} }
  for _, draft in ipairs(drafts) do
    if not M.blank(draft) then
      joined.lines[#joined.lines + 1] = #joined.lines > 0 and "" or nil
      for _, row in ipairs(draft.pulled) do
        table.insert(joined.pulled, row + #joined.lines)
      end
      vim.list_extend(joined.lines, draft.lines)
    end
  end
  return joined
end

---@param project string
---@param draft lazy_llm.Draft
---@return boolean written
---@return string? problem
function M.save(project, draft)
  if M.blank(draft) then
    vim.uv.fs_unlink(own_file(project))
    return true
  end
  local owner = { project = project, pid = vim.uv.os_getpid(), server = vim.v.servername }
  return storage.write(own_file(project), vim.tbl_extend("error", draft, owner))
end

---This editor's draft, joined with those of editors that have gone.
---@param project string
---@return lazy_llm.Draft
function M.load(project)
  local found, claimed = {}, {}
  for _, path in ipairs(storage.list(folder(project))) do
    local content = storage.read(path, valid)
    local claim = ("%s/%s.json"):format(folder(project), storage.unique())
    -- Of two editors that start together, only one can rename it.
    if content and not in_use(content) and vim.uv.fs_rename(path, claim) then
      found[#found + 1], claimed[#claimed + 1] = content, claim
    end
  end
  local draft = M.join(found)
  if M.save(project, draft) then
    vim.iter(claimed):each(os.remove)
  end
  return draft
end

---Hand the drafts that were left in a subfolder to its project,
---as 'autochdir' gives no other way to them.
---@param from string
---@param project string
function M.move(from, project)
  if not vim.startswith(from, project .. "/") then
    return
  end
  for _, path in ipairs(storage.list(folder(from))) do
    local content = storage.read(path, valid)
    local moved = ("%s/%s.json"):format(folder(project), storage.unique())
    if content and not in_use(content) and storage.write(moved, content) then
      os.remove(path)
    end
  end
end

---@param project string
---@return string[] paths of sent prompts, oldest first
function M.sent(project)
  return storage.list(folder(project) .. "/sent")
end

---@param path string
---@return lazy_llm.Draft?
function M.recall(path)
  return storage.read(path, valid)
end

---@param project string
---@param lines string[]
function M.remember(project, lines)
  local earlier = M.sent(project)
  local last = #earlier > 0 and M.recall(earlier[#earlier])
  if not (last and vim.deep_equal(last.lines, lines)) then
    storage.write(
      ("%s/sent/%s.json"):format(folder(project), storage.unique()),
      { lines = lines, pulled = {} }
    )
    vim.iter(vim.list_slice(earlier, 1, #earlier + 1 - RECALLED)):each(os.remove)
  end
end

return M
