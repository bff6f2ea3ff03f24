---What a buffer that lists a folder, such as netrw's or oil's, has on some of its lines.
local api = vim.api

local M = {}

local TREE, WIDE = 3, 2 -- netrw's list styles

---@return string? folder nil unless the current buffer lists one
function M.folder()
  local name = vim.bo.filetype == "netrw"
      and (vim.w.netrw_liststyle == TREE and vim.w.netrw_treetop or vim.b.netrw_curdir)
    or api.nvim_buf_get_name(0):gsub("^%a+://%d*", "")
  return vim.fn.isdirectory(name) == 1 and name or nil
end

---Explorers put ids, icons, sizes and marks around a name. It is the longest run of words that
---the folder has.
---@param folder string
---@param line string
---@return string? path
local function entry(folder, line)
  local words, names = vim.split(line:gsub("%s+%-%-?> .*", ""), "%s"), {} -- less a link's target
  for first = 1, #words do
    for last = first, #words do
      local name = table.concat(words, " ", first, last)
      if words[first] ~= "" and words[last] ~= "" then
        vim.list_extend(names, { name, (name:gsub("[*@=|]$", "")) })
      end
    end
  end
  table.sort(names, function(a, b)
    return #a > #b
  end)
  local inside = vim.fs.normalize(folder, { expand_env = false }) .. "/"
  return vim
    .iter(names)
    :map(function(name)
      return name ~= "" and (vim.startswith(name, inside) and name or inside .. name) or nil
    end)
    :find(vim.uv.fs_lstat)
end

---In netrw's tree, the path of a line is in the less indented lines above it.
---@param top string
---@param row integer
---@return string? path
local function branch(top, row)
  local names, depth = {}, math.huge
  for at = row, 1, -1 do
    local name, indent = vim.fn.getline(at), 0
    while vim.startswith(name, "| ") or vim.startswith(name, "│ ") do
      name, indent = name:gsub("^%S+ ", ""), indent + 1
    end
    if indent == 0 then
      break
    elseif indent < depth then
      names[#names + 1], depth = name, indent
    end
  end
  local path = top ---@type string?
  for at = #names, 1, -1 do
    path = path and entry(path, names[at])
  end
  return path
end

---@param folder string
---@param row integer
---@param single boolean only the entry under the cursor counts, where a line has several
---@return string[]
local function on_line(folder, row, single)
  local line, style = vim.fn.getline(row), vim.bo.filetype == "netrw" and vim.w.netrw_liststyle
  if style and (line:find('^"') or line == "") then -- its banner
    return {}
  elseif style == TREE then
    return { branch(folder, row) }
  elseif style ~= WIDE then
    return { entry(folder, line) }
  end
  local paths = {}
  for from, cell in (line .. "  "):gmatch("()(%S.-)%s%s") do
    if not single or from <= vim.fn.col(".") then
      paths[single and 1 or #paths + 1] = entry(folder, cell)
    end
  end
  return paths
end

---The entries in a range of the current buffer, else netrw's marked files, else the entry under the
---cursor. Where there is none, the folder itself.
---@param folder string
---@param range? [integer, integer]
---@return string[]
function M.paths(folder, range)
  local marked = vim.bo.filetype == "netrw" and vim.fn["netrw#Expose"]("netrwmarkfilelist")
  if not range and type(marked) == "table" and marked[1] then
    return marked
  end
  local paths, row = {}, vim.fn.line(".")
  for at = range and range[1] or row, range and range[2] or row do
    vim.list_extend(paths, on_line(folder, at, not range))
  end
  return paths[1] and paths or { folder }
end

return M
