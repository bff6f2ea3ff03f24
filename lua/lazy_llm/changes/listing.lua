---The lines that list changed files, for the review and for undo's question.
local api = vim.api

local M = {}

---@alias lazy_llm.ListRow [string, string?][] pieces of text, each with its highlight

local namespace = api.nvim_create_namespace("lazy_llm.changes.listing")
for name, link in pairs({
  LazyLlmChangesTitle = "Title",
  LazyLlmChangesAdded = "Added",
  LazyLlmChangesModified = "Changed",
  LazyLlmChangesDeleted = "Removed",
  LazyLlmChangesNote = "WarningMsg",
  LazyLlmChangesCurrent = "Visual",
  LazyLlmChangesComment = "DiagnosticInfo",
}) do
  api.nvim_set_hl(0, name, { link = link, default = true })
end

local MARKS = {
  added = { "A ", "LazyLlmChangesAdded" },
  modified = { "M ", "LazyLlmChangesModified" },
  deleted = { "D ", "LazyLlmChangesDeleted" },
}
local NAME_COLUMNS = 50

---A file's name may hold anything, even a line break.
---@param text string
---@return string
function M.printable(text)
  return vim.fn.strtrans((text:gsub("%z", "^@"):gsub("\n", "^J")))
end

---@param changes lazy_llm.Changes
---@return lazy_llm.ListRow[] rows the title, the notes, and then a row for each file
function M.rows(changes)
  local rows, width = { { { changes.title, "LazyLlmChangesTitle" } } }, 0
  for _, note in ipairs(changes.notes) do
    rows[#rows + 1] = { { "! " .. note, "LazyLlmChangesNote" } }
  end
  for _, file in ipairs(changes.left or {}) do
    local words = ("! %s is left alone: %s"):format(file.path, file.why)
    rows[#rows + 1] = { { words, "LazyLlmChangesNote" } }
  end
  local widths = {}
  for at, file in ipairs(changes.files) do
    widths[at] = api.nvim_strwidth(M.printable(file.path))
    width = math.max(width, math.min(widths[at], NAME_COLUMNS))
  end
  for at, file in ipairs(changes.files) do
    rows[#rows + 1] = {
      MARKS[file.status],
      { file.path .. (" "):rep(width - widths[at]) },
      { file.binary and "  binary" or "" },
      { file.binary and "" or "  +" .. file.added, "LazyLlmChangesAdded" },
      { file.binary and "" or " -" .. file.removed, "LazyLlmChangesDeleted" },
      { (file.note or "") ~= "" and "  " .. file.note or "", "LazyLlmChangesNote" },
    }
  end
  return rows
end

---@param buffer integer
---@param rows lazy_llm.ListRow[]
function M.draw(buffer, rows)
  local lines, spans = {}, {}
  for at, row in ipairs(rows) do
    local line = ""
    for _, piece in ipairs(row) do
      local from = #line
      line = line .. M.printable(piece[1])
      spans[#spans + 1] = piece[2] and { at - 1, from, { end_col = #line, hl_group = piece[2] } }
    end
    lines[at] = line
  end
  vim.bo[buffer].modifiable = true
  api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  for _, span in ipairs(spans) do
    api.nvim_buf_set_extmark(buffer, namespace, unpack(span))
  end
end

return M
