---Long lists, which the host sends ahead of a call in pages. See lazy_llm/editor/parcels.py.
local M = {}

---@type table<integer, any[]> by number
local parcels = {}

---@param number integer
---@param page any[]
---@param fresh boolean the first page of a call: any parcels that are left were never called for
function M.add(number, page, fresh)
  parcels = fresh and {} or parcels
  parcels[number] = vim.list_extend(parcels[number] or {}, page)
end

---@param number integer
---@return any[]?
function M.take(number)
  local parcel = parcels[number]
  parcels[number] = nil
  return parcel
end

return M
