---A language server inside Neovim, through which completion plugins get the prompt's candidates.
local api = vim.api
local candidates = require("lazy_llm.prompt.candidates")

local M = {}

local NAME = "lazy-llm"
local CAPABILITIES = { completionProvider = { triggerCharacters = { "@", "{", "/", "$", "." } } }
local METHOD_NOT_FOUND = -32601

---@type lazy_llm.Word? the last that a plugin asked about, and so shows a menu for
M.asked = nil

---@param word lazy_llm.Word
---@param found lazy_llm.Candidate[]
---@param cursor lsp.Position
---@return lsp.CompletionItem[]
local function items(word, found, cursor)
  local start = cursor.character - vim.fn.strutf16len(word.text, 1)
  local finish = cursor.character + (word.closed and 1 or 0)
  local list = {}
  for rank, candidate in ipairs(found) do
    list[rank] = {
      label = candidate.label,
      kind = vim.lsp.protocol.CompletionItemKind[candidate.kind],
      labelDetails = { description = candidate.detail },
      -- All pass the plugin's own filter. nvim-cmp ignores `sortText`, but puts an exact match first.
      filterText = word.text .. (rank > 1 and " " .. candidate.label or ""),
      sortText = ("%04d"):format(rank),
      score_offset = 20, -- or blink.cmp puts the root folder's files before the commands
      textEdit = {
        newText = candidate.text,
        range = {
          start = { line = cursor.line, character = start },
          ["end"] = { line = cursor.line, character = finish },
        },
      },
    }
  end
  return list
end

---It reads the buffer itself, so no text is synchronised.
---@param params lsp.CompletionParams
---@param respond fun(result: lsp.CompletionList)
local function complete(params, respond)
  local buffer, cursor = vim.uri_to_bufnr(params.textDocument.uri), params.position
  local line = api.nvim_buf_get_lines(buffer, cursor.line, cursor.line + 1, false)[1] or ""
  local column = vim.fn.byteidxcomp(line:gsub("%z", " "), cursor.character, true)
  local word = vim.b[buffer].lazy_llm_project and candidates.word(buffer, cursor.line + 1, column)
  if not word then
    respond({ isIncomplete = true, items = {} })
    return
  end
  M.asked = word
  candidates.find(word, function(found)
    respond({ isIncomplete = true, items = items(word, found, cursor) })
  end)
end

---@param dispatchers vim.lsp.rpc.Dispatchers
---@return vim.lsp.rpc.PublicClient
local function serve(dispatchers)
  local last, closing = 0, false
  local function stop()
    if not closing then
      closing = true
      dispatchers.on_exit(0, 0)
    end
  end
  return {
    request = function(method, params, callback, replied)
      last = last + 1
      local id = last
      -- A caller learns its request's id before the reply.
      local reply = vim.schedule_wrap(function(problem, result)
        if replied then
          replied(id)
        end
        callback(problem, result, id)
      end)
      if method == "initialize" then
        callback(nil, { capabilities = CAPABILITIES }, id) -- at once, see M.attach
      elseif method == "textDocument/completion" then
        complete(params --[[@as lsp.CompletionParams]], function(result)
          reply(nil, result)
        end)
      else
        reply(method ~= "shutdown" and { code = METHOD_NOT_FOUND, message = method } or nil)
      end
      return true, id
    end,
    notify = function(method)
      if method == "exit" then
        stop()
      end
      return true
    end,
    is_closing = function()
      return closing
    end,
    terminate = stop,
  }
end

---LspAttach is not raised: the maps, formatting and menus that users set up there are for code.
---@param buffer integer
function M.attach(buffer)
  if vim.lsp.get_clients({ bufnr = buffer, name = NAME })[1] then
    return
  end
  local ignored = vim.go.eventignore
  vim.opt.eventignore:append("LspAttach")
  local started, problem = pcall(vim.lsp.start, { name = NAME, cmd = serve }, {
    bufnr = buffer,
    reuse_client = function(client)
      return client.name == NAME and not client.rpc.is_closing()
    end,
  })
  vim.go.eventignore = ignored
  assert(started, problem)
  -- It looks for servers only as Insert mode starts, which may have been before now.
  if vim.fn.exists("#cmp_nvim_lsp#InsertEnter") == 1 then
    api.nvim_exec_autocmds("InsertEnter", { group = "cmp_nvim_lsp", modeline = false })
  end
end

return M
