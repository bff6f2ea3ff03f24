---The prompt buffer: one for each project.
local api = vim.api
local Pad = require("lazy_llm.prompt.pad")
local completion = require("lazy_llm.prompt.completion")
local drafts = require("lazy_llm.prompt.drafts")
local folder = require("lazy_llm.project").folder
local origin = require("lazy_llm.context.origin")

local M = {}

local PREFIX = "lazy-llm://prompt"
local HEIGHT = 10
local HELP = "Prompt   :w send   CTRL-P/CTRL-N recall   / commands   @ paths%<"

---@type table<string, lazy_llm.Pad> by project
local pads = {}

---@param pad lazy_llm.Pad
local function bind_recall(pad)
  for key, by in pairs({ ["<C-p>"] = -1, ["<C-n>"] = 1 }) do
    local desc = by < 0 and "Recall an earlier prompt" or "Recall a later prompt"
    vim.keymap.set("n", key, function()
      pad:recall(by)
    end, { buffer = pad.buffer, desc = desc })
  end
end

---Fill the buffer. `:edit` comes here too.
---@param pad lazy_llm.Pad
local function load(pad)
  local buffer = pad.buffer
  local options = vim.bo[buffer]
  options.buftype = "acwrite"
  options.bufhidden = "hide"
  options.swapfile = false
  options.undofile = false
  options.undolevels, pad.recalling = -1, nil -- undo must not take the restored draft away
  pad:show(drafts.load(pad.project))
  options.undolevels = -123456 -- that is, the global value
  options.modified, vim.b[buffer].lazy_llm_project = false, pad.project
  require("lazy_llm.prompt.markdown")(buffer, function()
    options.omnifunc = "v:lua.require'lazy_llm.prompt.completion'.omnifunc"
    bind_recall(pad)
  end)
  completion.attach(buffer)
  api.nvim_buf_attach(buffer, false, {
    on_lines = function()
      pad:changed()
    end,
  })
end

---@param buffer integer
---@param project string
---@return lazy_llm.Pad
local function adopt(buffer, project)
  local pad, name = Pad.new(buffer, project), api.nvim_buf_get_name(buffer)
  pads[project] = pad
  load(pad)
  local handlers = {
    BufReadCmd = function()
      load(pad)
    end,
    BufUnload = function()
      pad:save()
    end,
    BufModifiedSet = function()
      pad:changed()
    end,
    BufWriteCmd = function(event)
      if event.match == name then
        pad:send()
      else -- `:write FILE`
        vim.fn.writefile(pad:lines(), event.match)
      end
    end,
  }
  for event, callback in pairs(handlers) do
    api.nvim_create_autocmd(event, { buffer = pad.buffer, callback = callback })
  end
  return pad
end

---@param project string
---@return lazy_llm.Pad
local function create(project)
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    if api.nvim_buf_get_name(buffer) == PREFIX .. project then -- left by `:bdelete`
      api.nvim_buf_delete(buffer, { force = true })
    end
  end
  if vim.o.autochdir and not pads[vim.fn.getcwd()] then
    drafts.move(vim.fn.getcwd(), project)
  end
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buffer, PREFIX .. project)
  return adopt(buffer, project)
end

---@param window integer
local function dress(window)
  local options = vim.wo[window][0]
  options.winbar, options.winfixheight, options.wrap, options.linebreak = HELP, true, true, true
  options.diff = false
  options.scrollbind = false
  options.cursorbind = false
  options.foldenable = false
  api.nvim_win_set_cursor(window, { api.nvim_buf_line_count(api.nvim_win_get_buf(window)), 0 })
end

