---The default keys.
local M = {}

local PREFIX = "<leader>llm"

---@type { mode: string, lhs: string, rhs: string }[]
local bound = {}

---@param mode string
---@param key string
---@param rhs string
---@param desc string
local function map(mode, key, rhs, desc)
  -- <unique> fails where the user has a map, and costs less than asking first.
  local options = { unique = true, desc = "lazy-llm: " .. desc }
  if pcall(vim.api.nvim_set_keymap, mode, PREFIX .. key, rhs, options) then
    bound[#bound + 1] = { mode = mode, lhs = PREFIX .. key, rhs = rhs }
  end
end

---@param wanted? boolean
function M.bind(wanted)
  for _, old in ipairs(bound) do
    if vim.fn.maparg(old.lhs, old.mode) == old.rhs then
      vim.api.nvim_del_keymap(old.mode, old.lhs)
    end
  end
  bound = {}
  if not wanted then
    return
  end
  for name, action in pairs(require("lazy_llm.actions")) do
    if action.key then
      map("n", action.key, "<Plug>(lazy-llm-" .. name .. ")", action.desc)
      if action.visual then
        map("x", action.key, "<Plug>(lazy-llm-" .. name .. ")", action.desc)
      end
    end
  end
  for number = 1, 9 do
    map("n", tostring(number), "<Cmd>LlmPull " .. number .. "<CR>", "Pull response " .. number)
  end
end

return M
