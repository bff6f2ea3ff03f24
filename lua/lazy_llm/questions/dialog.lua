---The dialogs that wait for the user. The first is on screen, unless it is hidden.
local api = vim.api
local field = require("lazy_llm.questions.field")
local view = require("lazy_llm.questions.view")
local window = require("lazy_llm.questions.window")

local M = {}

---@class lazy_llm.Dialog
---@field progress lazy_llm.Progress
---@field done fun(picks?: lazy_llm.Pick[], timed_out?: boolean) no picks means no answer
---@field key? string
---@field agent? string one that an agent raised never takes focus by itself
---@field hidden? boolean
---@field seconds? number left for the question on screen
---@field view? lazy_llm.View its diff or plan, while that is open
---@field refresh? fun() asks for its preview again
---@field abandon? fun() for when it is gone unanswered
---@field settles? number until this time, the user may mistake it for the one that it replaced

local MOMENT_MS = 1000

---@type lazy_llm.Dialog[]
M.waiting = {}

local clock = assert(vim.uv.new_timer(), "no timer")
local ticks = 0 -- tells a tick that was already scheduled from the one that counts
---@type integer? the window to go back to
local origin
---The last one that was on screen, and when it left.
---@type { dialog?: lazy_llm.Dialog, left?: number }
local last = {}

---@return number
local function now()
  return vim.uv.hrtime() / 1e6
end

---@param dialog lazy_llm.Dialog it is coming on screen
local function note_arrival(dialog)
  if last.dialog and last.dialog ~= dialog and now() - (last.left or now()) < MOMENT_MS then
    dialog.settles = now() + MOMENT_MS
    if vim.fn.getcmdtype() == ":" then -- the command being typed was meant for the other
      api.nvim_create_autocmd("CmdlineLeave", {
        once = true,
        callback = function()
          dialog.settles = now() + MOMENT_MS
        end,
      })
    end
  end
  last = { dialog = dialog }
end

---@return boolean
local function entered()
  return window.focused() or field.focused()
end

