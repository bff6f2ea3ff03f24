---`:Llm history`: the turns and a preview. Line N of the list is response N.
local api = vim.api
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")
local panels = require("lazy_llm.history.panels")
local pull = require("lazy_llm.pull")

local M = {}

api.nvim_set_hl(0, "LazyLlmHistoryNumber", { link = "Number", default = true })
api.nvim_set_hl(0, "LazyLlmHistoryTime", { link = "Comment", default = true })

---@class lazy_llm.Browser
---@field id integer
---@field agent string
---@field spot? lazy_llm.Spot where a pull goes
---@field panels lazy_llm.Panels
---@field count integer rows so far
---@field shown? integer the response in the preview
---@field asking? boolean whether a preview is on its way
---@field marked? integer the first side of a diff

---@type lazy_llm.Browser?
local current
local last_id = 0

---One request at a time, so that a held key builds no backlog.
---@param browser lazy_llm.Browser
local function preview(browser)
  if browser ~= current or browser.asking or browser.count == 0 then
    return
  end
  local number = api.nvim_win_get_cursor(browser.panels.list.window)[1]
  local panel = browser.panels.preview
  if number == browser.shown then
    return
  end
  browser.asking = true
  host.request("browse.turns", { id = browser.id, numbers = { number } }, function(turns)
    browser.asking, browser.shown = false, number
    if browser == current then
      local note = turns[1].caveat or not turns[1].done and "unfinished"
      require("lazy_llm.ui.fill")(panel.buffer, turns[1].response, function()
        panels.title(panel, ("Response %d%s"):format(number, note and " (" .. note .. ")" or ""))
        api.nvim_win_set_cursor(panel.window, { 1, 0 })
      end)
      preview(browser)
    end
  end)
end

---@param id integer
---@param rows string[]
function M.extend(id, rows)
  if current and current.id == id then
    panels.write(current.panels.list, current.count, rows)
    current.count = current.count + #rows
    panels.title(
      current.panels.list,
      ("%s: %d responses so far"):format(current.agent, current.count)
    )
    preview(current)
  end
end

---@param id integer
---@param agent string
---@param spot lazy_llm.Spot
local function show(id, agent, spot)
  local browser = { id = id, agent = agent, spot = spot, count = 0 }
  browser.panels = panels.open(function()
    current = nil
    host.request("browse.close", { id = id })
    if browser.spot then
      pull.release(browser.spot)
    end
  end)
  current = browser
  local list = browser.panels.list
  require("lazy_llm.history.keys").bind(browser)
  vim.bo[browser.panels.preview.buffer].filetype = "markdown"
  vim.bo[list.buffer].filetype = "lazy_llm_history"
  vim.fn.matchadd("LazyLlmHistoryNumber", [[^\s*\d\+]], -1, -1, { window = list.window })
  vim.fn.matchadd("LazyLlmHistoryTime", [[^\s*\d\+  \zs.\{16}]], -1, -1, { window = list.window })
  api.nvim_create_autocmd("CursorMoved", {
    buffer = list.buffer,
    callback = function()
      preview(browser)
    end,
  })
  host.request("browse.fill", { id = id, agent = agent }, function()
    if browser == current then
      panels.title(
        list,
        ("%s: %d response%s"):format(agent, browser.count, browser.count == 1 and "" or "s")
      )
    end
  end)
end

function M.open()
  if current then
    current.panels.close()
  end
  last_id = last_id + 1
  local id, spot = last_id, pull.spot()
  host.request("browse.open", { id = id }, function(agent)
    if id ~= last_id then
      pull.release(spot)
    elseif vim.fn.getcmdwintype() ~= "" then
      pull.release(spot)
      notify.error("the history cannot be shown from the command-line window", "cmdwin.history")
    else
      show(id, agent, spot)
    end
  end, function(message, kind)
    pull.release(spot)
    notify.error(message, kind)
  end)
end

return M
