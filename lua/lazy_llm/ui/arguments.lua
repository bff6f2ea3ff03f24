---The files that the rest of a command line names.
local M = {}

---A file of exactly that name comes first, so that `[id].tsx` is no pattern.
---@param word string
---@return string[]? paths
---@return string? problem
local function expand(word)
  local bare = word:gsub("\\(.)", "%1")
  if vim.uv.fs_stat(bare) then
    return { bare }
  elseif word:find("^[%%#]") or word:find("^<c%a+>") then
    local ran, name = pcall(vim.fn.expandcmd, word, { errmsg = true })
    return ran and { (name:gsub("\\(.)", "%1")) } or nil, word .. " names no file here"
  end
  -- A backtick would run a shell.
  local ran, found = pcall(vim.fn.glob, (word:gsub("\\?`", "\\`")), false, true)
  if ran and found[1] then
    return found
  elseif word:gsub("\\.", ""):find("[*?]") then
    return nil, "no file matches " .. word
  end
  return { vim.fs.normalize(bare) }
end

---Words as for `:args`. One name may also be given whole, with its spaces bare.
---@param line string
---@return string[]? paths
---@return string? problem
function M.files(line)
  local whole, paths = vim.fs.normalize(line), {}
  if vim.uv.fs_stat(whole) then
    return { whole }
  end
  local guarded = line:gsub("\\.", { ["\\ "] = "\\\0" })
  for word in guarded:gmatch("%S+") do
    local found, problem = expand((word:gsub("%z", " ")))
    if not found then
      return nil, problem
    end
    vim.list_extend(paths, found)
  end
  return paths
end

return M
