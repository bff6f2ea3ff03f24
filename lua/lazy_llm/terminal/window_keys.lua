---The `window_keys` option: leaving an agent's :terminal without CTRL-\ CTRL-N.
local api = vim.api

local M = {}

local LEAVE = "<C-\\><C-n>"

---@param buffer integer
local function type_on_return(buffer)
  local window = api.nvim_get_current_win()
  api.nvim_create_autocmd("WinEnter", {
    group = api.nvim_create_augroup("lazy_llm.window_keys." .. buffer, {}),
    buffer = buffer,
    once = true,
    callback = vim.schedule_wrap(function() -- a plugin may only be passing through
      if api.nvim_get_current_win() == window and api.nvim_get_current_buf() == buffer then
        vim.cmd.startinsert()
      end
    end),
  })
end

---@param buffer integer
function M.bind(buffer)
  local keys = {
    ["<C-w>"] = function()
      type_on_return(buffer)
      return LEAVE .. "<C-w>"
    end,
    ["<C-w>."] = function()
      return "<C-w>"
    end,
  }
  for side in ("hjkl"):gmatch(".") do
    local key = ("<C-%s>"):format(side)
    keys[key] = function()
      if vim.fn.winnr(side) == vim.fn.winnr() then
        return key -- agents use these too, as CTRL-J for a new line
      end
      type_on_return(buffer)
      return LEAVE .. "<C-w>" .. side
    end
  end
  api.nvim_buf_call(buffer, function()
    for key, action in pairs(keys) do
      if vim.fn.maparg(key, "t") == "" then
        vim.keymap.set(
          "t",
          key,
          action,
          { buffer = buffer, expr = true, desc = "lazy-llm: Window" }
        )
      end
    end
  end)
end

return M
