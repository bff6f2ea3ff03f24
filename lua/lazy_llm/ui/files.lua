---`gf` in a window of ours: the file opens in the code's window, at the line that the text gives.
local api = vim.api

local M = {}

-- After a path: `:5:2`, `#L5`, `(5`, and Python's `", line 5`.
local PLACES = { "^:(%d+):(%d+)", "^:(%d+)", "^#L?(%d+)", "^%((%d+)", "^[\"'`]?,? line (%d+)" }

---@class lazy_llm.FilePlace
---@field path string
---@field line? integer
---@field column? integer

---@param name string
---@param folder? string
---@return string?
function M.existing(name, folder)
  local project = require("lazy_llm.project")
  local names = { name, (name:gsub("%.+$", "")), (name:gsub("^@", "")), (name:gsub("^[ab]/", "")) }
  for _, one in ipairs(names) do
    one = vim.fs.normalize(one, { expand_env = false })
    for _, base in ipairs({ folder or project.folder(), project.root(folder) }) do
      local path = one:sub(1, 1) == "/" and one or vim.fs.joinpath(base, one)
      if one ~= "" and vim.fn.filereadable(path) == 1 then
        return path
      end
    end
  end
end

---The first file that is named at or after the cursor. In quotes its name may have spaces.
---@param folder? string where relative paths start
---@return lazy_llm.FilePlace?
function M.at_cursor(folder)
  local text, column = api.nvim_get_current_line(), api.nvim_win_get_cursor(0)[2] + 1
  local best, best_from
  for _, pattern in ipairs({ "`()([^`:]+)()", '"()([^"]+)()', "()([^%s`'\"()%[%]<>:,;#*|]+)()" }) do
    for from, name, after in text:gmatch(pattern) do
      local rest = text:sub(after)
      local reaches = after + #(rest:match("^[:#L%d-]*") or "") > column
      local path = reaches and from < (best_from or math.huge) and M.existing(name, folder)
      if path then
        best, best_from = { path = path }, from
        for _, place in ipairs(PLACES) do
          local line, at = rest:match(place)
          best.line, best.column = best.line or tonumber(line), best.column or tonumber(at)
        end
      end
    end
  end
  return best
end

---@param place lazy_llm.FilePlace
function M.open(place)
  local code = require("lazy_llm.context.origin").here().window
  local ok, problem = pcall(function()
    local ours = vim.startswith(api.nvim_buf_get_name(api.nvim_win_get_buf(code)), "lazy-llm://")
    if ours or vim.wo[code].winfixbuf then
      code =
        api.nvim_open_win(api.nvim_create_buf(false, true), false, { split = "left", win = -1 })
      vim.bo[api.nvim_win_get_buf(code)].bufhidden = "wipe"
    end
    api.nvim_set_current_win(code)
    vim.cmd("normal! m'")
    local buffer = vim.fn.bufadd(place.path)
    vim.bo[buffer].buflisted = true
    vim.cmd.buffer({ buffer, mods = { hide = true } })
    if place.line then
      vim.fn.cursor({ math.min(place.line, vim.fn.line("$")), place.column or 1 })
      vim.cmd("normal! zv")
    end
  end)
  if not ok then
    require("lazy_llm.notify").error("the file cannot be opened: " .. problem, "file.unopened")
  end
end

function M.none()
  require("lazy_llm.notify").error("no file of that name is under the cursor", "file.none")
end

---@param buffer integer
---@param folder? string
---@param leave? function closes what would cover the file
function M.bind(buffer, folder, leave)
  for _, key in ipairs({ "gf", "gF" }) do
    vim.keymap.set("n", key, function()
      local place = M.at_cursor(folder)
      if not place then
        return M.none()
      elseif leave then
        leave()
      end
      M.open(place)
    end, { buffer = buffer, desc = "Open the file under the cursor" })
  end
end

return M
