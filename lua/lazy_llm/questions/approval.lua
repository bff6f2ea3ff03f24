---A permission's dialog, and answering it from any window. See `:help lazy-llm-permissions`.
local api = vim.api
local Progress = require("lazy_llm.questions.progress")
local dialogs = require("lazy_llm.questions.dialog")
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")
local view = require("lazy_llm.questions.view")

local M = {}

local ALLOW, DENY, FIRST_OFFER = 0, 1, 3 -- as in lazy_llm/questions/form.py
local YOURS = "your change to the proposal"

---Those whose comments have gone nowhere yet, each with the folder that the user was in.
---@type table<lazy_llm.Dialog, string>
local plans = {}
---Each agent's last, so that a changed proposal is still there if the same request comes back.
---@type table<string, lazy_llm.Dialog>
local latest = {}

---The user's words that did not reach the agent go to the prompt buffer, which is kept on disk.
---@param words string
---@param what? string the start of the notice
function M.keep(words, what)
  if words ~= "" then
    require("lazy_llm.prompt").append(words, { focus = false })
    local message = (what or "what you wrote") .. " was not sent: it is in the prompt buffer"
    notify.warn(message, "question.kept")
  end
end

---@param dialog lazy_llm.Dialog
---@return string
local function take_comments(dialog)
  view.read(dialog)
  local progress, draft = dialog.progress, dialog.progress.draft
  local plan = vim.tbl_get(progress.pages[1], "preview", "plan")
  plans[dialog] = nil
  if not (plan and draft) then
    return ""
  end
  progress.draft = nil
  return require("lazy_llm.questions.comments").of(plan, draft)
end

---@param dialog lazy_llm.Dialog
---@return lazy_llm.Amendment?
local function amended(dialog)
  local draft, base = dialog.progress.draft, dialog.progress.base
  return draft and base and { lines = draft, base = base } or nil
end

---@param dialog lazy_llm.Dialog
---@return string diff of what the user has changed in a proposal, if anything
local function amendment(dialog)
  local draft = amended(dialog)
  if not draft then
    return ""
  end
  local file = assert(dialog.progress:current().preview, "no preview").files[1]
  local texts = vim.tbl_map(function(lines)
    return table.concat(lines, "\n") .. "\n"
  end, { file.after or draft.base, draft.lines })
  local diff =
    tostring(require("lazy_llm.ui.diff")(texts[1], texts[2], { ctxlen = 1 })):gsub("\n$", "")
  local fenced = require("lazy_llm.source").fence(diff, "diff")
  return ("My changes to your proposal for %s:\n%s"):format(file.name, fenced)
end

---@param dialog lazy_llm.Dialog
local function add(dialog)
  local plan = vim.tbl_get(dialog.progress.pages[1], "preview", "plan")
  plans[dialog] = plan and require("lazy_llm.project").folder()
  dialogs.add(dialog)
end

---@param dialog lazy_llm.Dialog
---@param picks? lazy_llm.Pick[]
---@param timed_out? boolean
local function settle(dialog, picks, timed_out)
  if timed_out then
    notify.warn(dialog.agent .. ": time ran out, and no answer was picked", "question.timed_out")
  end
  local comments, option = take_comments(dialog), picks and picks[1].options[1] or DENY
  local sent = not timed_out and option == DENY and dialog.progress:current().other ~= nil
  local params = {
    key = dialog.key,
    picks = picks,
    timed_out = timed_out,
    amended = amended(dialog),
    comments = sent and comments or "",
  }
  host.request("questions.settle", params, nil, function(message, kind)
    notify.error(message, kind)
    M.keep(params.comments)
    if vim.startswith(kind or "", "error.") and kind ~= "error.NotAsked" then -- it is still asked
      add(dialog)
      dialog.refresh()
    end
  end)
  M.keep(sent and "" or comments)
  M.keep((timed_out or option ~= ALLOW and option < FIRST_OFFER) and amendment(dialog) or "", YOURS)
end