---A restored session has only the buffer's name.
---@param buffer integer
function M.revive(buffer)
  if not vim.b[buffer].lazy_llm_project then
    vim.bo[buffer].buflisted = false
    adopt(buffer, api.nvim_buf_get_name(buffer):sub(#PREFIX + 1))
    vim.iter(vim.fn.win_findbuf(buffer)):each(dress)
  end
end

---@param project string
---@return lazy_llm.Pad
local function pad_of(project)
  local pad = pads[project]
  return pad and api.nvim_buf_is_loaded(pad.buffer) and pad or create(project)
end

---A window with an empty prompt buffer goes along to the new project. A draft stays with its own.
function M.follow_project()
  for _, window in ipairs(api.nvim_tabpage_list_wins(0)) do
    local pad = pads[vim.b[api.nvim_win_get_buf(window)].lazy_llm_project]
    local project = pad and folder(window)
    if pad and project ~= pad.project and not pad.sending and drafts.blank(pad:draft()) then
      -- 'winfixbuf' may forbid it.
      if pcall(api.nvim_win_set_buf, window, pad_of(project).buffer) then
        dress(window)
      end
    end
  end
end

---@param focus boolean
---@param project? string
---@param under? integer a window
---@return lazy_llm.Pad
---@return integer? window nil where none can open, as in the command-line window
local function show(focus, project, under)
  local pad = pad_of(project or folder())
  local window = vim.fn.bufwinid(pad.buffer)
  if window == -1 then
    -- Under the code and not across the tab, so that an agent's :terminal keeps its size.
    local code = under or origin.here().window
    local floating = api.nvim_win_get_config(code).relative ~= ""
    local height = math.max(2, math.min(HEIGHT, math.floor(api.nvim_win_get_height(code) / 2)))
    local place = { split = "below", win = floating and -1 or code, height = height }
    local opened, result = pcall(api.nvim_open_win, pad.buffer, false, place)
    if not opened then
      require("lazy_llm.notify").error(
        "the prompt buffer cannot be shown: " .. tostring(result),
        "prompt.unshown"
      )
      return pad, nil
    end
    window = result
    if folder(window) ~= pad.project then -- it has inherited another window's folder
      vim.fn.win_execute(window, "silent! lcd " .. vim.fn.fnameescape(pad.project))
    end
    dress(window)
  end
  if focus then
    pcall(api.nvim_set_current_win, window)
  end
  return pad, window
end

---@param project? string by default where the user works
---@param under? integer the window that it opens beneath, by default the code's
function M.open(project, under)
  show(true, project, under)
end

---@class lazy_llm.AppendOptions
---@field focus? boolean true by default
---@field hidden? boolean open no window for it
---@field project? string by default where the user works

---Add text on lines of its own, at the end.
---@param text string
---@param options? lazy_llm.AppendOptions
function M.append(text, options)
  options = options or {}
  local pad, window = pad_of(options.project or folder()), nil
  if not options.hidden then
    pad, window = show(options.focus ~= false, pad.project)
  end
  local first = drafts.blank(pad:draft()) and 0 or api.nvim_buf_line_count(pad.buffer)
  api.nvim_buf_set_lines(pad.buffer, first, -1, false, vim.split(text, "\n", { plain = true }))
  pad:save()
  if window then
    api.nvim_win_set_cursor(window, { api.nvim_buf_line_count(pad.buffer), #text })
  end
end

---Add lines that are sent only if edited, at the end. In a job it pauses.
---@param text string
function M.append_pulled(text)
  local pad, window = show(true)
  local count = api.nvim_buf_line_count(pad.buffer)
  require("lazy_llm.pull.writer").insert(pad.buffer, count, text, function()
    if window then
      api.nvim_win_set_cursor(window, { count + 1, 0 })
    end
  end)
  pad:save_in_slices()
end

---Take out a line that has not been sent, nor edited.
---@param line string
---@param project string
---@return boolean found
function M.retract(line, project)
  local pad = pad_of(project)
  local at = vim.fn.index(pad:lines(), line)
  if at >= 0 then
    api.nvim_buf_set_lines(pad.buffer, at, at + 1, false, {})
    pad:save()
  end
  return at >= 0
end

---Send the prompt buffer, which is the current one.
---@param now? boolean join a running turn
function M.send(now)
  pads[vim.b.lazy_llm_project]:send(now)
end

---@param _? nil
---@param options? lazy_llm.CallOptions
function M.reference(_, options)
  require("lazy_llm.prompt.add").reference(options)
end

return M
