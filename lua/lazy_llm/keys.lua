---The default keys.
local api = vim.api

local M = {}

---@alias lazy_llm.Bound { mode: string, key: string, rhs: string, desc: string }

local prefix = "<leader>llm"
---@type lazy_llm.Bound[]
local bound = {}

---Neovim 0.10 shows the error of a <unique> map even under pcall, so we ask first.
---@param mode string
---@return table<string, true> keys of the user's global maps, if any is near the prefix
local function mapped(mode)
  if vim.fn.mapcheck(prefix, mode) == "" then
    return {}
  end
  local keys = {}
  for _, own in ipairs(api.nvim_get_keymap(mode)) do
    keys[vim.keycode(own.lhs)] = true
  end
  return keys
end

---@param taken table<string, table<string, true>> the user's keys, by mode
---@param mode string
---@param key string
---@param rhs string
---@param desc string
local function map(taken, mode, key, rhs, desc)
  local free = not (next(taken[mode]) and taken[mode][vim.keycode(prefix .. key)])
  local options = { desc = "lazy-llm: " .. desc }
  if free and pcall(api.nvim_set_keymap, mode, prefix .. key, rhs, options) then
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
  local taken = { n = mapped("n"), x = mapped("x") }
  for name, action in pairs(require("lazy_llm.actions")) do
    if action.key then
      map(taken, "n", action.key, "<Plug>(lazy-llm-" .. name .. ")", action.desc)
      if action.visual then
        map(taken, "x", action.key, "<Plug>(lazy-llm-" .. name .. ")", action.desc)
      end
    end
  end
  for number = 1, 9 do
    map(
      taken,
      "n",
      tostring(number),
      "<Cmd>LlmPull " .. number .. "<CR>",
      "Pull response " .. number
    )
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
