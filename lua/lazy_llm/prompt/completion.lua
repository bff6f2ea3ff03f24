---Completion in the prompt buffer: Neovim's own menu, where no plugin shows one, and 'omnifunc'.
local api = vim.api
local candidates = require("lazy_llm.prompt.candidates")
local server = require("lazy_llm.prompt.server")

local M = {}

local PLUGIN_MS = 15 -- by then a completion plugin has asked the server, if it is going to
local SERVER_MS = 10
local TYPED_AHEAD_MS = 1000
local CLOSED = "lazy_llm.closed"
local UNCHOSEN = "menuone,noselect"

-- From Neovim 0.11 a buffer can have its own.
local SCOPE = api.nvim_get_option_info2("completeopt", {}).global_local and vim.bo or vim.go

---@type string? the user's 'completeopt', while ours is in force
local saved
---@type lazy_llm.Word? the one that a menu is to open for
local due
local renewing, after_ctrl_x = false, false

---@return lazy_llm.Word?
local function at_cursor()
  local typing = vim.b.lazy_llm_project and vim.fn.mode() == "i"
  return typing and candidates.word(api.nvim_get_current_buf(), unpack(api.nvim_win_get_cursor(0)))
    or nil
end

---@param word lazy_llm.Word
---@param found lazy_llm.Candidate[]
---@return table[]
local function items(word, found)
  return vim.tbl_map(function(candidate)
    -- Neovim filters by prefix, and would drop a fuzzy match at each key until the next answer.
    local filtered = candidate.text == candidate.label and vim.startswith(candidate.text, word.text)
    return {
      word = candidate.text,
      abbr = candidate.label,
      menu = candidate.detail,
      equal = filtered and 0 or 1,
      user_data = word.closed and CLOSED or nil,
    }
  end, found)
end

local function restore()
  if saved and not renewing then
    SCOPE.completeopt, saved = saved, nil
  end
end

local function done()
  restore()
  local row, column = unpack(api.nvim_win_get_cursor(0))
  local doubled = api.nvim_get_current_line():sub(column, column + 1) == "}}"
  if doubled and vim.v.completed_item.user_data == CLOSED then
    api.nvim_buf_set_text(0, row - 1, column, row - 1, column + 1, {})
  end
end

---@param word lazy_llm.Word
---@return boolean
local function is_wanted(word)
  return word == due
    and vim.deep_equal(word, at_cursor())
    and not candidates.same(word, server.asked)
    and vim.fn.complete_info({ "selected" }).selected < 0
end

---Open or renew the menu with nothing chosen, so that typing on is not disturbed.
---@param word lazy_llm.Word
local function offer(word)
  candidates.find(word, function(found)
    if is_wanted(word) and (found[1] or saved) then
      saved, SCOPE.completeopt = saved or SCOPE.completeopt, UNCHOSEN
      renewing = true -- the last menu's CompleteDone comes in this call
      pcall(vim.fn.complete, word.from + 1, items(word, found))
      renewing = false
    end
  end)
end

---CTRL-X CTRL-O on a path. Keys that are typed ahead, as by a macro, must follow its result.
function M.complete_path()
  local word, found, late = at_cursor(), nil, false
  after_ctrl_x = false
  local function show()
    if word and found and vim.deep_equal(word, at_cursor()) then
      vim.fn.complete(word.from + 1, items(word, found))
    end
  end
  if word then
    candidates.find(word, function(result)
      found = result
      if late then
        show()
      end
    end)
    if vim.fn.state("m") ~= "" or vim.fn.getchar(1) ~= 0 then
      vim.wait(TYPED_AHEAD_MS, function()
        return found ~= nil
      end, 1)
    end
    late = true
    show()
  end
end

---@type lazy_llm.Word? found by the first call of 'omnifunc', as the second has no word to look at
local begun

---@param find integer
---@return integer|table[]
function M.omnifunc(find)
  if find == 0 then
    return begun and items(begun, candidates.named(begun)) or {}
  end
  begun = candidates.word(api.nvim_get_current_buf(), unpack(api.nvim_win_get_cursor(0)))
  if begun and begun.text:sub(1, 1) ~= "@" then
    return begun.from
  elseif begun and after_ctrl_x then -- and not for 'autocomplete': the menu opens by itself
    -- Text is locked in here, so nothing that the host sends could be handled.
    local keys = "<Cmd>lua require('lazy_llm.prompt.completion').complete_path()<CR>"
    api.nvim_feedkeys(vim.keycode(keys), "in", false)
  end
  return -3
end

---@param buffer integer
local function entered(buffer)
  candidates.prepare(vim.b[buffer].lazy_llm_project)
  -- Loading Neovim's LSP client and starting it take some 7 ms each, so they come one by one.
  vim.defer_fn(function()
    require("vim.lsp")
    vim.defer_fn(function()
      return api.nvim_buf_is_loaded(buffer) and server.attach(buffer)
    end, SERVER_MS)
  end, SERVER_MS)
end

---@param buffer integer
function M.attach(buffer)
  local group = api.nvim_create_augroup("lazy_llm.completion." .. buffer, {})
  local typed = false
  ---@type lazy_llm.Word? as it was at the last change
  local last
  local function changed()
    local word = at_cursor()
    local erased = word and last and candidates.same(word, last) and #word.text < #last.text
    if word and (typed or erased) then
      due = word
      vim.defer_fn(function()
        return is_wanted(word) and offer(word)
      end, PLUGIN_MS)
    end
    typed, last = false, word
  end
  local handlers = {
    BufEnter = function()
      entered(buffer)
    end,
    InsertCharPre = function()
      typed, after_ctrl_x = true, false
    end,
    ModeChanged = function()
      if vim.fn.mode(true) == "ix" then -- the user picks a completion of their own
        after_ctrl_x, typed, due = true, false, nil
      end
    end,
    TextChangedI = changed,
    TextChangedP = changed,
    CompleteDone = done,
    BufLeave = restore,
    InsertLeave = function()
      restore()
      candidates.forget()
      typed, last, server.asked = false, nil, nil
    end,
  }
  for event, callback in pairs(handlers) do
    api.nvim_create_autocmd(event, { group = group, buffer = buffer, callback = callback })
  end
  if buffer == api.nvim_get_current_buf() then -- after `:edit`, or from a session
    entered(buffer)
  end
end

return M
