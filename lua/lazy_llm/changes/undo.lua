---`:Llm undo` and `:Llm redo`. The host writes the files; the buffers and the prompt follow here.
local api = vim.api
local host = require("lazy_llm.host")
local listing = require("lazy_llm.changes.listing")
local notify = require("lazy_llm.notify")
local project = require("lazy_llm.project")

local M = {}

---@return string[] names of the buffers with unsaved changes
local function unsaved()
  local names = {}
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    local name = vim.bo[buffer].modified and api.nvim_buf_get_name(buffer) or ""
    names[#names + 1] = name:sub(1, 1) == "/" and name or nil
  end
  return names
end

---@param method "changes.undo"|"changes.redo"
---@param params table
---@param folder string
local function apply(method, params, folder)
  params.unsaved = unsaved()
  host.request(method, params, function(result)
    require("lazy_llm.reload").rewritten(vim.tbl_map(function(path)
      return vim.fs.joinpath(result.root, path)
    end, result.paths))
    local review = require("lazy_llm.changes.review").current()
    if review then
      review:refresh()
    end
    if result.message == "" or require("lazy_llm.prompt").retract(result.cancels, folder) then
      return
    elseif review and review.tab:is_current() then
      review:gather(result.message)
    else
      require("lazy_llm.prompt").append(result.message, { focus = false, project = folder })
    end
  end, nil, folder)
end

---@param changes lazy_llm.Changes
---@param files? lazy_llm.File[] only these
---@param folder string
function M.revert(changes, files, folder)
  local paths = files and vim.tbl_map(function(file)
    return file.path
  end, files)
  apply("changes.undo", { root = changes.root, turns = changes.turns, paths = paths }, folder)
end

---@param plan lazy_llm.Changes
---@param folder string
local function ask(plan, folder)
  local function again()
    ask(plan, folder)
  end
  if require("lazy_llm.ui.quietly").postpone(again) then
    return
  end
  local frame = { title = "Undo these changes?", footer = "y undo  n leave all as it is" }
  require("lazy_llm.changes.popup").open(listing.rows(plan), frame, function()
    M.revert(plan, plan.files, folder)
  end)
end

---@param number? string|integer
---@param options? lazy_llm.CallOptions `bang` does not ask
---@param folder? string by default where the user works
function M.undo(number, options, folder)
  folder = folder or project.folder()
  local params = { number = number and tostring(number), unsaved = unsaved() }
  host.request("changes.plan", params, function(plan)
    if #plan.files == 0 and #plan.left == 0 then
      M.revert(plan, nil, folder) -- an undo was cut short after its last file, and ends here
      notify.info("that turn is undone already", "changes.none")
    elseif #plan.files == 0 then
      local lines = { ("nothing of turn %d can be undone"):format(plan.number) }
      for _, file in ipairs(plan.left) do
        lines[#lines + 1] = listing.printable(file.path .. " is left alone: " .. file.why)
      end
      local ways = "`:Llm changes %d` reverts single hunks; `:Llm undo %d` takes the turn before"
      lines[#lines + 1] = ways:format(plan.number, plan.number + 1)
      notify.warn(table.concat(lines, "\n"), "changes.left")
    elseif options and options.bang then
      if #plan.notes > 0 then
        notify.warn(table.concat(plan.notes, "\n"), "changes.note")
      end
      M.revert(plan, nil, folder) -- with no list of files, the host names those that it leaves
    else
      ask(plan, folder)
    end
  end, nil, folder)
end

---@param force? boolean
function M.redo(force)
  apply("changes.redo", { force = force }, project.folder())
end

return M