---@param request lazy_llm.Raised
function M.raise(request)
  local dialog ---@type lazy_llm.Dialog
  dialog = {
    key = request.key,
    agent = request.agent,
    progress = Progress.new(request.pages),
    done = function(picks, timed_out)
      settle(dialog, picks, timed_out)
    end,
    refresh = function()
      host.request("questions.reopen", { key = dialog.key, amended = amended(dialog) })
    end,
    abandon = function()
      M.keep(take_comments(dialog))
      M.keep(amendment(dialog), YOURS)
    end,
  }
  local last = latest[request.agent]
  latest[request.agent] = dialog
  if last and last.key == dialog.key and request.pages[1].preview and amended(last) then
    dialog.progress.draft, dialog.progress.base = last.progress.draft, last.progress.base
    dialog.refresh()
  end
  add(dialog)
end

---@param request lazy_llm.Raised one that is up, with a new preview
function M.redraw(request)
  local preview = request.pages[1].preview
  for _, dialog in ipairs(dialogs.waiting) do
    if dialog.key == request.key and preview then
      local progress, rebased = dialog.progress, preview.rebased
      progress.pages = request.pages
      -- If the user has gone on with the old one, that is merged later.
      if rebased and not dialog.view and vim.deep_equal(rebased.old, amended(dialog)) then
        progress.draft, progress.base = rebased.new.lines, rebased.new.base
      end
    end
  end
  dialogs.draw()
end

---@return lazy_llm.Page? page of the permission that may be answered; if none, the user is told why
local function on_show()
  local dialog, fresh = dialogs.on_show()
  if not dialogs.waiting[1] then
    notify.info("no request is on show", "question.none")
  elseif not dialog then
    notify.warn("the request is hidden: :Llm answer brings it back", "question.unseen")
  elseif dialog.progress:current().kind ~= "permission" then
    notify.warn("that is a question, and not a request: use :Llm answer", "question.not_permission")
  elseif fresh then
    notify.warn("this request has just replaced another, so nothing was sent", "question.replaced")
  else
    return (dialog.progress:current())
  end
end

---@param scope? string
function M.allow(scope)
  if scope ~= nil and scope ~= "session" then
    local message = 'the only scope to allow for is "session", not ' .. vim.inspect(scope)
    notify.error(message, "question.bad_scope")
    return
  end
  local page = on_show()
  if not page then
    return
  elseif not scope then
    dialogs.finish({ { options = { ALLOW } } })
    return
  end
  local offer, plan = page.offers[1], page.preview and page.preview.plan
  if plan or not offer then
    local why = plan and "a plan's mode is chosen in the dialog (:Llm answer)"
      or "the agent does not offer to allow this for the session"
    notify.warn(why .. ", so nothing was sent", "question.no_offer")
    return
  end
  local covered = offer.description ~= "" and ". " .. offer.description or ""
  notify.info(
    ("%s: %s%s"):format(dialogs.waiting[1].agent, offer.label, covered),
    "question.allowed"
  )
  dialogs.finish({ { options = { FIRST_OFFER } } })
end

---@param reason? string
function M.deny(reason)
  if reason ~= nil and type(reason) ~= "string" then
    notify.error("a reason must be text, not " .. type(reason), "question.bad_reason")
    return
  end
  local page = on_show()
  if page then
    dialogs.finish({ { options = { DENY }, text = page.other and reason } })
    M.keep(not page.other and reason or "")
  end
end

local group = api.nvim_create_augroup("lazy_llm.approval", {})
api.nvim_create_autocmd("BufWritePost", { -- the diff is against the file on disk
  group = group,
  callback = function(event)
    for _, dialog in ipairs(dialogs.waiting) do
      local shown = dialog.progress:current().preview
      if shown and require("lazy_llm.questions.preview").file_of(shown, event.buf) then
        view.close(dialog)
        dialog.refresh()
      end
    end
  end,
})
api.nvim_create_autocmd("VimLeavePre", {
  group = group,
  callback = function()
    local drafts = require("lazy_llm.prompt.drafts") -- no window can open any more
    for dialog, project in pairs(plans) do
      local comments = { lines = vim.split(take_comments(dialog), "\n"), pulled = {} }
      if not drafts.blank(comments) then
        drafts.save(project, drafts.join({ drafts.load(project), comments }))
      end
    end
  end,
})

return M
