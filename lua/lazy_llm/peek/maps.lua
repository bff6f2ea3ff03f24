---Setting the user's Terminal-mode maps aside in one buffer.
local api = vim.api

local M = {}

---@param buffer integer
---@param own? table<string, function> maps of ours
---@return function restore
function M.suspend(buffer, own)
  local saved = api.nvim_buf_get_keymap(buffer, "t")
  local function clear()
    vim.cmd.tmapclear("<buffer>")
  end
  api.nvim_buf_call(buffer, clear)
  -- Each stands for itself. So does its first key, mapped last, so as not to wait for a second.
  local wholes, firsts = {}, {}
  for _, map in ipairs(api.nvim_get_keymap("t")) do
    local keys = vim.fn.keytrans(map.lhsraw)
    if not (keys:find("^<Plug>") or keys:find("^<SNR>")) then
      local first = keys:match("^<[^<>]+>") or vim.fn.strcharpart(keys, 0, 1)
      wholes[#wholes + 1] = keys ~= first and keys or nil
      firsts[#firsts + 1] = first
    end
  end
  for _, keys in ipairs(vim.list_extend(wholes, firsts)) do
    vim.keymap.set("t", keys, keys, { buffer = buffer, nowait = true })
  end
  for key, action in pairs(own or {}) do
    vim.keymap.set("t", key, action, { buffer = buffer, nowait = true })
  end
  return function()
    if api.nvim_buf_is_loaded(buffer) then
      api.nvim_buf_call(buffer, function()
        clear()
        for _, map in ipairs(saved) do
          vim.fn.mapset(map)
        end
      end)
    end
  end
end

return M
