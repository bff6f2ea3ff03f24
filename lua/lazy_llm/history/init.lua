---The history tools. See `:help lazy-llm-history`.
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")

local M = {}

function M.browse()
  require("lazy_llm.history.browser").open()
end

---@param number? string|integer
---@param options? lazy_llm.CallOptions `bang` yanks
function M.code(number, options)
  require("lazy_llm.history.code").take(
    tostring(number or ""),
    options ~= nil and options.bang == true
  )
end

---@param pattern? string without it, the search under way is cancelled
---@param options? lazy_llm.CallOptions `bang` searches every conversation of the project
function M.search(pattern, options)
  local search = require("lazy_llm.history.search")
  local everywhere = options ~= nil and options.bang == true
  if pattern and pattern ~= "" then
    search.start(tostring(pattern), everywhere)
  elseif not search.cancel() then
    local prompt = everywhere and "Search every conversation: " or "Search: "
    vim.ui.input({ prompt = prompt }, function(typed)
      if typed and typed ~= "" then
        search.start(typed, everywhere)
      end
    end)
  end
end

---@param pair? string
function M.diff(pair)
  local words = vim.split(tostring(pair or ""), "%s+", { trimempty = true })
  host.request("history.diff", { words = words }, require("lazy_llm.history.diff").open)
end

---@param file? string
---@param options? lazy_llm.CallOptions `bang` overwrites
function M.export(file, options)
  local modifiers, rest = tostring(file):match("^%%([:phtre]*)(.*)")
  if modifiers then -- only this much of Ex's expansion, as the rest runs backticks
    if vim.fn.expand("%") == "" then
      notify.error("% stands for no file here, as this buffer has no name", "export.unnamed")
      return
    end
    file = vim.fn.fnamemodify(vim.fn.expand("%"), modifiers) .. rest
  end
  file = file and (tostring(file):gsub("\\([ %%#|\"'])", "%1")) -- as completion escapes it
  local params = { file = file, overwrite = options and options.bang, folder = vim.fn.getcwd() }
  host.request("history.export", params, function(path)
    notify.info("exported to " .. vim.fn.fnamemodify(path, ":~:."), "export.written")
  end)
end

---@param line? string
function M.handoff(line)
  local name, selector = tostring(line or ""):match("^%s*(%S+)%s*(.*)$")
  if not name then
    notify.error(
      "name the agent that carries on: `:Llm handoff AGENT [START:END]`",
      "handoff.usage"
    )
    return
  end
  host.request("history.handoff", { name = name, selector = selector }, function(result)
    require("lazy_llm.prompt").append(result.text .. "\n\n")
    notify.info("the target is now " .. result.agent, "agent.target")
  end)
end

function M.clean()
  host.request("history.clean", {}, function(summary)
    notify.info(summary, "history.cleaned")
  end)
end

return M
