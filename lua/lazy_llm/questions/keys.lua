---What each key does in the dialog.
local field = require("lazy_llm.questions.field")
local window = require("lazy_llm.questions.window")

local M = {}

---One that gives true submits the dialog.
---@alias lazy_llm.Change fun(progress: lazy_llm.Progress): boolean?

---@alias lazy_llm.KeyAction
---| fun(progress: lazy_llm.Progress, page: lazy_llm.Page, marks: lazy_llm.Marks): boolean?

---@class lazy_llm.Controls
---@field act fun(change: lazy_llm.Change)
---@field cancel fun()
---@field hide fun()
---@field open fun()

---@param progress lazy_llm.Progress
---@return boolean? finished
local function take_text(progress)
  local page, marks = progress:current()
  if page.kind ~= "multi" then
    return progress:confirm()
  elseif not marks.ticked[marks.cursor] then
    progress:toggle()
  end
end

---@param progress lazy_llm.Progress
---@param act fun(change: lazy_llm.Change)
---@param problem? string with what was typed before
local function type_other(progress, act, problem)
  local page, marks = progress:current()
  local parent = assert(window.id, "no dialog is open")
  field.open(parent, problem or page.other.label, marks, function(accepted)
    if not accepted or marks.text == "" then
      return act(function() end)
    elseif not page.pattern then
      return act(take_text)
    end
    local text = marks.text
    local params = { pattern = page.pattern, words = text }
    require("lazy_llm.host").request("questions.matches", params, function(matches)
      local refusal
      act(function(now)
        if now ~= progress or now:current() ~= page or not now:on_other() or marks.text ~= text then
          return false
        end
        now.problem = not matches and "It must match " .. page.pattern or nil
        refusal = now.problem
        return matches and take_text(now)
      end)
      -- The field opens again, or the correction would act as dialog keys.
      if refusal and window.id == vim.api.nvim_get_current_win() then
        type_other(progress, act, refusal)
      end
    end)
  end)
end

---@param buffer integer
---@param controls lazy_llm.Controls
---@param permission boolean whether the dialog is one
function M.bind(buffer, controls, permission)
  ---@param keys string[]
  ---@param desc string
  ---@param change lazy_llm.KeyAction
  local function map(keys, desc, change)
    for _, key in ipairs(keys) do
      vim.keymap.set("n", key, function()
        controls.act(function(progress)
          return change(progress, progress:current())
        end)
      end, { buffer = buffer, nowait = true, desc = desc })
    end
  end

  for step, keys in pairs({ [1] = { "j", "<Down>" }, [-1] = { "k", "<Up>" } }) do
    map(keys, step > 0 and "Next option" or "Previous option", function(progress)
      progress:move(step)
    end)
  end
  for number = 1, 9 do
    map({ tostring(number) }, "Go to option " .. number, function(progress)
      progress:jump(number)
    end)
  end
  local scrolls = { ["<C-d>"] = 1, ["<C-u>"] = -1, ["<PageDown>"] = 1, ["<PageUp>"] = -1 }
  scrolls.G, scrolls.gg = 1e9, -1e9
  for key, step in pairs(scrolls) do
    map({ key }, "Scroll the text", function(_, _, marks)
      marks.scroll = marks.scroll + step * (marks.shown or 0)
    end)
  end
  -- Space may be the leader, which the keys that allow and deny start with.
  map(permission and {} or { "<Space>" }, "Tick or untick", function(progress, page, marks)
    if page.kind == "multi" and progress:on_other() and not marks.ticked[marks.cursor] then
      type_other(progress, controls.act)
    elseif page.kind == "multi" then
      progress:toggle()
    end
  end)
  map({ "<CR>" }, "Confirm", function(progress, page, marks)
    local ticked = page.kind == "multi" and marks.ticked[marks.cursor]
    if progress:on_other() and not ticked then
      type_other(progress, controls.act)
      return false
    end
    return progress:confirm()
  end)
  map({ "<BS>", "<C-h>" }, "Previous question", function(progress)
    progress:turn(-1)
  end)
  vim.keymap.set("n", "<Esc>", controls.cancel, { buffer = buffer, nowait = true, desc = "Cancel" })
  vim.keymap.set("n", "q", controls.hide, { buffer = buffer, nowait = true, desc = "Hide" })
  local open = { buffer = buffer, nowait = true, desc = "Open the diff or the plan" }
  if permission then
    vim.keymap.set("n", "o", controls.open, open)
  end
end

return M
