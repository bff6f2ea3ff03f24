---The project's past conversations, and a preview. Line N of the list is row N.
local api = vim.api
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")
local panels = require("lazy_llm.history.panels")

local M = {}

local HELP = " <CR> resume  / search  <Tab> preview  q close "

api.nvim_set_hl(0, "LazyLlmResumeTime", { link = "Comment", default = true })
api.nvim_set_hl(0, "LazyLlmResumeAgent", { link = "Identifier", default = true })

---@class lazy_llm.Past
---@field id string
---@field agent string
---@field time string
---@field shown_by? string the running agent that has it
---@field title? string

---@class lazy_llm.Resumer
---@field id integer
---@field cwd string
---@field rows lazy_llm.Past[]
---@field width integer of the agents' column
---@field panels lazy_llm.Panels
---@field shown? integer the row in the preview
---@field asking? boolean whether a preview is on its way

---@type lazy_llm.Resumer?
local current
local last_id = 0

---@param picker lazy_llm.Resumer
---@param row lazy_llm.Past
---@return string
local function line(picker, row)
  local gap = (" "):rep(picker.width - #row.agent)
  local shown = row.shown_by and "[in " .. row.shown_by .. "] " or ""
  local title = row.title == "" and row.id or row.title or "…"
  return ("%-16s  %s%s  %s%s"):format(row.time, row.agent, gap, shown, title)
end

---@param turns { prompt: string[], response: string[] }[]
---@return string[] lines
---@return integer last the line on which the last turn begins
local function preview_lines(turns)
  local lines, last = {}, 1
  for _, turn in ipairs(turns) do
    last = #lines + 1
    for _, text in ipairs(turn.prompt) do
      lines[#lines + 1] = "> " .. text
    end
    lines[#lines + 1] = ""
    vim.list_extend(lines, turn.response)
    lines[#lines + 1] = ""
  end
  lines[#lines] = nil
  return lines, last
end

---One request at a time, so that a held key builds no backlog.
---@param picker lazy_llm.Resumer
local function preview(picker)
  if picker ~= current or picker.asking then
    return
  end
  local row, panel = api.nvim_win_get_cursor(picker.panels.list.window)[1], picker.panels.preview
  if row == picker.shown then
    return
  end
  local function draw(lines, last)
    picker.asking, picker.shown = false, row
    if picker == current then
      panels.write(panel, 0, lines)
      panels.title(panel, picker.rows[row].id)
      api.nvim_win_set_cursor(panel.window, { last, 0 })
      preview(picker)
    end
  end
  picker.asking = true
  host.request("resume.preview", { id = picker.id, row = row }, function(turns)
    draw(preview_lines(turns))
  end, function(message)
    draw(vim.split(message, "\n"), 1)
  end)
end

---@param id integer
---@param before integer how many rows have theirs
---@param titles string[]
function M.name(id, before, titles)
  if not (current and current.id == id) then
    return
  end
  local buffer = current.panels.list.buffer
  vim.bo[buffer].modifiable = true
  for number, title in ipairs(titles) do
    local at, row = before + number, current.rows[before + number]
    row.title = title
    api.nvim_buf_set_lines(buffer, at - 1, at, false, { line(current, row) })
  end
  vim.bo[buffer].modifiable = false
end

---@param picker lazy_llm.Resumer
local function bind(picker)
  local list, side = picker.panels.list, picker.panels.preview
  local function map(panel, key, desc, action)
    vim.keymap.set("n", key, action, { buffer = panel.buffer, nowait = true, desc = desc })
  end
  for panel, other in pairs({ [list] = side, [side] = list }) do
    map(panel, "<CR>", "Resume", function()
      local row = picker.rows[api.nvim_win_get_cursor(list.window)[1]]
      picker.panels.close()
      require("lazy_llm.resume").resume(row.id, picker.cwd)
    end)
    map(panel, "<Tab>", "Go to the other window", function()
      api.nvim_set_current_win(other.window)
    end)
    map(panel, "q", "Close", picker.panels.close)
    map(panel, "<Esc>", "Close", picker.panels.close)
  end
  for _, key in ipairs({ "<C-f>", "<C-b>" }) do
    map(list, key, "Scroll the preview", function()
      api.nvim_win_call(side.window, function()
        vim.cmd.normal({ vim.keycode(key), bang = true })
      end)
    end)
  end
  api.nvim_create_autocmd("CursorMoved", {
    buffer = list.buffer,
    callback = function()
      preview(picker)
    end,
  })
end

---@param id integer
---@param cwd string
---@param rows lazy_llm.Past[]
local function show(id, cwd, rows)
  local picker = { id = id, cwd = cwd, rows = rows, width = 0 }
  for _, row in ipairs(rows) do
    picker.width = math.max(picker.width, #row.agent)
  end
  picker.panels = panels.open(function()
    current = nil
    host.request("resume.close", { id = id })
  end)
  current = picker
  local list = picker.panels.list
  local lines = vim.tbl_map(function(row)
    return line(picker, row)
  end, rows)
  panels.write(list, 0, lines)
  panels.title(list, ("%d conversation%s"):format(#rows, #rows == 1 and "" or "s"))
  api.nvim_win_set_config(list.window, { footer = HELP, footer_pos = "center" })
  bind(picker)
  vim.bo[picker.panels.preview.buffer].filetype = "markdown"
  vim.bo[list.buffer].filetype = "lazy_llm_resume"
  vim.fn.matchadd("LazyLlmResumeTime", [[^.\{16}]], -1, -1, { window = list.window })
  vim.fn.matchadd("LazyLlmResumeAgent", [[^.\{18}\zs\S\+]], -1, -1, { window = list.window })
  preview(picker)
  host.request("resume.fill", { id = id })
end

function M.open()
  if current then
    current.panels.close()
  end
  last_id = last_id + 1
  local id, cwd = last_id, require("lazy_llm.project").folder()
  host.request("resume.rows", { id = id }, function(rows)
    if vim.fn.getcmdwintype() ~= "" then
      notify.error("the list cannot be shown from the command-line window", "cmdwin.resume")
    elseif id == last_id then
      show(id, cwd, rows)
    end
  end)
end

return M
