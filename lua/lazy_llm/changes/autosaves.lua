---Finds the saves that raise no event, while one of this editor's agents works.
---Auto-save often makes them: `autocmd InsertLeave * update` does, for want of `++nested`.
local api = vim.api
local saves = require("lazy_llm.changes.saves")
local stamp = require("lazy_llm.reload").stamp

local M = {}

---@class lazy_llm.Watched a buffer's file, as it was last seen
---@field path string
---@field stamp string|false
---@field bytes? string
---@field writes integer how often the buffer has been written

---@type table<integer, lazy_llm.Watched> the buffers that the user has been in during the turn
local watched = {}
---@type table<string, uv.uv_fs_event_t>? by folder, while an agent works
local watchers

---@param buffer integer
---@param path string
---@return lazy_llm.Watched
local function look(buffer, path)
  local writes = vim.fn.undotree(buffer).save_last
  return { path = path, stamp = stamp(path), bytes = saves.read(path), writes = writes }
end

local function check()
  for buffer, old in pairs(watched) do
    if not api.nvim_buf_is_loaded(buffer) then
      watched[buffer] = nil
    elseif stamp(old.path) ~= old.stamp then
      local new = look(buffer, old.path)
      watched[buffer] = new
      if new.writes > old.writes and new.bytes and (old.bytes or not old.stamp) then
        saves.log(old.path, old.bytes, new.bytes)
      end
    end
  end
end

---@param buffer integer
local function watch(buffer)
  local name = api.nvim_buf_get_name(buffer)
  if not watchers or vim.bo[buffer].buftype ~= "" or name:sub(1, 1) ~= "/" then
    return
  end
  local path = vim.fn.resolve(name)
  local folder = vim.fs.dirname(path)
  watched[buffer] = look(buffer, path)
  if not watchers[folder] then
    watchers[folder] = vim.uv.new_fs_event()
    watchers[folder]:start(folder, {}, vim.schedule_wrap(check))
  end
end

local function start()
  watchers = {}
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    if vim.bo[buffer].modified or buffer == api.nvim_get_current_buf() then
      watch(buffer)
    end
  end
  api.nvim_create_autocmd({ "BufEnter", "BufWritePost" }, {
    group = api.nvim_create_augroup("lazy_llm.changes.autosaves", {}),
    callback = function(event)
      if event.event == "BufWritePost" or not watched[event.buf] then -- that save has been logged
        watch(event.buf)
      end
    end,
  })
end

---@param working boolean whether an agent is in a turn
function M.follow(working)
  if working and not watchers then
    start()
  elseif watchers and not working then
    api.nvim_del_augroup_by_name("lazy_llm.changes.autosaves")
    for _, watcher in pairs(watchers) do
      watcher:close()
    end
    watched, watchers = {}, nil
  end
end

return M
