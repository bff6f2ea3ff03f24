---A buffer that gets exactly what is typed: nothing completes, pairs, suggests or expands in it.
local api = vim.api

local M = {}

local SWITCHES = {
  completion = false, -- blink.cmp
  coc_suggest_disable = 1,
  codeium_enabled = false,
  copilot_enabled = false,
  copilot_suggestion_auto_trigger = false,
  minicompletion_disable = true,
  minipairs_disable = true,
}
-- What the plugins with no such switch act on. InsertEnter stays, for input methods.
local EVENTS = {
  "CursorHoldI",
  "CursorMoved",
  "CursorMovedI",
  "InsertCharPre",
  "TextChanged",
  "TextChangedI",
  "TextChangedP",
}

---@type string[]? those of EVENTS that the user was not ignoring already
local muted

---@param wanted boolean
local function mute(wanted)
  if wanted and not muted then
    local ignored = vim.split(vim.go.eventignore, ",")
    muted = vim.tbl_filter(function(event)
      return not vim.list_contains(ignored, event)
    end, EVENTS)
    vim.opt.eventignore:append(muted)
  elseif muted and not wanted then
    vim.opt.eventignore:remove(muted)
    muted = nil
  end
end

---@param lhs string
---@return string? key its first, if one presses that to write
local function writing_key(lhs)
  local key = lhs:match("^<[%w-]+.?>") or vim.fn.strcharpart(lhs, 0, 1)
  return (key == "<BS>" or key == "<Tab>" or vim.keycode(key):find("^[^%c\128]")) and key or nil
end

---A map's result does not go through 'keymap', so that is done here.
---@param lhs string
local function cover(lhs)
  vim.keymap.set("i", lhs, function()
    local translated = vim.bo.iminsert == 1 and not lhs:find("<")
    return translated
        and lhs:gsub("%g", function(key)
          local letter = vim.fn.maparg(key, "l")
          return letter ~= "" and letter or key
        end)
      or lhs
  end, { buffer = true, nowait = true, expr = true })
end

---Global maps cannot be switched off for one buffer, only covered. Those of CTRL and ALT keys stay.
---@param keys table<string, string>
local function cover_maps(keys)
  vim.cmd("imapclear <buffer> | iabclear <buffer>")
  local options, firsts = { buffer = true, nowait = true }, {}
  for _, map in ipairs(api.nvim_get_keymap("i")) do
    local key = writing_key(map.lhs)
    if key then
      firsts[key] = true
      cover(map.lhs)
    end
  end
  for key in pairs(firsts) do -- last, so that the "j" of "jk" is not held back
    cover(key)
  end
  for _, abbreviation in ipairs(vim.fn.maplist(1)) do
    -- It may be no word by this buffer's 'iskeyword', and then it does not expand here.
    pcall(vim.keymap.set, "ia", abbreviation.lhs, abbreviation.lhs, options)
  end
  for lhs, rhs in pairs(keys) do
    vim.keymap.set("i", lhs, rhs, options)
  end
end

---For the current buffer, until it is wiped out.
---@param keys table<string, string> its own Insert-mode maps
function M.keep(keys)
  local buffer = api.nvim_get_current_buf()
  local function switch_off()
    for name, value in pairs(SWITCHES) do
      vim.b[name] = value
    end
    vim.bo.textwidth, vim.bo.wrapmargin, vim.bo.formatoptions = 0, 0, ""
    if vim.fn.exists("+autocomplete") == 1 then
      vim.bo.autocomplete = false
    end
    if package.loaded.cmp then
      require("cmp").setup.buffer({ enabled = false })
    end
    cover_maps(keys)
  end
  switch_off()
  mute(true)

  local group = api.nvim_create_augroup("lazy_llm.plain", {})
  -- Plugins load, and map keys, on InsertEnter. This comes after it.
  api.nvim_create_autocmd("ModeChanged", {
    group = group,
    pattern = "n*:[iR]",
    callback = function()
      if api.nvim_get_current_buf() == buffer then
        switch_off()
      end
    end,
  })
  -- SafeState catches a `:noautocmd` move to another window.
  api.nvim_create_autocmd({ "BufEnter", "SafeState" }, {
    group = group,
    callback = function()
      mute(api.nvim_get_current_buf() == buffer)
      if not api.nvim_buf_is_valid(buffer) then
        api.nvim_del_augroup_by_id(group)
      end
    end,
  })
end

return M
