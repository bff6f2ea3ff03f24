---A request in a tab page of its own: a proposal beside its file in diff mode, or a plan.
---Every buffer here is a copy, so no key can change a file or the user's buffer of it.
local api = vim.api
local colours = require("lazy_llm.questions.colours")
local preview = require("lazy_llm.questions.preview")
local way_to = require("lazy_llm.keys").way_to

local M = {}

---@class lazy_llm.View
---@field buffers integer[] the last has the proposal or the plan
---@field back integer the window that it was opened from
---@field base? string[] the file on disk that the proposal was made from
---@field original? string[] what the agent wrote, while the user's version can be read

---@param dialog lazy_llm.Dialog
---@return boolean
function M.possible(dialog)
  local shown = dialog.progress:current().preview
  return shown ~= nil and (shown.plan or preview.comparable(shown)[1]) ~= nil
end

---@param dialog lazy_llm.Dialog
---@return boolean whether it is in this tab page
function M.in_use(dialog)
  return vim.iter(dialog.view and dialog.view.buffers or {}):any(function(buffer)
    return vim.fn.bufwinid(buffer) ~= -1
  end)
end

---Note what the user has made of it so far.
---@param dialog lazy_llm.Dialog
function M.read(dialog)
  local view = dialog.view
  if view and view.original then
    local lines = api.nvim_buf_get_lines(view.buffers[#view.buffers], 0, -1, false)
    local same = table.concat(lines, "\n") == table.concat(view.original, "\n")
    dialog.progress.draft, dialog.progress.base = not same and lines or nil, view.base
  end
end

---@param dialog lazy_llm.Dialog
function M.close(dialog)
  local view, here = dialog.view, M.in_use(dialog)
  if not view then
    return
  end
  M.read(dialog)
  dialog.view = nil
  if here and api.nvim_win_is_valid(view.back) then
    vim.cmd.stopinsert()
    pcall(api.nvim_set_current_win, view.back)
  end
  for _, buffer in ipairs(view.buffers) do
    pcall(api.nvim_buf_delete, buffer, { force = true }) -- the user may have closed one
  end
end

---For a request that is gone. It stays open if the user is writing in it, or their next keys would
---land in their code.
---@param dialog lazy_llm.Dialog
---@return boolean stays
function M.outlive(dialog)
  M.read(dialog)
  local view = dialog.view
  local window = view and view.original and vim.fn.bufwinid(view.buffers[#view.buffers]) or -1
  if window ~= -1 and (dialog.progress.draft or vim.fn.mode() ~= "n") then
    vim.wo[window][0].winbar = "This is no longer asked   q close"
    return true
  end
  M.close(dialog)
  return false
end

---@param name string
---@param lines string[]
---@param editable boolean
---@return integer buffer
local function hold(name, lines, editable)
  local buffer = api.nvim_create_buf(false, true)
  local options = vim.bo[buffer]
  options.modeline, options.undofile, options.undolevels = false, false, -1
  api.nvim_buf_set_name(buffer, ("lazy-llm://request/%d/%s"):format(buffer, name))
  api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  options.undolevels = -123456 -- that is, the global value
  options.modifiable = editable
  if editable then -- so that the habit of `:wq` works
    options.buftype, options.modified = "acwrite", false
    api.nvim_create_autocmd("BufWriteCmd", {
      buffer = buffer,
      callback = function(event)
        if event.match ~= api.nvim_buf_get_name(buffer) then -- `:write FILE`
          vim.fn.writefile(api.nvim_buf_get_lines(buffer, 0, -1, false), event.match)
        end
        options.modified = false
      end,
    })
  end
  return buffer
end

---@param ... string
local function label(...)
  vim.wo[0][0].winbar = table.concat({ ... }, "   "):gsub("%%", "%%%%") .. "%<"
end

---@param lines string[]
---@return integer[] buffers
local function show_plan(lines)
  local buffer = hold("plan", lines, true)
  require("lazy_llm.ui.tab").open(buffer)
  vim.bo.filetype = "markdown"
  vim.bo.textwidth = 0
  local options = vim.wo[0][0]
  options.wrap, options.linebreak, options.breakindent = true, true, true
  options.conceallevel, options.foldenable, options.diff = 0, false, false
  label("Write comments between the lines", way_to("deny") .. " send back", "q choices")
  return { buffer }
end

---@param file lazy_llm.ProposedFile
---@param lines string[] the proposal
---@param several boolean
---@return integer[] buffers
local function show_diff(file, lines, several)
  local name = vim.fs.basename(file.name)
  local buffers = {
    hold("on-disk/" .. name, file.before, false),
    hold("proposed/" .. name, lines, file.amendable),
  }
  -- Only the syntax: a filetype would start language servers and linters, which may run the text.
  local syntax = colours.filetype(file.name, buffers[2])
  require("lazy_llm.ui.tab").open(buffers[1])
  vim.bo.syntax = syntax
  vim.cmd.diffthis()
  label("On disk: " .. file.name, several and "<Tab> next file" or nil)
  api.nvim_open_win(buffers[2], true, { split = "right" })
  vim.bo.syntax = syntax
  vim.bo.expandtab = not vim.iter(lines):any(function(line)
    return vim.startswith(line, "\t")
  end)
  vim.cmd.diffthis()
  local allow = way_to("allow") .. " allow"
  if file.amendable then
    label("Editable", "q back", "do drop a hunk", allow)
  else
    label("Read-only", "q back", allow)
  end
  if vim.fn.diff_hlID(1, 1) == 0 then
    vim.cmd("silent! normal! ]c")
  end
  return buffers
end

---@param dialog lazy_llm.Dialog
---@param closed fun(by_key: boolean) called once the user has closed it
---@param number? integer which of its files
function M.open(dialog, closed, number)
  M.close(dialog)
  local shown, draft =
    assert(dialog.progress:current().preview, "no preview"), dialog.progress.draft
  local files, back = preview.comparable(shown), api.nvim_get_current_win()
  local file = files[number or 1]
  local lines = assert(draft or shown.plan or file.after, "nothing to open")
  local view = {
    back = back,
    base = draft and dialog.progress.base or file and file.before,
    original = shown.plan or file.amendable and file.after or nil,
    buffers = shown.plan and show_plan(lines) or show_diff(file, lines, #files > 1),
  }
  dialog.view = view

  ---@param by_key boolean
  local function leave(by_key)
    if dialog.view == view then
      M.close(dialog)
      closed(by_key)
    end
  end
  for _, buffer in ipairs(view.buffers) do
    api.nvim_create_autocmd({ "BufWinLeave", "BufUnload" }, {
      buffer = buffer,
      callback = function()
        if dialog.view == view then
          M.read(dialog)
          view.original = nil -- the buffer may be empty from now on
          vim.schedule(function()
            leave(false)
          end)
        end
      end,
    })
    vim.keymap.set("n", "q", function()
      leave(true)
    end, { buffer = buffer, nowait = true, desc = "Back to the dialog" })
    if #files > 1 then
      vim.keymap.set("n", "<Tab>", function()
        M.open(dialog, closed, (number or 1) % #files + 1)
      end, { buffer = buffer, desc = "Next file" })
    end
  end
end

return M
