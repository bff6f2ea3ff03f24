---The text of one project's prompt buffer: keeping it, sending it, and recalling earlier prompts.
local api = vim.api
local drafts = require("lazy_llm.prompt.drafts")
local notify = require("lazy_llm.notify")
local pulled = require("lazy_llm.pull.pulled")
local slices = require("lazy_llm.slices")

local SAVE_MS = 100

---@class lazy_llm.Pad
---@field buffer integer
---@field project string
---@field recalling? { paths: string[], at: integer, aside: lazy_llm.Draft, shown?: string[] }
---@field sending? boolean
---@field again? boolean `:w` came while the host had not yet answered
---@field due? boolean a save is pending
---@field saving? lazy_llm.Job a long draft takes several slices
---@field warned? boolean
local Pad = {}
Pad.__index = Pad

---@param buffer integer
---@param project string
---@return lazy_llm.Pad
function Pad.new(buffer, project)
  return setmetatable({ buffer = buffer, project = project }, Pad)
end

---@return string[]
function Pad:lines()
  return api.nvim_buf_get_lines(self.buffer, 0, -1, false)
end

---In a job it pauses.
---@return lazy_llm.Draft
function Pad:draft()
  local draft, is_pulled = { lines = {}, pulled = {} }, pulled.rows(self.buffer)
  for first, last in slices.ranges(api.nvim_buf_line_count(self.buffer)) do
    vim.list_extend(draft.lines, api.nvim_buf_get_lines(self.buffer, first - 1, last, false))
    for row = first, last do
      draft.pulled[#draft.pulled + 1] = is_pulled[row] and row or nil
    end
  end
  return draft
end

---@param draft lazy_llm.Draft
function Pad:show(draft)
  local is_pulled, own, runs = {}, {}, {}
  for _, row in ipairs(draft.pulled) do
    is_pulled[row] = true
  end
  for row, line in ipairs(draft.lines) do
    runs[#runs + 1] = is_pulled[row] and not is_pulled[row - 1] and { row = row } or nil
    table.insert(is_pulled[row] and runs[#runs] or own, line)
  end
  api.nvim_buf_set_lines(self.buffer, 0, -1, false, own)
  for _, run in ipairs(runs) do
    require("lazy_llm.pull.writer").insert(self.buffer, run.row - 1, table.concat(run, "\n"))
  end
end

---A save that is under way would write an older text over a newer one.
function Pad:stop_saving()
  if self.saving then
    self.saving.cancel()
    self.saving = nil
  end
end

function Pad:save_in_slices()
  self.saving = slices.run(function()
    self:save()
  end)
end

function Pad:save()
  self:stop_saving()
  self.due = false
  if not api.nvim_buf_is_loaded(self.buffer) then
    return
  end
  local draft, recalling = self:draft(), self.recalling
  if recalling then
    draft = vim.deep_equal(draft.lines, recalling.shown) and recalling.aside
      or drafts.join({ recalling.aside, draft })
  end
  local written, problem = drafts.save(self.project, draft)
  if not written and not self.warned then
    notify.error("the draft cannot be saved: " .. problem, "draft.unsaved")
  end
  self.warned = not written
end

function Pad:changed()
  -- Never modified, so that `:wall`, 'autowrite' and auto-save plugins send nothing,
  -- and `:qall` asks nothing.
  vim.bo[self.buffer].modified = false
  self:stop_saving()
  if not self.due then
    self.due = true
    vim.defer_fn(function()
      if self.due then
        self:save_in_slices()
      end
    end, SAVE_MS)
  end
end

---@param by integer -1 for an earlier prompt; past the latest is the draft
function Pad:recall(by)
  local recalling = self.recalling
  if not recalling then
    local paths = drafts.sent(self.project)
    recalling = { paths = paths, at = #paths + 1, aside = self:draft() }
  end
  local at = recalling.at + by
  if at < 1 or at > #recalling.paths + 1 then
    notify.info(
      by < 0 and "there is no earlier prompt" or "there is no later prompt",
      "recall.none"
    )
    return
  elseif recalling.shown and not vim.deep_equal(self:lines(), recalling.shown) then
    -- An edit of a recalled prompt is a draft too.
    recalling.aside = drafts.join({ recalling.aside, self:draft() })
  end
  local path = recalling.paths[at]
  self:show(path and (drafts.recall(path) or { lines = {}, pulled = {} }) or recalling.aside)
  recalling.at, recalling.shown = at, self:lines()
  self.recalling = path and recalling or nil
end

---Take out what was sent. What has been typed after it meanwhile stays.
---@param sent string
function Pad:clear(sent)
  local now = table.concat(self:lines(), "\n")
  if vim.startswith(now, sent) then
    local rest = {
      lines = vim.split(now:sub(#sent + 1):gsub("^\n+", ""), "\n", { plain = true }),
      pulled = {},
    }
    self:show(drafts.join(self.recalling and { self.recalling.aside, rest } or { rest }))
    self.recalling = nil
    self:save()
  end
end

---@param now? boolean join a running turn
function Pad:send(now)
  if self.sending then
    self.again = true
    return
  end
  self:save()
  local whole, own = table.concat(self:lines(), "\n"), pulled.own_lines(self.buffer)
  local text = table.concat(own, "\n"):gsub("^%s*\n", ""):gsub("\n%s*$", "")
  self.sending, self.again = true, false
  require("lazy_llm.send").compose(text, nil, {
    placeholders = true,
    commands = true,
    held = true,
    now = now,
    project = self.project,
    done = function(safe)
      self.sending = false
      if not safe then
        return
      end
      drafts.remember(self.project, own)
      if api.nvim_buf_is_loaded(self.buffer) then
        local aside = self.recalling
        self:clear(whole)
        vim.schedule(require("lazy_llm.prompt").follow_project)
        if self.again and not aside and not drafts.blank(self:draft()) then
          self:send()
        end
      else
        drafts.save(
          self.project,
          self.recalling and self.recalling.aside or { lines = {}, pulled = {} }
        )
        self.recalling = nil
      end
    end,
  })
end

return Pad
