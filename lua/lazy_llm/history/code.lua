---`:Llm code`: one fenced block of a response.
local pull = require("lazy_llm.pull")

local M = {}

local SAMPLE_CHARS = 60

---@class lazy_llm.Block
---@field language string
---@field code string

---@param block lazy_llm.Block
---@return string
local function describe(block)
  local count, at = 0, 0 ---@type integer, integer?
  while at do -- gsub would stall on a block of megabytes
    count, at = count + 1, block.code:find("\n", at + 1, true)
  end
  local sample =
    vim.fn.strcharpart((block.code:match("%S[^\n]*") or ""):gsub("%c", " "), 0, SAMPLE_CHARS)
  local language = block.language ~= "" and block.language .. ", " or ""
  return ("%s%d line%s: %s"):format(language, count, count == 1 and "" or "s", sample)
end

---@param selector string
---@param yank boolean
function M.take(selector, yank)
  local spot = pull.spot()

  ---@param block? lazy_llm.Block
  local function chosen(block)
    if block and not yank then
      pull.put(spot, block.code)
      return
    end
    pull.release(spot)
    if block then
      require("lazy_llm.history.yank")(block.code)
    end
  end

  require("lazy_llm.host").request("history.code", { selector = selector }, function(blocks)
    if #blocks == 1 then
      chosen(blocks[1])
      return
    end
    require("lazy_llm.ui.select")(blocks, {
      prompt = "Which block?",
      kind = "lazy_llm.code",
      format = describe,
      preview = function(block, show)
        show(block.code, block.language)
      end,
    }, chosen)
  end, function(message, kind)
    pull.release(spot)
    require("lazy_llm.notify").error(message, kind)
  end)
end

return M
