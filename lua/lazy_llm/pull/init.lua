local api = vim.api
local notify = require("lazy_llm.notify")

local M = {}

local namespace = api.nvim_create_namespace("lazy_llm.pull")

---Where pulled text will go. It follows edits made while the user is asked or the host reads.
---@class lazy_llm.Spot
---@field buffer integer
---@field mark integer

---@return lazy_llm.Spot
function M.spot()
  local buffer = api.nvim_get_current_buf()
  return {
    buffer = buffer,
    mark = api.nvim_buf_set_extmark(buffer, namespace, vim.fn.line(".") - 1, 0, {}),
  }
end

---@param spot lazy_llm.Spot
---@return integer? row
function M.release(spot)
  if api.nvim_buf_is_loaded(spot.buffer) then
    local row = api.nvim_buf_get_extmark_by_id(spot.buffer, namespace, spot.mark, {})[1]
    api.nvim_buf_del_extmark(spot.buffer, namespace, spot.mark)
    return math.min(row or math.huge, api.nvim_buf_line_count(spot.buffer) - 1)
  end
end

---@param spot lazy_llm.Spot
---@param text string
function M.put(spot, text)
  local writer = require("lazy_llm.pull.writer")
  writer.start(function()
    local buffer, row = spot.buffer, M.release(spot)
    if not row then
      return notify.error("the buffer that asked has been closed", "pull.closed")
    end
    local options = vim.bo[buffer]
    if not options.modifiable or options.readonly or options.buftype == "terminal" then
      require("lazy_llm.prompt").append_pulled(text)
    else
      writer.insert(buffer, row + 1, text)
    end
  end)
end

---@param method string
---@param params table
---@param spot lazy_llm.Spot
local function fetch(method, params, spot)
  require("lazy_llm.host").request(method, params, function(text)
    M.put(spot, text)
  end, function(message, kind)
    M.release(spot)
    notify.error(message, kind)
  end)
end

---@param selector? string|integer
function M.pull(selector)
  if selector and type(selector) ~= "string" and type(selector) ~= "number" then
    notify.error("a selector is N or START:END, not a " .. type(selector), "pull.selector")
    return
  end
  fetch("pull", { selector = tostring(selector or "") }, M.spot())
end

---@param count integer 0 asks which
function M.ask(count)
  if count > 0 then
    M.pull(count)
    return
  end
  local spot = M.spot()
  vim.ui.input({ prompt = "Response(s) [enter=latest, N, or START:END]: " }, function(selector)
    if selector then
      fetch("pull", { selector = selector }, spot)
    else
      M.release(spot)
    end
  end)
end

function M.scrape()
  fetch("scrape", {}, M.spot())
end

return M
