---`:Llm queue`: a list of waiting and unsent prompts.
local api = vim.api
local host = require("lazy_llm.host")
local project = require("lazy_llm.project")

local M = {}

local HELP = "e edit  d drop  r resend  f force  K/J move  q close%<"
local EMPTY = "No prompts are waiting or unsent."
local namespace = api.nvim_create_namespace("lazy_llm.queue")
api.nvim_set_hl(0, "LazyLlmWaiting", { link = "DiagnosticInfo", default = true })
api.nvim_set_hl(0, "LazyLlmUnsent", { link = "DiagnosticWarn", default = true })
api.nvim_set_hl(0, "LazyLlmDetail", { link = "Comment", default = true })

---@class lazy_llm.QueueRow
---@field id string
---@field agent string
---@field project string
---@field status "waiting"|"unsent"
---@field reason string
---@field preview string

---@type integer?
local buffer
---@type table<integer, lazy_llm.QueueRow> by line; each prompt has two
local rows = {}

---@param list integer
---@param prompts lazy_llm.QueueRow[]
local function draw(list, prompts)
  local window = vim.fn.bufwinid(list)
  local chosen = window ~= -1 and rows[api.nvim_win_get_cursor(window)[1]] or nil
  local lines, cursor = {}, nil
  rows = {}
  for _, prompt in ipairs(prompts) do
    local own = project.root(prompt.project) == project.root()
    local elsewhere = own and "" or " [" .. vim.fn.fnamemodify(prompt.project, ":~") .. "]"
    cursor = chosen and chosen.id == prompt.id and #lines + 1 or cursor
    rows[#lines + 1], rows[#lines + 2] = prompt, prompt
    lines[#lines + 1] = ("%-7s  %s%s  %s")
      :format(prompt.status, prompt.agent, elsewhere, prompt.preview)
      :gsub("%c", " ")
    lines[#lines + 1] = (" "):rep(9) .. prompt.reason:gsub("%c", " ")
  end
  vim.bo[list].modifiable = true
  api.nvim_buf_set_lines(list, 0, -1, false, #lines > 0 and lines or { EMPTY })
  vim.bo[list].modifiable = false
  api.nvim_buf_clear_namespace(list, namespace, 0, -1)
  for at, prompt in ipairs(prompts) do
    local group = prompt.status == "waiting" and "LazyLlmWaiting" or "LazyLlmUnsent"
    api.nvim_buf_set_extmark(list, namespace, at * 2 - 2, 0, { end_col = 7, hl_group = group })
    local reason = { end_col = #lines[at * 2], hl_group = "LazyLlmDetail" }
    api.nvim_buf_set_extmark(list, namespace, at * 2 - 1, 0, reason)
  end
  if cursor then
    api.nvim_win_set_cursor(window, { cursor, 0 })
  end
end

function M.refresh()
  if buffer and api.nvim_buf_is_loaded(buffer) then
    host.request("queue.list", {}, function(prompts)
      if api.nvim_buf_is_loaded(buffer) then
        draw(buffer, prompts)
      end
    end)
  end
end

---@type table<string, [string, string, table?]> key to description, method and parameters
local KEYS = {
  e = { "Edit", "queue.edit" },
  ["<CR>"] = { "Edit", "queue.edit" },
  d = { "Drop", "queue.drop" },
  r = { "Resend", "queue.resend" },
  f = { "Force", "queue.resend", { force = true } },
  K = { "Move up", "queue.move", { by = -1 } },
  J = { "Move down", "queue.move", { by = 1 } },
}

---@param method string
---@param params? table
local function act(method, params)
  local row = rows[vim.fn.line(".")]
  if row then
    host.request(method, vim.tbl_extend("force", params or {}, { id = row.id }), function(result)
      if method == "queue.edit" then
        require("lazy_llm.queue.edit").open(row.id, result, M.refresh)
      elseif method == "queue.drop" then
        vim.fn.setreg('"', result)
      end
      M.refresh()
    end)
  end
end

function M.open()
  if vim.fn.getcmdwintype() ~= "" then
    require("lazy_llm.notify").error(
      "the queue cannot be shown from the command-line window",
      "cmdwin.queue"
    )
    return
  end
  if buffer and api.nvim_buf_is_valid(buffer) then
    api.nvim_buf_delete(buffer, { force = true })
  end
  buffer, rows = api.nvim_create_buf(false, true), {}
  api.nvim_buf_set_name(buffer, "lazy-llm://queue")
  api.nvim_buf_set_lines(buffer, 0, -1, false, { "Loading…" })
  vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable = "wipe", false
  -- Entered only once it has its buffer:
  -- split from a terminal, it would run `WinEnter term://* startinsert`.
  local window = api.nvim_open_win(buffer, false, { split = "below", win = -1, height = 10 })
  api.nvim_set_current_win(window)
  vim.wo[window][0].winbar = HELP
  vim.wo[window][0].number = false
  vim.wo[window][0].cursorline = true
  for key, action in pairs(KEYS) do
    vim.keymap.set("n", key, function()
      act(action[2], action[3])
    end, { buffer = buffer, nowait = true, desc = action[1] })
  end
  for key, by in pairs({ j = 2, ["<Down>"] = 2, k = -2, ["<Up>"] = -2 }) do
    vim.keymap.set("n", key, function()
      local line = vim.fn.line(".") + by * vim.v.count1
      vim.fn.cursor(math.max(1, math.min(line - 1 + line % 2, #rows - 1)), 1)
    end, { buffer = buffer, nowait = true, desc = by > 0 and "Next prompt" or "Previous prompt" })
  end
  vim.keymap.set("n", "q", "<Cmd>bwipeout<CR>", { buffer = buffer, nowait = true, desc = "Close" })
  vim.bo[buffer].filetype = "lazy_llm_queue"
  M.refresh()
end

return M
