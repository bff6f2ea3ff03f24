---What one page looks like at a given size. It touches no window.
local preview = require("lazy_llm.questions.preview")
local wrap = require("lazy_llm.questions.wrap")
local way_to = require("lazy_llm.keys").way_to

local M = {}

local cells = vim.api.nvim_strwidth
local MIN_TEXT_ROWS = 4

M.ACCENTS = { single = "LazyLlmSingle", multi = "LazyLlmMulti", permission = "LazyLlmPermission" }

---@class lazy_llm.Row
---@field text string
---@field group? string
---@field spans? lazy_llm.Span[] drawn over its group, in order
---@field band? string a group for its whole width
---@field current? boolean whether it belongs to the option under the cursor

---@param progress lazy_llm.Progress
---@param width integer
---@return lazy_llm.Row[]
local function option_rows(progress, width)
  local page, marks = progress:current()
  local rows, choices = {}, progress:choices()
  if page.other and marks.text ~= "" then
    choices[#page.options + 1] = { label = page.other.label, description = marks.text }
  end
  for at, choice in vim.spairs(choices) do
    local current = at == marks.cursor
    local box = page.kind ~= "multi" and "" or marks.ticked[at] and "[✓] " or "[ ] "
    local lead = ("%s %d. %s"):format(current and "❯" or " ", at, box)
    local indent, room = (" "):rep(cells(lead) + 1), width - cells(lead)
    local lit = current or (page.kind == "multi" and marks.ticked[at])
    for number, text in ipairs(wrap.words(choice.label, room)) do
      local start = number == 1 and " " .. lead or indent
      rows[#rows + 1] =
        { text = start .. text, group = lit and M.ACCENTS[page.kind] or nil, current = current }
    end
    local description = choice.description ~= "" and wrap.words(choice.description, room) or {}
    for _, text in ipairs(description) do
      rows[#rows + 1] = { text = indent .. text, group = "LazyLlmDetail", current = current }
    end
    local problem = current and progress.problem and wrap.words(progress.problem, room) or {}
    for _, text in ipairs(problem) do
      rows[#rows + 1] = { text = indent .. text, group = "LazyLlmProblem", current = true }
    end
  end
  return rows
end

---Long text scrolls by itself, so that the options stay in sight.
---@param progress lazy_llm.Progress
---@param width integer
---@param height integer
---@param redraw fun() called when there is more to show
---@return lazy_llm.Row[]
function M.rows(progress, width, height, redraw)
  local options = option_rows(progress, width - 2)
  local room = math.max(height - #options - 1, MIN_TEXT_ROWS)
  local rows = require("lazy_llm.questions.text").rows(progress, width - 2, room, redraw)
  rows[#rows + 1] = { text = "" }
  return vim.list_extend(rows, options)
end

---@param dialog lazy_llm.Dialog
---@param others integer dialogs that wait behind it
---@param width integer
---@return string
function M.title(dialog, others, width)
  local progress = dialog.progress
  local page = progress:current()
  local tail = (page.kind == "permission" and "" or (" %d/%d"):format(progress.at, #progress.pages))
    .. (dialog.seconds and (" · %ds"):format(math.ceil(dialog.seconds)) or "")
    .. (others > 0 and (" · +%d"):format(others) or "")
  local name = vim.trim((dialog.agent and dialog.agent .. ": " or "") .. page.header)
  return " " .. wrap.cut(name, width - cells(tail) - 2) .. tail .. " "
end

---As many as fit, the least needed left out.
---@param keys [string|false|nil, integer][] each with its rank, from 1
---@param width integer
---@return string
local function fitted(keys, width)
  local footer = ""
  for rank = #keys, 1, -1 do
    local kept = {}
    for _, key in ipairs(keys) do
      kept[#kept + 1] = key[2] <= rank and key[1] or nil
    end
    footer = " " .. table.concat(kept, "  ") .. " "
    if cells(footer) <= width then
      break
    end
  end
  return footer
end

---The footer while the user is elsewhere.
---@param progress lazy_llm.Progress
---@param width integer
---@return string
function M.invitation(progress, width)
  local way_in = way_to("answer")
  if progress:current().kind ~= "permission" then
    return way_in == ":Llm answer" and " :Llm answer " or (" %s or :Llm answer "):format(way_in)
  end
  return fitted({
    { way_to("allow") .. " allow", 2 },
    { way_to("deny") .. " deny", 2 },
    { way_in .. " enter", 1 },
  }, width)
end

---@param progress lazy_llm.Progress
---@param width integer
---@return string
function M.footer(progress, width)
  local kind, shown = progress:current().kind, progress:current().preview
  return fitted({
    { "j/k move", 6 },
    { kind == "multi" and "Space tick", 2 },
    { "Enter ok", 1 },
    { shown and (shown.plan and "o comment" or preview.comparable(shown)[1] and "o diff"), 2 },
    { progress.at > 1 and "BS back", 5 },
    { "q hide", 4 },
    { kind == "permission" and "Esc deny" or "Esc cancel", 3 },
  }, width)
end

return M
