---The review's keys. A file's own buffer has them only while the cursor is in the review.
local api = vim.api

local M = {}

M.HINT = "g? keys  q close  ]c [c hunk  do revert  dc comment  ]f [f file  dq quickfix"

---Each is a key, its action in actions.lua, and what that does. Few mean anything else in a diff.
---@type [string, string, string][]
local KEYS = {
  { "]c", "next_hunk", "Go to the next hunk, in this file or the next" },
  { "[c", "previous_hunk", "Go to the previous hunk" },
  { "]f", "next_file", "Show the next file" },
  { "[f", "previous_file", "Show the previous file" },
  { "<CR>", "choose", "In the list, show this file" },
  { "do", "revert_hunk", "Revert this hunk and save; u takes that back in the buffer" },
  { "dO", "revert_file", "Revert this file; :Llm redo takes that back" },
  { "dc", "comment", "Comment on this line; comments gather in the prompt buffer" },
  { "dq", "quickfix", "Fill the quickfix list with every hunk" },
  { "q", "close", "Close the review, and show the comments" },
  { "g?", "help", "Show these keys" },
}

---Map the keys in the current buffer.
---@param press fun(action: string)
---@param in_list boolean
---@return fun() restore puts back the maps that the buffer had
function M.bind(press, in_list)
  local buffer, ours, theirs = api.nvim_get_current_buf(), {}, {}
  for _, entry in ipairs(KEYS) do
    local key, action, desc = unpack(entry)
    if in_list or action ~= "choose" then
      theirs[key] = vim.fn.maparg(key, "n", false, true)
      ours[key] = function()
        press(action)
      end
      vim.keymap.set("n", key, ours[key], { buffer = buffer, nowait = true, desc = desc })
    end
  end
  local function restore()
    for key, callback in pairs(ours) do
      if vim.fn.maparg(key, "n", false, true).callback == callback then -- else mapped anew since
        vim.keymap.del("n", key, { buffer = buffer })
        if theirs[key].buffer == 1 then
          vim.fn.mapset(theirs[key])
        end
      end
    end
  end
  return function()
    if api.nvim_buf_is_valid(buffer) then
      api.nvim_buf_call(buffer, restore)
    end
  end
end

function M.help()
  local rows = vim.tbl_map(function(entry)
    return { { ("%-6s"):format(entry[1]), "LazyLlmChangesTitle" }, { entry[3] } }
  end, KEYS)
  require("lazy_llm.changes.popup").open(rows, { title = "Keys", footer = "q close" })
end

return M
