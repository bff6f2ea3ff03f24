---Keeps buffers in step with the files that an agent changes.
---Folders are watched only while one works.
local api = vim.api

local M = {}

local DEBOUNCE_MS = 100
local MAX_FOLDERS = 64 -- files beyond these are checked when the turn ends

---@type table<integer, string|false> each buffer's file as last seen; false where there was none
local seen = {}
---@type table<string, uv.uv_fs_event_t>? by folder, while an agent works
local watchers
local due = false

---@param buffer integer
---@return string?
local function file(buffer)
  local name = api.nvim_buf_is_loaded(buffer)
    and vim.bo[buffer].buftype == ""
    and api.nvim_buf_get_name(buffer)
  return name and name:sub(1, 1) == "/" and name or nil
end

---@param path string
---@return string|false
local function stamp(path)
  local stat = vim.uv.fs_stat(path)
  return stat ~= nil
    and stat.type == "file"
    and ("%d.%d %d"):format(stat.mtime.sec, stat.mtime.nsec, stat.size)
end

M.stamp = stamp

---@param buffer integer
---@param created boolean for a file that has come into being, `:checktime` would stop to ask
local function reread(buffer, created)
  local choice = api.nvim_create_autocmd("FileChangedShell", {
    buffer = buffer,
    callback = function()
      vim.v.fcs_choice = "reload" -- whatever 'autoread' says
    end,
  })
  pcall(api.nvim_buf_call, buffer, function()
    vim.cmd(created and "silent edit" or "silent checktime " .. buffer)
  end)
  pcall(api.nvim_del_autocmd, choice)
end

---@param path string
---@param exists boolean
local function warn_kept(path, exists)
  local warn, name = require("lazy_llm.notify").warn, vim.fn.fnamemodify(path, ":~:.")
  if exists then
    local message = name .. " has changed on disk; your unsaved edits are kept (:edit! drops them)"
    warn(message, "reload.conflict")
  else
    warn(name .. " has been deleted; its buffer is kept", "reload.deleted")
  end
end

---@param thorough? boolean also where we saw no change: it may have come before we first looked
local function check(thorough)
  due = false
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    local path = file(buffer)
    if path and require("lazy_llm.config").options.reload then
      local before, now = seen[buffer], stamp(path)
      seen[buffer] = now
      if now and not vim.bo[buffer].modified then
        if thorough or now ~= before then
          reread(buffer, before == false)
        end
      elseif before ~= nil and now ~= before then
        warn_kept(path, now ~= false)
      end
    end
  end
end

local function soon()
  if not due then
    due = true
    vim.defer_fn(check, DEBOUNCE_MS)
  end
end

---@param path string
local function watch(path)
  local folder = vim.fs.dirname(vim.uv.fs_realpath(path) or path)
  if watchers and not watchers[folder] and vim.tbl_count(watchers) < MAX_FOLDERS then
    watchers[folder] = vim.uv.new_fs_event()
    watchers[folder]:start(folder, {}, soon)
  end
end

---@param buffer integer
local function note(buffer)
  local path = file(buffer)
  if path then
    seen[buffer] = stamp(path)
    watch(path)
  end
end

vim.iter(api.nvim_list_bufs()):each(note)
api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufWritePost", "BufFilePost" }, {
  group = api.nvim_create_augroup("lazy_llm.reload", {}),
  callback = function(event)
    note(event.buf)
  end,
})

---Reload an unmodified buffer if its file has changed, whatever the `reload` option says.
---@param buffer integer
function M.catch_up(buffer)
  if file(buffer) and not vim.bo[buffer].modified then
    local empty = api.nvim_buf_get_offset(buffer, api.nvim_buf_line_count(buffer)) <= 1
    reread(buffer, empty and vim.fn.getfsize(api.nvim_buf_get_name(buffer)) > 1)
  end
end

---We have written or removed these files ourselves, so the `reload` option has no say.
---@param paths string[] absolute
function M.rewritten(paths)
  local written = {}
  for _, path in ipairs(paths) do
    written[path], written[vim.fn.resolve(path)] = true, true
  end
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    local path = file(buffer)
    if
      path
      and (written[path] or written[vim.fn.resolve(path)])
      and not vim.bo[buffer].modified
    then
      seen[buffer] = stamp(path)
      if seen[buffer] then
        reread(buffer, true) -- its line ends or encoding may be other ones now
      elseif #vim.fn.win_findbuf(buffer) == 0 then
        pcall(vim.cmd.bdelete, { buffer, mods = { silent = true } })
      else
        -- Its windows stay, empty. No autocommand may fill it from a template for new files.
        pcall(api.nvim_buf_call, buffer, function()
          vim.cmd("silent noautocmd edit")
        end)
      end
    end
  end
end

---Called when any agent's state or queue changes.
---@param working boolean whether one is in a turn
function M.follow(working)
  vim.schedule(function() -- outside a turn too: a command such as /undo changes files
    check(true)
  end)
  if working and not watchers then
    watchers = {}
    vim.iter(api.nvim_list_bufs()):map(file):each(watch)
  elseif watchers and not working then
    for _, watcher in pairs(watchers) do
      watcher:close()
    end
    watchers = nil
  end
end

return M
