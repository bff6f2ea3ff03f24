---The default keys.
local api = vim.api

local M = {}

---@alias lazy_llm.Bound { mode: string, key: string, rhs: string, desc: string }

local prefix = "<leader>llm"
---@type lazy_llm.Bound[]
local bound = {}

---@param mode string
---@param key string
---@param rhs string
---@param desc string
local function map(mode, key, rhs, desc)
  -- <unique> fails where the user has a map, and costs less than asking first.
  local options = { unique = true, desc = "lazy-llm: " .. desc }
  if pcall(api.nvim_set_keymap, mode, prefix .. key, rhs, options) then
    bound[#bound + 1] = { mode = mode, key = key, rhs = rhs, desc = desc }
  end
end

---@param wanted? boolean|{ prefix?: string }
function M.bind(wanted)
  for _, old in ipairs(bound) do
    if vim.fn.maparg(prefix .. old.key, old.mode) == old.rhs then
      api.nvim_del_keymap(old.mode, prefix .. old.key)
    end
  end
  bound = {}
  prefix = type(wanted) == "table" and wanted.prefix or "<leader>llm"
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
  vim.schedule(function() -- by when the other plugins of the start-up are there
    require("lazy_llm.which_key").announce(prefix, bound)
  end)
end

---@param action string
---@return string way its default key if that is bound, or else its command
function M.way_to(action)
  local key = prefix .. require("lazy_llm.actions")[action].key
  return vim.fn.maparg(key, "n") == "<Plug>(lazy-llm-" .. action .. ")" and key or ":Llm " .. action
end

return M
