---The keys of the chat, and their list.
local actions = require("lazy_llm.chat.actions")

local M = {}

local help ---@type fun()

---@param by 1|-1
---@return fun(chat: lazy_llm.Chat)
local function jump(by)
  return function(chat)
    actions.jump(chat, by)
  end
end

local function close()
  require("lazy_llm.chat").close(vim.api.nvim_get_current_win())
end

---@type [string[], string, fun(chat: lazy_llm.Chat)][]
local KEYS = {
  { { "]]" }, "Next turn", jump(1) },
  { { "[[" }, "Previous turn", jump(-1) },
  { { "<CR>" }, "Open the fold, file or change here", actions.enter },
  { { "za" }, "Open or close the fold here or beneath", actions.toggle_fold },
  { { "gf", "gF" }, "Open the file, at its line", actions.open_file },
  { { "d" }, "Open the diff of this edit or changed file", actions.open_diff },
  { { "o" }, "Open all of this output", actions.open_whole },
  { { "Y" }, "Yank this code block, or else the response", actions.yank },
  { { "p" }, "Pull it into your code", actions.pull },
  { { "r" }, "Review what this turn changed", actions.review },
  { { "u" }, "Undo what this turn changed", actions.undo },
  { { "i", "a" }, "Write a prompt", actions.prompt },
  { { "q" }, "Close the chat", close },
  {
    { "g?" },
    "List these keys",
    function()
      help()
    end,
  },
}

function help()
  local rows = {}
  for _, key in ipairs(KEYS) do
    rows[#rows + 1] = { { ("%-7s"):format(table.concat(key[1], " ")), "Special" }, { key[2] } }
  end
  rows[#rows + 1] = { { "G      ", "Special" }, { "Go to the end, and scroll along again" } }
  require("lazy_llm.changes.popup").open(rows, { title = "Keys of the chat", footer = "q close" })
end

---@param chat lazy_llm.Chat
function M.bind(chat)
  for _, key in ipairs(KEYS) do
    for _, lhs in ipairs(key[1]) do
      vim.keymap.set("n", lhs, function()
        key[3](chat)
      end, { buffer = chat.page.buffer, nowait = true, desc = key[2] })
    end
  end
end

return M