local function draw()
  if window.id and api.nvim_win_is_valid(window.id) then
    window.draw(M.waiting[1], #M.waiting - 1, entered(), draw)
    field.follow(window.id)
  end
end

local function close()
  ticks = ticks + 1
  clock:stop()
  if window.id or (last.dialog and view.in_use(last.dialog)) then
    last.left = now()
  end
  local leaving = entered()
  field.close()
  if leaving and origin and api.nvim_win_is_valid(origin) then
    api.nvim_set_current_win(origin)
  end
  window.close()
end

local show ---@type fun(enter?: boolean)

---@param picks? lazy_llm.Pick[]
---@param timed_out? boolean
local function finish(picks, timed_out)
  close()
  local dialog = table.remove(M.waiting, 1)
  view.close(dialog)
  dialog.done(picks, timed_out)
  show()
end

local function count_down()
  local dialog = M.waiting[1]
  ticks = ticks + 1
  dialog.seconds = dialog.seconds or require("lazy_llm.config").options.question_timeout
  if not dialog.seconds then
    return
  end
  local tick, step = ticks, math.min(dialog.seconds, 1)
  local function elapse()
    if tick ~= ticks then
      return
    end
    dialog.seconds = dialog.seconds - step
    if dialog.seconds <= 0 then
      return finish(nil, true)
    end
    count_down()
    draw()
  end
  clock:start(math.ceil(step * 1000), 0, vim.schedule_wrap(elapse))
end

---@param change fun(progress: lazy_llm.Progress): boolean?
local function act(change)
  local dialog = M.waiting[1]
  if not (dialog and window.id) then
    return
  end
  local progress, before = dialog.progress, dialog.progress.at
  progress.problem = nil
  if change(progress) then
    finish(progress:picks())
    return
  elseif progress.at ~= before then
    dialog.seconds = nil
    count_down()
  end
  draw()
end

local function hide()
  M.waiting[1].hidden = true
  close()
  require("lazy_llm.notify").info(
    "the dialog is hidden: :Llm answer brings it back",
    "question.hidden"
  )
end

local function open()
  local dialog = M.waiting[1]
  if not view.possible(dialog) then
    return act(function(progress)
      progress.problem = "There is no diff or plan to open"
    end)
  end
  close()
  view.open(dialog, function(by_key)
    if not vim.list_contains(M.waiting, dialog) then
      return dialog.abandon()
    end
    dialog.refresh()
    show(by_key and dialog == M.waiting[1])
  end)
end

function show(enter)
  local dialog = M.waiting[1]
  if not dialog or dialog.hidden or vim.fn.getcmdwintype() ~= "" then
    return
  elseif view.in_use(dialog) then -- the float would cover it
    return close()
  elseif not window.id then
    note_arrival(dialog)
    if dialog.view then -- it is open in another tab page, where the user may have changed it
      view.read(dialog)
      dialog.refresh()
    end
    require("lazy_llm.questions.keys").bind(
      window.open(),
      { act = act, hide = hide, cancel = finish, open = open },
      dialog.progress:current().kind == "permission"
    )
    count_down()
    enter = enter or (enter == nil and not dialog.agent)
  end
  if enter and not entered() then
    origin = api.nvim_get_current_win()
    vim.cmd(vim.fn.mode():find("[vV\22]") and "normal! \27" or "stopinsert")
    api.nvim_set_current_win(window.id)
  end
  draw()
end

---The user's own goes first, unless they are in the middle of another.
---@param dialog lazy_llm.Dialog
function M.add(dialog)
  local first = M.waiting[1]
  if first and not dialog.agent and not entered() then
    close()
    table.insert(M.waiting, 1, dialog)
  else
    table.insert(M.waiting, dialog)
  end
  if first and M.waiting[1].hidden then
    require("lazy_llm.notify").info(
      ("%s has a question too: :Llm answer"):format(dialog.agent),
      "question.queued"
    )
  end
  show()
end

---Take one away unanswered.
---@param dialog lazy_llm.Dialog
---@return boolean in_use whether the user was in it
function M.remove(dialog)
  local in_use = dialog == M.waiting[1] and entered() or view.in_use(dialog)
  if dialog == M.waiting[1] then
    close()
  end
  M.waiting = vim.tbl_filter(function(other)
    return other ~= dialog
  end, M.waiting)
  if not view.outlive(dialog) and dialog.abandon then
    dialog.abandon()
  end
  show()
  return in_use
end

---@return boolean found
function M.enter()
  local dialog = M.waiting[1]
  if dialog then
    dialog.hidden = false
    if view.in_use(dialog) then
      view.close(dialog)
      dialog.refresh()
    end
    show(true)
  end
  return dialog ~= nil
end

M.draw, M.finish = draw, finish

---@return lazy_llm.Dialog? dialog the one that the user can see, as a float or in its view
---@return boolean? fresh whether it has only just replaced another
function M.on_show()
  local dialog = M.waiting[1]
  if dialog and (window.id or view.in_use(dialog)) and vim.fn.getcmdwintype() == "" then
    return dialog, now() < (dialog.settles or 0)
  end
end

local group = api.nvim_create_augroup("lazy_llm.dialog", {})
api.nvim_create_autocmd({ "VimResized", "WinEnter", "WinClosed", "TabEnter", "CmdwinLeave" }, {
  group = group,
  callback = function(event)
    if not M.waiting[1] then
      return
    elseif event.event == "WinClosed" and tonumber(event.match) == window.id then -- as by :quit
      local dialog, tab = M.waiting[1], api.nvim_win_get_tabpage(window.id)
      local here = tab == api.nvim_get_current_tabpage()
      window.id, dialog.hidden, ticks, last.left = nil, here, ticks + 1, now()
      vim.schedule(function() -- if its whole tab page has gone, nobody meant to hide it
        dialog.hidden = dialog.hidden and api.nvim_tabpage_is_valid(tab)
      end)
    end
    vim.schedule(function()
      if window.id and api.nvim_win_get_tabpage(window.id) ~= api.nvim_get_current_tabpage() then
        close()
        show(false)
      else
        show()
      end
    end)
  end,
})
api.nvim_create_autocmd("BufModifiedSet", { -- for the warning of unsaved changes
  group = group,
  callback = function(event)
    if window.id and vim.bo[event.buf].buftype == "" then
      vim.schedule(draw)
    end
  end,
})

return M
