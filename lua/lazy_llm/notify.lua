---Notices. Each has a dotted kind, such as "prompt.empty", so that nothing need compare its words.
local M = {}

---@class lazy_llm.Problem a notice that has yet to be raised
---@field message string
---@field kind? string

---Neovim's own vim.notify stops at a hit-enter prompt for a long message, or a second one. That
---would take the user's next key and hold up every :terminal agent, so in its place a notice goes
---to a float and to :messages.
---@param message string
---@param level integer
---@param kind? string
local function deliver(message, level, kind)
  if
    not debug.getinfo(vim.notify, "S").source:find("vim/_", 1, true)
    or #vim.api.nvim_list_uis() == 0
  then
    vim.notify(message, level, { lazy_llm_kind = kind })
    return
  end
  vim.g.lazy_llm_notice = vim.split(message:gsub("%z", " "), "\n", { plain = true })
  -- A redraw in the same command is what cancels the prompt.
  vim.cmd("echomsg join(g:lazy_llm_notice, '; ') | redraw | echo '' | unlet g:lazy_llm_notice")
  require("lazy_llm.ui.toast").show(message, level)
end

---Scheduled, because an error notice inside a command is raised as an exception with a traceback.
---@param level integer
---@return fun(message: string, kind?: string)
local function at(level)
  return function(message, kind)
    vim.schedule(function()
      deliver("lazy-llm: " .. message, level, kind)
    end)
  end
end

M.info = at(vim.log.levels.INFO)
M.warn = at(vim.log.levels.WARN)
M.error = at(vim.log.levels.ERROR)

return M
