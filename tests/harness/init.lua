-- The config of every test's Neovim: it records notices and events.
local settings = vim.json.decode(vim.env.LAZY_LLM_TEST, { luanil = { object = true } })
vim.opt.runtimepath:prepend(settings.plugin)
vim.g.mapleader = " "
vim.o.more = false
vim.opt.shortmess:append("I")

local seen, taken = { notices = {}, kinds = {}, events = {} }, {}
-- selene: allow(global_usage)
rawset(_G, "Seen", seen) -- tests read it over RPC

seen.built_in_notify = vim.notify
rawset(vim, "notify", function(message, _, options)
  table.insert(seen.notices, message)
  table.insert(seen.kinds, options and options.lazy_llm_kind or "")
end)

local function is_of(at, kind)
  return vim.startswith(seen.kinds[at] .. ".", kind .. ".")
end

function seen.take_kind(kind, naming)
  for at, notice in ipairs(seen.notices) do
    if not taken[at] and is_of(at, kind) and notice:find(naming, 1, true) then
      taken[at] = true
      return notice
    end
  end
end

function seen.of_kinds(kinds)
  local found = {}
  for at, notice in ipairs(seen.notices) do
    for _, kind in ipairs(kinds) do
      if is_of(at, kind) then
        table.insert(found, notice)
        break
      end
    end
  end
  return found
end

function seen.request(method, params)
  seen.reply = nil
  require("lazy_llm.host").request(method, params, function(result)
    seen.reply = { result = result, done = true }
  end, function(message, kind)
    seen.reply = { error = message, kind = kind }
  end)
end

vim.api.nvim_create_autocmd("User", {
  pattern = "LazyLlm*",
  callback = function(event)
    seen.events[event.match] = seen.events[event.match] or {}
    table.insert(seen.events[event.match], event.data)
  end,
})

if settings.options then
  require("lazy_llm").setup(settings.options)
end
