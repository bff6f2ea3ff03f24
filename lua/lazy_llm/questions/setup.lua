---`:Llm setup`: shows what a hand-started agent needs in its config, and writes it on `y`.
local api = vim.api
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")

local M = {}

---@param name? string
---@param plan { agent: string, diff: string[] }
local function show(name, plan)
  if #plan.diff == 0 then
    notify.info(plan.agent .. " needs no set-up, or has it already", "setup.unneeded")
    return
  end
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_lines(buffer, 0, -1, false, plan.diff)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable = "wipe", false
  local window = api.nvim_open_win(buffer, true, { split = "below", win = -1 })
  vim.wo[window][0].winbar = "y write these changes  q leave all as it is"
  vim.wo[window][0].wrap = true
  vim.keymap.set(
    "n",
    "q",
    "<Cmd>bwipeout<CR>",
    { buffer = buffer, nowait = true, desc = "Write nothing" }
  )
  vim.keymap.set("n", "y", function()
    api.nvim_buf_delete(buffer, { force = true })
    host.request("setup.write", { name = name, shown = plan.diff }, function(paths)
      notify.info(
        ("wrote %s; restart %s if it runs"):format(table.concat(paths, ", "), plan.agent),
        "setup.written"
      )
    end)
  end, { buffer = buffer, nowait = true, desc = "Write these changes" })
  vim.bo[buffer].filetype = "diff"
end

---@param name? string
function M.run(name)
  host.request("setup.plan", { name = name }, function(plan)
    show(name, plan)
  end)
end

return M
