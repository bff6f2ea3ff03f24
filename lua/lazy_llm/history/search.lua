---`:Llm search`: matches go to the quickfix list as the host finds them.
local api = vim.api
local host = require("lazy_llm.host")
local matches = require("lazy_llm.history.matches")
local notify = require("lazy_llm.notify")

local M = {}

---@class lazy_llm.Search
---@field id integer
---@field title string
---@field window integer where it was asked for
---@field count integer
---@field list? integer made at the first match, so a search in vain leaves the user's list alone
---@field echoed? boolean

---@type lazy_llm.Search?
local running
local last_id = 0

---@param count integer
---@return string
local function tally(count)
  return count == 1 and "1 match" or (count == 0 and "no" or count) .. " matches"
end

---@param search lazy_llm.Search
---@param status? string nil once it has ended
local function show(search, status)
  if search.list then
    local title = search.title .. (status and " (" .. status .. ")" or "")
    vim.fn.setqflist({}, "a", { id = search.list, title = title })
  end
  if api.nvim_get_mode().mode == "n" and (status or search.echoed) then
    local line = status
        and ("lazy-llm: searching: " .. status):sub(1, math.max(0, vim.v.echospace - 1))
      or ""
    api.nvim_echo({ { line } }, false, {})
    search.echoed = true
  end
end

---The list takes the focus only if the user has not gone on to something else.
---@param search lazy_llm.Search
local function reveal(search)
  local window = api.nvim_get_current_win()
  local waiting = window == search.window and api.nvim_get_mode().mode == "n"
  -- :copen fails in the command-line window.
  if pcall(api.nvim_command, "botright copen") and not waiting then
    api.nvim_set_current_win(window)
  end
end

---@param id integer
---@param passages lazy_llm.Passage[]
---@param progress string
function M.found(id, passages, progress)
  local search = running
  if not search or search.id ~= id then
    return
  end
  if #passages > 0 then
    local first = search.list == nil
    search.list = search.list or matches.list(search.title)
    search.count = search.count + matches.add(search.list, passages)
    if first then
      reveal(search)
    end
  end
  local place = progress ~= "" and progress .. ", " or ""
  show(search, place .. tally(search.count) .. "; :Llm search cancels")
end

---@return lazy_llm.Search? search the one that was under way
local function stop()
  local search = running
  running = nil
  if search then
    host.request("search.cancel", { id = search.id })
    show(search)
  end
  return search
end

---@return boolean cancelled false if none was under way
function M.cancel()
  local search = stop()
  if search then
    notify.info(
      "the search is cancelled, with " .. tally(search.count) .. " so far",
      "search.cancelled"
    )
  end
  return search ~= nil
end

---@param pattern string
---@param everywhere boolean
function M.start(pattern, everywhere)
  stop()
  last_id = last_id + 1
  local title = (":Llm search%s %s"):format(everywhere and "!" or "", pattern)
  local search = { id = last_id, title = title, window = api.nvim_get_current_win(), count = 0 }
  running = search

  ---@param report function
  ---@return function
  local function ending(report)
    return function(...)
      if running == search then
        running = nil
        show(search)
        report(...)
      end
    end
  end

  ---@param result { scope: string, cut: boolean, problem: string? }
  local function done(result)
    local cut = result.cut and "; it stopped there, so narrow the pattern" or ""
    local kind = result.cut and "search.cut" or "search.finished"
    notify.info(("%s in %s%s"):format(tally(search.count), result.scope, cut), kind)
    if result.problem then
      notify.warn(result.problem, "search.skipped")
    end
  end

  local params = { id = search.id, pattern = pattern, everywhere = everywhere }
  host.request("search", params, ending(done), ending(notify.error))
end

return M
