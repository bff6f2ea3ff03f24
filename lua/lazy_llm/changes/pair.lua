---One changed file as two sides: as it would be without the turns, and as it is now.
local api = vim.api
local hunks = require("lazy_llm.changes.hunks")
local reload = require("lazy_llm.reload")

local MIXED = "hunks may hold your own work"

---@class lazy_llm.Base the host's answer to "changes.base"
---@field text? string nil where there would be no file
---@field exact boolean
---@field binary boolean

---@class lazy_llm.Side
---@field label string
---@field lines string[] unused where there is a buffer
---@field buffer? integer the file's own

---@class lazy_llm.Pair
---@field path string absolute
---@field before lazy_llm.Side
---@field now lazy_llm.Side
---@field whole boolean it can only be reverted as a whole
---@field ended boolean whether the last line of `before` has a line end
---@field stamp string|false the file on disk that `before` was worked out from
local Pair = {}
Pair.__index = Pair

---@param path string
---@return integer? buffer
local function load(path)
  local short = vim.fn.fnamemodify(path, ":.")
  local buffer, messages = vim.fn.bufadd(short:find("^~") and path or short), vim.o.shortmess
  vim.opt.shortmess:append("A") -- another editor's swap file must not stop the review
  pcall(vim.fn.bufload, buffer)
  vim.o.shortmess = messages
  reload.catch_up(buffer)
  return api.nvim_buf_is_loaded(buffer) and buffer or nil
end

---@param path string
---@param base lazy_llm.Base
---@param stamp string|false taken before the base was asked for
---@param peek? boolean load no buffer for it
---@return lazy_llm.Pair
function Pair.new(path, base, stamp, peek)
  local kind, now = (vim.uv.fs_lstat(path) or {}).type, { label = "Now", lines = {} }
  if kind == "link" then
    now = { label = "Now: a symbolic link", lines = hunks.decode(vim.uv.fs_readlink(path) or "") }
  elseif kind ~= "file" then
    now.label = "Now: no file"
  elseif base.binary then
    now.label = ("Now: binary, %d bytes"):format(vim.fn.getfsize(path))
  elseif peek and vim.fn.bufloaded(path) == 0 then
    now.lines = hunks.decode(require("lazy_llm.changes.saves").read(path) or "")
  else
    now.buffer = load(path)
  end
  local lines, ended = hunks.decode(not base.binary and base.text or "", now.buffer)
  -- It is reverted, or only its mode or its line ends have changed.
  local same = now.buffer and vim.deep_equal(lines, hunks.lines(now.buffer))
  local mixed = not base.exact and now.buffer and "; " .. MIXED or ""
  local label = (not base.text and "Before: no file" .. mixed)
    or (base.binary and ("Before: binary, %d bytes"):format(#base.text))
    or (same and "Before: the same lines")
    or (base.exact and "Before" or "Before: " .. MIXED)
  return setmetatable({
    path = path,
    before = { label = label, lines = lines },
    now = now,
    whole = not (now.buffer and base.text),
    ended = ended,
    stamp = stamp,
  }, Pair)
end

---@return boolean
function Pair:stale()
  return reload.stamp(self.path) ~= self.stamp
end

---@return string[]
function Pair:lines()
  return self.now.buffer and hunks.lines(self.now.buffer) or self.now.lines
end

---@return lazy_llm.Hunk[]
function Pair:hunks()
  return hunks.between(self.before.lines, self:lines())
end

---Put a hunk's old lines in the file's buffer, and save that unless it had unsaved changes.
---@param hunk lazy_llm.Hunk
---@return boolean saved
function Pair:revert(hunk)
  local buffer = self.now.buffer --[[@as integer]]
  local options, before, now = vim.bo[buffer], hunk.before, hunk.now
  local unsaved, fixing = options.modified, options.fixendofline
  local lines = vim.list_slice(self.before.lines, before.first, before.first + before.count - 1)
  local last = now.first + now.count > #self:lines()
  api.nvim_buf_set_lines(
    buffer,
    now.first - 1,
    last and -1 or now.first + now.count - 1,
    false,
    lines
  )
  if last then
    options.endofline = self.ended
  end
  if unsaved then
    return false
  end
  options.fixendofline = false -- a missing last line end is no part of this hunk
  local saved, problem = pcall(api.nvim_buf_call, buffer, function()
    vim.cmd("silent write")
  end)
  options.fixendofline = fixing
  return saved or error(problem, 0)
end

return Pair
