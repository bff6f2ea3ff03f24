---The lualine component "lazy_llm". Only lualine loads this file.
local Component = require("lualine.component"):extend()

---The states that stand out, and the highlight that gives each its colour.
local COLOURS = { OPENING = "Comment", BUSY = "DiagnosticInfo", WAITING = "DiagnosticWarn" }

---@param options { detail?: boolean, colored?: boolean }
function Component:init(options)
  Component.super.init(self, options)
  self.colours = {}
  for state, group in pairs(options.colored == false and {} or COLOURS) do
    self.colours[state] = self:create_hl(function()
      local colour = vim.api.nvim_get_hl(0, { name = group, link = false }).fg
      return { fg = colour and ("#%06x"):format(colour) }
    end, state)
  end
  vim.api.nvim_create_autocmd("User", { -- lualine would notice only at its next tick
    group = vim.api.nvim_create_augroup("lazy_llm.lualine", {}),
    pattern = "LazyLlmState",
    callback = function()
      require("lualine").refresh()
    end,
  })
end

---@return string
function Component:update_status()
  local state = package.loaded["lazy_llm.state"] -- until it is loaded, there is no target
  local line = state and state.line(self.options.detail) or ""
  local colour = line ~= "" and self.colours[state.status().state]
  return colour and self:format_hl(colour) .. line or line
end

return Component
