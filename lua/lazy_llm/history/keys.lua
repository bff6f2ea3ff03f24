---What the keys of the history browser do.
local api = vim.api
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")
local pull = require("lazy_llm.pull")

local M = {}

local HELP = " <CR> pull  y yank  r resend  d diff  <Tab> preview  q close "
local namespace = api.nvim_create_namespace("lazy_llm.history")
api.nvim_set_hl(0, "LazyLlmHistoryMarked", { link = "DiffText", default = true })

---@alias lazy_llm.RowAction
---| fun(browser: lazy_llm.Browser, first: integer, last: integer, register: string)

---Each asks before it closes the browser, because the host lets the turns go then.
---@type table<string, [string, lazy_llm.RowAction]>
local ACTIONS = {
  ["<CR>"] = {
    "Pull",
    function(browser, first, last)
      local spot = browser.spot --[[@as lazy_llm.Spot]]
      browser.spot = nil
      host.request("browse.text", { id = browser.id, first = first, last = last }, function(text)
        pull.put(spot, text)
      end, function(message, kind)
        pull.release(spot)
        notify.error(message, kind)
      end)
      browser.panels.close()
    end,
  },
  y = {
    "Yank",
    function(browser, first, last, register)
      host.request("browse.text", { id = browser.id, first = first, last = last }, function(text)
        require("lazy_llm.history.yank")(text, register)
      end)
    end,
  },
  r = {
    "Resend the prompt",
    function(browser, first, last)
      if first ~= last then
        notify.error("prompts are resent one at a time", "history.resend_one")
        return
      end
      host.request("browse.turns", { id = browser.id, numbers = { first } }, function(turns)
        require("lazy_llm.send").submit({ turns[1].prompt })
      end)
      browser.panels.close()
    end,
  },
  d = {
    "Diff two responses",
    function(browser, first, last)
      local other = first ~= last and last or browser.marked
      api.nvim_buf_clear_namespace(0, namespace, 0, -1)
      browser.marked = not other and first or nil
      if not other then
        api.nvim_buf_set_extmark(0, namespace, first - 1, 0, {
          virt_text = { { " d on another row compares them ", "LazyLlmHistoryMarked" } },
          virt_text_pos = "right_align",
        })
      elseif other ~= first then
        local numbers = { math.max(first, other), math.min(first, other) }
        host.request("browse.turns", { id = browser.id, numbers = numbers }, function(turns)
          require("lazy_llm.history.diff").open(vim.tbl_map(function(turn)
            return { name = browser.agent .. ":" .. turn.number, text = turn.response }
          end, turns))
        end)
        browser.panels.close()
      end
    end,
  },
}

---@param browser lazy_llm.Browser
function M.bind(browser)
  local list, preview = browser.panels.list, browser.panels.preview
  api.nvim_win_set_config(list.window, { footer = HELP, footer_pos = "center" })
  for key, action in pairs(ACTIONS) do
    vim.keymap.set({ "n", "x" }, key, function()
      local from, to, register = vim.fn.line("v"), vim.fn.line("."), vim.v.register
      if api.nvim_get_mode().mode ~= "n" then
        vim.cmd.normal({ vim.keycode("<Esc>"), bang = true })
      end
      if browser.count > 0 then
        action[2](browser, math.min(from, to), math.max(from, to), register)
      end
    end, { buffer = list.buffer, nowait = true, desc = action[1] })
  end
  for _, key in ipairs({ "<C-f>", "<C-b>" }) do
    vim.keymap.set("n", key, function()
      api.nvim_win_call(preview.window, function()
        vim.cmd.normal({ vim.keycode(key), bang = true })
      end)
    end, { buffer = list.buffer, desc = "Scroll the preview" })
  end
  local folder = (require("lazy_llm.state").get(browser.agent) or {}).cwd
  for panel, other in pairs({ [list] = preview, [preview] = list }) do
    require("lazy_llm.ui.files").bind(panel.buffer, folder, browser.panels.close)
    vim.keymap.set("n", "<Tab>", function()
      api.nvim_set_current_win(other.window)
    end, { buffer = panel.buffer, desc = "Go to the other window" })
    for _, key in ipairs({ "q", "<Esc>" }) do
      vim.keymap.set(
        "n",
        key,
        browser.panels.close,
        { buffer = panel.buffer, nowait = true, desc = "Close" }
      )
    end
  end
end

return M
