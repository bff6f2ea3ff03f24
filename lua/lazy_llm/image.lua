---`:Llm image`: an image for the prompt buffer.
local host = require("lazy_llm.host")
local notify = require("lazy_llm.notify")
local source = require("lazy_llm.source")

local M = {}

---The cursor is left on an empty line below, for the question.
---@param paths string[]
---@param project string
local function append(paths, project)
  local lines = {}
  for at, path in ipairs(paths) do
    lines[at] = source.plain({ image = path })
    if lines[at]:match("^%b{}") ~= lines[at] or path:find("%c") then
      local problem = "an image's path cannot have a lone brace or a control character: "
      notify.error(problem .. path, "image.bad_name")
      return
    end
  end
  require("lazy_llm.prompt").append(table.concat(lines, "\n") .. "\n", { project = project })
end

---@param files? string|string[] by default the clipboard's image
function M.attach(files)
  local paths, project = {}, require("lazy_llm.project").folder()
  for at, name in ipairs(type(files) == "table" and files or { files }) do
    if type(name) ~= "string" then
      notify.error("an image's path is a string, not a " .. type(name), "image.type")
      return
    end
    paths[at] = source.absolute(name)
  end
  if files and not paths[1] then
    notify.error("there is no image to attach", "image.empty")
    return
  end
  host.request("image.check", { paths = paths }, function()
    if paths[1] then
      return append(paths, project)
    end
    host.request("image.clipboard", { env = vim.fn.environ() }, function(path)
      append({ path }, project)
    end)
  end)
end

return M
