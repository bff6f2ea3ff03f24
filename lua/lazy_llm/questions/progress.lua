---How far the user has got with one dialog. It touches no window.

---@class lazy_llm.Choice
---@field label string
---@field description string

---@class lazy_llm.Page as in lazy_llm/questions/form.py; its indexes count from 0
---@field kind "single"|"multi"|"permission"
---@field header string
---@field text string
---@field options lazy_llm.Choice[]
---@field other? lazy_llm.Choice
---@field offers lazy_llm.Choice[] they come after the place of `other`, even where that is empty
---@field start integer
---@field min integer
---@field max? integer
---@field pattern? string
---@field preview? lazy_llm.Preview shown in place of `text`
---@field when? { page: integer, options: integer[] }

---@class lazy_llm.Marks what the user has done on one page
---@field cursor integer
---@field ticked table<integer, true>
---@field text string typed under "Other"
---@field scroll integer rows of the question that are scrolled out of sight
---@field shown? integer rows of it that are in sight

---@alias lazy_llm.Pick { options?: integer[], text?: string, skipped?: boolean }

---@class lazy_llm.Progress
---@field pages lazy_llm.Page[]
---@field marks lazy_llm.Marks[]
---@field at integer
---@field draft? string[] a proposed file or a plan, where the user has changed it
---@field base? string[] the file on disk that the draft was made from
---@field problem? string why the last key was refused
local Progress = {}
Progress.__index = Progress

---@param pages lazy_llm.Page[]
---@return lazy_llm.Progress
function Progress.new(pages)
  local marks = vim.tbl_map(function(page)
    return { cursor = page.start + 1, ticked = {}, text = "", scroll = 0 }
  end, pages)
  return setmetatable({ pages = pages, marks = marks, at = 1 }, Progress)
end

---@return lazy_llm.Page
---@return lazy_llm.Marks
function Progress:current()
  return self.pages[self.at], self.marks[self.at]
end

---@return table<integer, lazy_llm.Choice> by number, which may leave a gap
function Progress:choices()
  local page = self:current()
  local choices = vim.list_slice(page.options)
  choices[#page.options + 1] = page.other
  for at, offer in ipairs(page.offers) do
    choices[#page.options + 1 + at] = offer
  end
  if self.draft and not page.preview.plan then
    choices[1] =
      { label = choices[1].label .. ", with your changes", description = choices[1].description }
  elseif self.draft and page.other then
    choices[2] = { label = "Send it back with your comments", description = "" }
  end
  return choices
end

---@param option integer
---@return boolean moved
function Progress:jump(option)
  local _, marks = self:current()
  marks.cursor = self:choices()[option] and option or marks.cursor
  return marks.cursor == option
end

---@param step 1|-1
function Progress:move(step)
  local _, marks = self:current()
  if not self:jump(marks.cursor + step) then
    self:jump(marks.cursor + 2 * step)
  end
end

---@return boolean
function Progress:on_other()
  local page, marks = self:current()
  return marks.cursor == #page.options + 1
end

function Progress:toggle()
  local page, marks = self:current()
  if marks.ticked[marks.cursor] then
    marks.ticked[marks.cursor] = nil
  elseif page.max and vim.tbl_count(marks.ticked) >= page.max then
    self.problem = ("Tick at most %d"):format(page.max)
  else
    marks.ticked[marks.cursor] = true
  end
end

---@param at integer
---@return boolean
function Progress:applies(at)
  local when = self.pages[at].when
  return not when
    or self:applies(when.page + 1)
      and vim.iter(when.options):any(function(option)
        return self.marks[when.page + 1].ticked[option + 1]
      end)
end

---@param step 1|-1
---@return boolean moved
function Progress:turn(step)
  for at = self.at + step, step > 0 and #self.pages or 1, step do
    if self:applies(at) then
      self.at = at
      return true
    end
  end
  return false
end

---@return boolean finished
function Progress:confirm()
  local page, marks = self:current()
  if page.kind ~= "multi" then
    marks.ticked = { [marks.cursor] = true }
  elseif vim.tbl_count(marks.ticked) < page.min then
    self.problem = ("Tick at least %d with Space"):format(page.min)
    return false
  end
  return not self:turn(1)
end

---@return lazy_llm.Pick[]
function Progress:picks()
  local picks = {}
  for at, page in ipairs(self.pages) do
    local marks, options = self.marks[at], {}
    for option in vim.spairs(marks.ticked) do
      options[#options + 1] = option ~= #page.options + 1 and option - 1 or nil
    end
    local text = marks.ticked[#page.options + 1] and marks.text or nil
    picks[at] = self:applies(at) and { options = options, text = text } or { skipped = true }
  end
  return picks
end

return Progress
