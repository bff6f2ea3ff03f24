---The rows of a page's text that are in sight. A long text is wrapped and coloured in slices.
local preview = require("lazy_llm.questions.preview")
local slices = require("lazy_llm.slices")
local wrap = require("lazy_llm.questions.wrap")

local M = {}

---@class lazy_llm.Rows
---@field count integer so far
---@field wrap fun(added: fun()) makes them, and calls `added` after each
---@field row fun(at: integer): lazy_llm.Row
---@field colour? fun(at: integer) works out a row's colours, which `row` then gives

---@class lazy_llm.Wrapped
---@field page lazy_llm.Page
---@field width integer
---@field unsaved string[]
---@field rows lazy_llm.Rows
---@field job lazy_llm.Job

---Each key redraws, so it is kept.
---@type lazy_llm.Wrapped?
local wrapped
---@type lazy_llm.Job?
local colouring

---@param page lazy_llm.Page
---@param width integer
---@return lazy_llm.Rows
local function plain_rows(page, width)
  local all, rows = {}, { count = 0 }
  local each_row = page.kind == "permission" and wrap.each_exact or wrap.each_of_words
  function rows.wrap(added)
    each_row(page.text, width, function(text)
      rows.count = rows.count + 1
      all[rows.count] = text
      added()
    end)
  end
  function rows.row(at)
    return { text = " " .. all[at], group = "LazyLlmQuestion" }
  end
  return rows
end

---@param page lazy_llm.Page
---@param width integer
---@param redraw fun()
---@return lazy_llm.Wrapped
local function wrap_page(page, width, redraw)
  local unsaved = page.preview and preview.unsaved(page.preview) or {}
  if wrapped then
    if
      wrapped.page == page
      and wrapped.width == width
      and vim.deep_equal(wrapped.unsaved, unsaved)
    then
      return wrapped
    end
    wrapped.job.cancel()
  end
  local rows = page.preview and preview.rows(page.preview, unsaved, width)
    or plain_rows(page, width)
  local screenful = vim.o.lines
  local job = slices.run(function()
    rows.wrap(function()
      if rows.count > screenful then -- no request is ever up without its text
        slices.pause()
      end
    end)
  end, redraw)
  wrapped = { page = page, width = width, unsaved = unsaved, rows = rows, job = job }
  return wrapped
end

function M.stop_colouring()
  if colouring then
    colouring.cancel()
  end
end

---@param rows lazy_llm.Rows
---@param first integer
---@param last integer
---@param redraw fun()
local function colour(rows, first, last, redraw)
  M.stop_colouring()
  colouring = rows.colour
    and slices.run(function()
      for at = first, last do
        rows.colour(at)
      end
    end, redraw)
end

---@param progress lazy_llm.Progress
---@param width integer
---@param room integer
---@param redraw fun() called when there is more to show
---@return lazy_llm.Row[]
function M.rows(progress, width, room, redraw)
  local page, marks = progress:current()
  local text, rows = wrap_page(page, width, redraw), {}
  local all, counted = text.rows, text.job.done
  local shown = all.count <= room and all.count or room - 1
  local scroll = math.max(0, math.min(marks.scroll, all.count - shown))
  -- A place beyond the rows so far is kept until they reach it.
  marks.scroll, marks.shown = counted and scroll or math.max(0, marks.scroll), shown
  if counted then -- or both would take a slice of each turn
    colour(all, scroll + 1, scroll + shown, redraw)
  end
  for at = 1, shown do
    rows[at] = all.row(scroll + at)
  end
  if shown < all.count or not counted then
    local total = counted and all.count or "many"
    local place = (" Rows %d-%d of %s: ^D ^U scroll"):format(scroll + 1, scroll + shown, total)
    rows[#rows + 1] = { text = place, group = "LazyLlmProblem" }
  end
  return rows
end

return M
