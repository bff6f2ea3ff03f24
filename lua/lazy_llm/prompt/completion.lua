---The prompt buffer's 'omnifunc':
---commands as the first word, paths after `@`, and placeholders after `{`.
local api = vim.api

local M = {}

local MAX_MATCHES = 200

---@type table<string, string[]> what git knows of each project
local tracked = {}

---@param project string
---@param typed string
---@return table[]
local function paths(project, typed)
  local folder, start = typed:match("^(.-)([^/]*)$")
  local found, seen = {}, {}
  for name in vim.fs.dir(folder:sub(1, 1) == "/" and folder or project .. "/" .. folder) do
    if
      vim.startswith(name, start)
      and (start ~= "" or name:sub(1, 1) ~= ".")
      and name ~= ".git"
    then
      local path = folder
        .. name
        .. (vim.fn.isdirectory(project .. "/" .. folder .. name) == 1 and "/" or "")
      found[#found + 1], seen[path] = path, true
    end
  end
  table.sort(found)
  for _, path in ipairs(start ~= "" and tracked[project] or {}) do
    if #found >= MAX_MATCHES then
      break
    end
    found[#found + 1] = not seen[path] and path:find(typed, 1, true) and path or nil
  end
  local before, space, after = (require("lazy_llm.picker.catalog").spaced or ""):match(
    "^(.-)X(.-)Y(.*)$"
  )
  return vim.tbl_map(function(path)
    local quoted = before
      and path:find(" ")
      and before .. table.concat(vim.split(path, " "), space) .. after
    return { word = quoted or ("@" .. path), abbr = "@" .. path }
  end, found)
end

---@return integer? column where the word to complete starts, from 0
---@return string word
local function start()
  local row, column = unpack(api.nvim_win_get_cursor(0))
  local before = api.nvim_get_current_line():sub(math.max(1, column - 1000), column)
  local word = before:match("{[%w_]*$") or before:match("%S*$")
  local first = vim.trim(before) == word and vim.fn.nextnonblank(1) == row
  return (word:find("^[@{]") or (first and word:find("^[/$]"))) and column - #word or nil, word
end

---@param word string
---@return table[]
local function matches(word)
  if word:sub(1, 1) == "@" then
    return paths(vim.b.lazy_llm_project, word:sub(2))
  end
  local items = {}
  for _, command in ipairs(require("lazy_llm.picker.catalog").known) do
    items[#items + 1] =
      { word = command.name, menu = vim.fn.strcharpart(command.description, 0, 60) }
  end
  for name in vim.spairs(require("lazy_llm.context.placeholders").all()) do
    items[#items + 1] = { word = "{" .. name .. "}" }
  end
  return vim.tbl_filter(function(item)
    return vim.startswith(item.word, word)
  end, items)
end

---@param find integer
---@param base string
---@return integer|table[]
function M.omnifunc(find, base)
  return find == 1 and (start() or -3) or matches(base)
end

---@param spellings table<string, string> from a word of the menu to what replaces it once chosen
local function respell(spellings)
  local word = vim.v.completed_item.word or ""
  local row, column = unpack(api.nvim_win_get_cursor(0))
  local spelling, from = spellings[word], column - #word
  if spelling and api.nvim_get_current_line():sub(from + 1, column) == word then
    api.nvim_buf_set_text(0, row - 1, from, row - 1, column, { spelling })
    api.nvim_win_set_cursor(0, { row, from + #spelling })
  end
end

---Open the menu after `/`, `$` or `@`, with nothing chosen, so that typing on is not disturbed.
local function offer()
  local column, word = start()
  local wanted = column
    and word:find("[/$@]$")
    and vim.fn.mode(true) == "i"
    and vim.fn.pumvisible() == 0
  local items = wanted and matches(word) or {}
  if #items > 0 then
    local saved, spellings = vim.go.completeopt, {}
    for _, item in ipairs(items) do
      -- Typing on filters by the word, and would drop a quoted path.
      if item.abbr and item.abbr ~= item.word then
        spellings[item.abbr], item.word = item.word, item.abbr
      end
    end
    vim.go.completeopt = "menuone,noselect"
    vim.fn.complete(column + 1, items)
    api.nvim_create_autocmd({ "CompleteDone", "InsertLeave" }, {
      once = true,
      callback = function(event)
        if event.event == "CompleteDone" then
          respell(spellings)
        end
        vim.go.completeopt = vim.go.completeopt == "menuone,noselect" and saved
          or vim.go.completeopt
      end,
    })
  end
end

local function refresh()
  local project = vim.b.lazy_llm_project
  require("lazy_llm.picker.catalog").refresh(nil, project)
  local argv = { "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard" }
  -- Without git, folders complete one by one.
  pcall(vim.system, argv, { cwd = project }, function(result)
    local listed = result.code == 0 and result.stdout
    tracked[project] = listed and vim.split(listed, "\0", { plain = true, trimempty = true }) or nil
  end)
end

---@param buffer integer
function M.attach(buffer)
  vim.bo[buffer].omnifunc = "v:lua.require'lazy_llm.prompt.completion'.omnifunc"
  local group, typed = api.nvim_create_augroup("lazy_llm.completion." .. buffer, {}), false
  local handlers = {
    BufEnter = refresh,
    InsertCharPre = function()
      typed = vim.v.char:find("^[/$@]$") ~= nil
    end,
    TextChangedI = function()
      if typed then
        typed = false
        offer()
      end
    end,
  }
  for event, callback in pairs(handlers) do
    api.nvim_create_autocmd(event, { group = group, buffer = buffer, callback = callback })
  end
end

return M
