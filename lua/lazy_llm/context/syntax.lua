---Finding the function around the cursor with Tree-sitter.
local M = {}

---Grammars name their nodes alike:
---function_definition, method_declaration, function_item, arrow_function, method.
local KINDS = { "function", "method", "constructor", "procedure", "subroutine", "func" }
local ENDINGS =
  { "", "_definition", "_declaration", "_item", "_expression", "_literal", "_statement" }

---@param node TSNode
---@return boolean
local function is_function(node)
  for _, kind in ipairs(KINDS) do
    for _, ending in ipairs(ENDINGS) do
      if ("_" .. node:type()):find("_" .. kind .. ending .. "$") then
        return node:named_child_count() > 0
      end
    end
  end
  return false
end

---@param origin lazy_llm.Origin
---@return lazy_llm.Source?
---@return string? why there is none
function M.enclosing(origin)
  local found, parser = pcall(vim.treesitter.get_parser, origin.buffer)
  if not (found and parser) then
    return nil,
      ("there is no Tree-sitter parser for filetype %q"):format(vim.bo[origin.buffer].filetype)
  end
  local row = origin.row - 1
  local line = vim.api.nvim_buf_get_lines(origin.buffer, row, row + 1, false)[1] or ""
  -- The indent lies outside a function's first line.
  local column = math.max(origin.column, #line:match("^%s*"))
  local range = { row, column, row, column }
  parser:parse({ row, row + 1 })
  -- Look first in an injected language, such as a Markdown code block's.
  for _, outer in ipairs({ false, true }) do
    local node = parser:named_node_for_range(range, { ignore_injections = outer })
    while node and not is_function(node) do
      node = node:parent()
    end
    if node then
      local parent = node:parent()
      local decorated = parent and parent:type() == "decorated_definition" and parent
      local first, _, last, last_column = (decorated or node):range()
      last = last_column == 0 and last or last + 1
      local lines = vim.api.nvim_buf_get_lines(origin.buffer, first, last, false)
      return { buffer = origin.buffer, lines = lines, first = first + 1, last = last }
    end
  end
  return nil, "the cursor is not in a function"
end

return M
