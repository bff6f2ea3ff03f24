---Apart from the window, which need not be loaded for this.
local M = {}

---@param step table see `:help LazyLlmStep`
function M.step(step)
  require("lazy_llm.state").emit("Step", step)
end

return M
