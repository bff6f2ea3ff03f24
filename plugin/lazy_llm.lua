if vim.g.loaded_lazy_llm then
  return
end
vim.g.loaded_lazy_llm = true

local api = vim.api

---@param name string a function of lazy_llm.commands
---@return function
local function lazily(name)
  return function(...)
    return require("lazy_llm.commands")[name](...)
  end
end

local function define_commands()
  api.nvim_create_user_command(
    "LlmSend",
    lazily("send"),
    { nargs = "?", range = true, bang = true, desc = "Send a prompt; with !, into a running turn" }
  )
  api.nvim_create_user_command(
    "LlmPull",
    lazily("pull"),
    { nargs = "?", desc = "Pull responses: N or START:END" }
  )
  api.nvim_create_user_command(
    "Llm",
    lazily("run"),
    { nargs = "*", bang = true, range = true, complete = lazily("complete"), desc = "lazy-llm" }
  )
end
define_commands()

for name, action in pairs(require("lazy_llm.actions")) do
  local function press()
    require("lazy_llm.commands").press(name)
  end
  local plug, options = "<Plug>(lazy-llm-" .. name .. ")", { callback = press, desc = action.desc }
  api.nvim_set_keymap("n", plug, "", options)
  if action.visual then
    api.nvim_set_keymap("x", plug, "", options)
  end
end

local group = api.nvim_create_augroup("lazy_llm", {})
-- After :UpdateRemotePlugins the manifest replaces our commands with ones that would
-- start the shared host.
api.nvim_create_autocmd(
  "SourcePost",
  { group = group, pattern = "*/rplugin.vim", callback = define_commands }
)
api.nvim_create_autocmd("SessionLoadPost", {
  group = group,
  pattern = { "lazy-llm://prompt/*", "lazy-llm://chat/*" },
  callback = function(event)
    require("lazy_llm." .. event.match:match("://(%a+)")).revive(event.buf)
  end,
})
-- Before the first change of folder, to learn which project the editor leaves.
api.nvim_create_autocmd("DirChangedPre", {
  group = group,
  once = true,
  callback = function()
    require("lazy_llm.project")
  end,
})
-- Undo must know the user's saves from an agent's, in whichever editor they are made.
api.nvim_create_autocmd({
  "BufWritePre",
  "BufWritePost",
  "FileWritePre",
  "FileWritePost",
  "FileAppendPre",
  "FileAppendPost",
}, {
  group = group,
  callback = function(event)
    pcall(function() -- nothing may disturb a save
      local saves = require("lazy_llm.changes.saves")
      saves[vim.endswith(event.event, "Pre") and "before" or "after"](event.match)
    end)
  end,
})
api.nvim_create_autocmd("TermOpen", {
  group = group,
  callback = function(event)
    require("lazy_llm.terminal.adopt").consider(event.buf)
  end,
})
