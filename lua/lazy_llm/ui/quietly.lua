---Changing windows behind the user's back, whatever their autocommands do when a
---terminal comes or goes.
local api = vim.api

local M = {}

-- The user enters and leaves nothing, so `BufLeave term://* stopinsert` and its like must not run.
-- Nor must `TermClose * bdelete!`, which would take the buffer that they are editing.
local IGNORED = { "BufEnter", "BufLeave", "WinEnter", "WinLeave", "TermClose" }

---A `:startinsert` takes effect later, in whichever window is current by then. Call it off.
---@param window integer
local function stay_out_of_insert(window)
  local typing = api.nvim_get_mode().mode:find("^[iRt]") or vim.fn.getcmdtype() == "="
  if not typing and api.nvim_get_current_win() == window then
    vim.cmd.stopinsert()
  end
end

---Run it, and leave the user's mode and pending keys as they were.
---@param change function
---@return boolean ok
---@return any result or the error
function M.try(change)
  local window, ignored = api.nvim_get_current_win(), vim.o.eventignore
  local resumes = api.nvim_get_mode().mode:find("^n[it].") -- after CTRL-O
  vim.opt.eventignore:append(IGNORED)
  vim.fn.inputsave() -- so that keys fed meanwhile are dropped
  local ok, result = pcall(change)
  vim.fn.inputrestore()
  vim.o.eventignore = ignored
  if api.nvim_get_current_win() ~= window then
    api.nvim_exec_autocmds({ "WinEnter", "BufEnter" }, { modeline = false }) -- theirs has closed
  elseif not resumes then
    stay_out_of_insert(window)
    vim.schedule(function() -- after any that an autocommand has scheduled
      stay_out_of_insert(window)
    end)
  end
  return ok, result
end

---While the command-line window is open, no other can open or close.
---@param retry function called once it has closed
---@return boolean postponed
function M.postpone(retry)
  if vim.fn.getcmdwintype() == "" then
    return false
  end
  api.nvim_create_autocmd("CmdwinLeave", {
    once = true,
    callback = function()
      vim.schedule(retry)
    end,
  })
  return true
end

return M
