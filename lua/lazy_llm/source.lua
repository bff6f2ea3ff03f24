---Text taken from a buffer, and how it is quoted in a prompt.
local M = {}

---@class lazy_llm.Source
---@field buffer integer
---@field lines string[]
---@field first integer
---@field last integer
---@field quoted? lazy_llm.Part[] as `quote` gave it when the text was taken

---The host spells a path from the agent's folder, a reference in the agent's notation,
---and a folder's changes.
---@alias lazy_llm.Part
---| string
---| { path: string, reference?: boolean, lines?: [integer, integer] }
---| { image: string }
---| { diff: string }
---| { changes: true }

---A part as well as it can be spelled without the host.
---@param part lazy_llm.Part
---@return string
function M.plain(part)
  if type(part) == "string" then
    return part
  end
  return part.image and "{image:" .. part.image .. "}"
    or part.diff and "{diff}"
    or part.changes and "{changes}"
    or part.path .. (part.lines and (":%d-%d"):format(unpack(part.lines)) or "")
end

---@return boolean
function M.selecting()
  return vim.fn.mode():match("^[vV\22]") ~= nil
end

---Lines of the current buffer. From the whole of it, pulled lines are left out.
---@param first integer
---@param last integer
---@return lazy_llm.Source
function M.range(first, last)
  local buffer = vim.api.nvim_get_current_buf()
  local whole = first == 1 and last == vim.api.nvim_buf_line_count(buffer)
  local lines = whole and require("lazy_llm.pull.pulled").own_lines(buffer)
    or vim.api.nvim_buf_get_lines(buffer, first - 1, last, false)
  return { buffer = buffer, lines = lines, first = first, last = last }
end

---Exactly the selection, which this ends.
---Only a yank gets `$` blocks and 'selection' right on every Neovim.
---@return lazy_llm.Source
function M.selection()
  local first = math.min(vim.fn.line("v"), vim.fn.line("."))
  local last = math.max(vim.fn.line("v"), vim.fn.line("."))
  local saved, unnamed, report = vim.fn.getreginfo("z"), vim.fn.getreginfo('"'), vim.o.report
  vim.o.report = 2 ^ 30
  vim.cmd('noautocmd keepjumps normal! "zy')
  local lines = vim.fn.getreg("z", 1, true) --[[@as string[] ]]
  vim.o.report = report
  vim.fn.setreg("z", next(saved) and saved or {})
  if next(unnamed) then
    vim.fn.setreg('"', unnamed)
  end
  for at, line in ipairs(lines) do
    lines[at] = line:gsub("\n", "\0") -- how a register holds NUL
  end
  return { buffer = vim.api.nvim_get_current_buf(), lines = lines, first = first, last = last }
end

---The lines that a key's count stands for, from the cursor's.
---@return [integer, integer]?
function M.counted()
  if vim.v.count == 0 or M.selecting() then
    return nil
  end
  local row = vim.fn.line(".")
  return { row, math.min(row + vim.v.count - 1, vim.fn.line("$")) }
end

---The range that a command was given, else the selection if there is one.
---@param options? lazy_llm.CallOptions|lazy_llm.TextOptions
---@return lazy_llm.Source?
function M.chosen(options)
  if options and options.range then
    return M.range(options.range[1], options.range[2])
  end
  return M.selecting() and M.selection() or nil
end

---What `gv` would select in this buffer.
---@param buffer integer
---@return lazy_llm.Source?
function M.last_selection(buffer)
  local found
  vim.api.nvim_buf_call(buffer, function()
    local view = vim.fn.winsaveview()
    vim.cmd("silent! noautocmd keepjumps normal! gv")
    found = M.selecting() and M.selection() or nil
    vim.fn.winrestview(view)
  end)
  return found
end

---@param buffer integer
---@return string? path nil unless the buffer is a file's
function M.path(buffer)
  local name, kind = vim.api.nvim_buf_get_name(buffer), vim.bo[buffer].buftype
  return name ~= "" and (kind == "" or kind == "help" or kind == "nowrite") and name or nil
end

---Whether the buffer is a file's, and that file is missing or lacks its changes.
---@param buffer integer
---@return boolean
function M.unsaved(buffer)
  local path = vim.api.nvim_buf_is_loaded(buffer) and M.path(buffer)
  return path and (vim.bo[buffer].modified or not vim.uv.fs_stat(path)) or false
end

---@param name string which is no pattern, and has no variables
---@return string
function M.absolute(name)
  return vim.fs.normalize(vim.fn.fnamemodify(name, ":p"), { expand_env = false })
end

---A fence longer than any inside the text.
---@param text string
---@param language string
---@return string
function M.fence(text, language)
  local marks, at = "```", text:find("```", 1, true) -- a pattern is far slower on a long text
  while at do
    local run = text:match("^`+", at)
    marks = #run >= #marks and run .. "`" or marks
    at = text:find("```", at + #run, true)
  end
  return marks .. language .. "\n" .. text .. "\n" .. marks
end

---A file's text is fenced under its path and lines; any other goes as it is.
---@param source lazy_llm.Source
---@param note? string follows the line numbers
---@return lazy_llm.Part[]
function M.quote(source, note)
  if source.quoted then
    return source.quoted
  end
  local text, path = table.concat(source.lines, "\n"), M.path(source.buffer)
  if not path then
    return { text }
  end
  local place = source.first == source.last and "line " .. source.first
    or ("lines %d-%d"):format(source.first, source.last)
  return {
    "`",
    { path = path },
    "`, " .. place .. (note or "") .. ":\n\n" .. M.fence(text, vim.bo[source.buffer].filetype),
  }
end

return M
