---`vim.ui.select()`, with a preview for the pickers that can show one.
local api = vim.api

---@alias lazy_llm.Show fun(text: string, language?: string)

---@class lazy_llm.Picking
---@field prompt string
---@field kind? string
---@field format fun(item: any): string
---@field preview? fun(item: any, show: lazy_llm.Show) it may call `show` later, and again

local PREVIEW_BYTES = 32 * 1024

---@param item any
---@param preview fun(item: any, show: lazy_llm.Show)
---@return integer buffer
local function previewed(item, preview)
  local buffer = api.nvim_create_buf(false, true)
  vim.bo[buffer].modeline, vim.bo[buffer].undolevels = false, -1
  preview(item, function(text, language)
    if not api.nvim_buf_is_loaded(buffer) then
      return
    end
    local shown = text:sub(1, PREVIEW_BYTES) .. (#text > PREVIEW_BYTES and "\n…" or "")
    vim.bo[buffer].modifiable = true
    api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(shown, "\n", { plain = true }))
    if language and language:find("^[%w_]+$") then -- not a filetype, which would start servers
      vim.bo[buffer].syntax = vim.filetype.match({ filename = "x." .. language }) or language
    end
  end)
  return buffer
end

---@generic T
---@param items T[]
---@param choice lazy_llm.Picking
---@param chosen fun(item?: T)
return function(items, choice, chosen)
  local options = { prompt = choice.prompt, kind = choice.kind, format_item = choice.format }
  local buffers = {} ---@type table<any, integer>
  if choice.preview then
    options.preview_item = function(item)
      if not (buffers[item] and api.nvim_buf_is_loaded(buffers[item])) then
        buffers[item] = previewed(item, choice.preview)
      end
      return { buf = buffers[item] }
    end
    options.snacks = { -- it has a way of its own, and hides the preview unless told
      layout = {
        preset = vim.o.columns >= 120 and "default" or "vertical",
        config = function() end, -- its own would shrink the list to its items
      },
      preview = function(context)
        local buffer = options.preview_item(context.item.item).buf
        context.preview:set_buf(buffer)
        context.preview:wo({ wrap = vim.bo[buffer].syntax == "markdown", number = false })
      end,
    }
  end
  vim.schedule(function() -- the built-in picker blocks, which a call from the host must not
    vim.ui.select(items, options, function(item)
      vim.schedule(function() -- by when the picker's windows have closed
        for _, buffer in pairs(buffers) do
          pcall(api.nvim_buf_delete, buffer, { force = true })
        end
      end)
      chosen(item)
    end)
  end)
end
