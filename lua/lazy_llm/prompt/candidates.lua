---What the word before the cursor could become: a command as the first word, a path after `@`,
---or a placeholder after `{`. Every kind of menu is served from here.
local api = vim.api
local catalog = require("lazy_llm.picker.catalog")
local host = require("lazy_llm.host")

local M = {}

local LONGEST_WORD = 1000

---@class lazy_llm.Word
---@field buffer integer
---@field row integer from 1
---@field from integer the byte at which it starts, from 0
---@field text string up to the cursor, with its sign
---@field closed boolean a pairing plugin has put a `}` after it, which is replaced too

---@class lazy_llm.Candidate
---@field label string
---@field text string what replaces the word
---@field kind "File"|"Folder"|"Keyword"|"Variable"
---@field detail? string

---@alias lazy_llm.Offer fun(candidates: lazy_llm.Candidate[])

---@param buffer integer
---@param row integer
---@param column integer
---@return lazy_llm.Word?
function M.word(buffer, row, column)
  local line = api.nvim_buf_get_lines(buffer, row - 1, row, false)[1] or ""
  local before = line:sub(math.max(1, column - LONGEST_WORD), column)
  local last = before:reverse():match("^%S*"):reverse()
  local text = last:match("^[(%[\"']*(@.*)") or (" " .. last):match("[^${\\]({[%w_-]*)$")
  if not text and last:find("^[/$]") and vim.trim(before) == last then
    local first = api.nvim_buf_call(buffer, function()
      return vim.fn.nextnonblank(1)
    end)
    text = first == row and last or nil
  end
  if not text then
    return nil
  end
  local closed = text:sub(1, 1) == "{" and line:sub(column + 1, column + 1) == "}"
  return { buffer = buffer, row = row, from = column - #text, text = text, closed = closed }
end

---@param one? lazy_llm.Word
---@param other? lazy_llm.Word
---@return boolean same whether they are one word, however much of it was typed
function M.same(one, other)
  return one ~= nil
    and other ~= nil
    and one.buffer == other.buffer
    and one.row == other.row
    and one.from == other.from
end

---Commands and placeholders, which are at hand.
---@param word lazy_llm.Word
---@return lazy_llm.Candidate[]
function M.named(word)
  local sign, all = word.text:sub(1, 1), {}
  if sign == "{" then
    for name in vim.spairs(require("lazy_llm.context.placeholders").all()) do
      local text = "{" .. name .. "}"
      all[#all + 1] = { label = text, text = text, kind = "Variable" }
    end
  end
  for _, command in ipairs(catalog.known) do
    local name, detail = command.name, vim.fn.strcharpart(command.description, 0, 60)
    all[#all + 1] = name:sub(1, 1) == sign
        and { label = name, text = name, kind = "Keyword", detail = detail }
      or nil
  end
  return #word.text > 1 and vim.fn.matchfuzzy(all, word.text, { key = "label" }) or all
end

---@param found { path: string, text: string }
---@return lazy_llm.Candidate
local function from_path(found)
  local kind = vim.endswith(found.path, "/") and "Folder" or "File"
  return { label = "@" .. found.path, text = found.text, kind = kind }
end

---The word that the host last found the agent's folder for.
---@type { word: lazy_llm.Word, place: { folder: string, agent: string } }?
local begun
---@type { word: lazy_llm.Word, offer: lazy_llm.Offer }? it waits for the request under way
local waiting
local busy = false

---One request at a time, and then only the latest word.
---@param word lazy_llm.Word
---@param offer lazy_llm.Offer
local function paths(word, offer)
  if busy then
    local passed = waiting
    waiting = { word = word, offer = offer }
    if passed then
      passed.offer({})
    end
    return
  end
  busy = true
  local project = vim.b[word.buffer].lazy_llm_project
  local function finish(found)
    local following = waiting
    busy, waiting = false, nil
    if following and api.nvim_buf_is_valid(following.word.buffer) then
      paths(following.word, following.offer)
    end
    offer(vim.tbl_map(from_path, found))
  end
  local function failed(message, kind)
    finish({})
    if word.text == "@" then -- once for a word, not at each key
      require("lazy_llm.notify").error("paths cannot be completed: " .. message, kind)
    end
  end
  local function match(place)
    begun = { word = word, place = place }
    local params = { folder = place.folder, agent = place.agent, typed = word.text:sub(2) }
    host.request("paths.match", params, finish, failed, project)
  end
  if begun and M.same(word, begun.word) and word.text ~= "@" then
    match(begun.place)
  else
    host.request("paths.begin", {}, match, failed, project)
  end
end

---@type table<string, fun()[]> by project: who waits for its commands
local listing = {}

---@param project string
---@param done? fun()
local function list_commands(project, done)
  if not listing[project] then
    listing[project] = {}
    local function tell()
      local waiters = listing[project]
      listing[project] = nil
      for _, waiter in ipairs(waiters) do
        waiter()
      end
    end
    host.request("commands", { quietly = true }, function(listed)
      catalog.known = listed.commands
      tell()
    end, tell, project)
  end
  table.insert(listing[project], done or function() end)
end

---@param word lazy_llm.Word
---@param offer lazy_llm.Offer called once, at once or later, with the best first
function M.find(word, offer)
  local sign, project = word.text:sub(1, 1), vim.b[word.buffer].lazy_llm_project
  local can_ask = sign ~= "{" and host.pid() -- a key is no reason to start or install a host
  if can_ask and sign == "@" then
    paths(word, offer)
  elseif can_ask and (#word.text == 1 or listing[project]) then -- the target may be another by now
    list_commands(project, function()
      offer(M.named(word))
    end)
  else
    offer(M.named(word))
  end
end

---The next word finds the agent and its files anew.
function M.forget()
  begun = nil
end

---Have the host get ready for the first word.
---@param project string
function M.prepare(project)
  list_commands(project)
  host.request("paths.begin", {}, nil, function() end, project)
end

return M
