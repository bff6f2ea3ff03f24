---The interpreter for the host: the `python` option, or a private venv that is built on first use.
local M = {}

---The folder that holds lua/, plugin/ and rplugin/.
M.root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")

---@return string[]? requirements nil in a wheel, which has no pyproject.toml
local function requirements()
  local file = io.open(M.root .. "/pyproject.toml")
  if not file then
    return nil
  end
  local list, text = {}, file:read("*a")
  file:close()
  for requirement in text:match("\ndependencies = %[(.-)\n%]"):gmatch('"(.-)"') do
    list[#list + 1] = requirement
  end
  return list
end

---Named for its requirements, so that a change of them builds a new one.
---@param wanted string[]
---@return string
local function folder(wanted)
  return ("%s/lazy-llm/venv-%s"):format(vim.fn.stdpath("data"), vim.fn.sha256(table.concat(wanted, "\n")):sub(1, 12))
end

---@return string? python nil until the venv is built
function M.python()
  local option = require("lazy_llm.config").options.python
  if option then
    return vim.fs.normalize(option)
  end
  local wanted = requirements()
  if not wanted then -- PREFIX/lib/pythonX.Y/site-packages/lazy_llm/runtime
    local prefix = vim.fn.fnamemodify(M.root, ":h:h:h:h:h")
    return vim.env.LAZY_LLM_PYTHON or (vim.uv.fs_stat(prefix .. "/bin/python") and prefix .. "/bin/python" or "python3")
  end
  local venv = folder(wanted)
  return vim.uv.fs_stat(venv .. "/complete") and vim.uv.fs_stat(venv .. "/bin/python") and venv .. "/bin/python" or nil
end

---A versioned name comes first, because macOS's own `python3` is too old.
---@return string?
function M.base()
  for _, name in ipairs({
    "python3.15",
    "python3.14",
    "python3.13",
    "python3.12",
    "python3.11",
    "python3.10",
    "python3",
  }) do
    local path = vim.fn.exepath(name)
    if path ~= "" and (name == "python3" or not path:find("/shims/", 1, true)) then -- a shim may have nothing behind it
      return path
    end
  end
end

---@param done fun(problem?: string)
function M.build(done)
  local notify, base, wanted = require("lazy_llm.notify"), M.base(), requirements() or {}
  if not base then
    done("python3 is not installed, and 3.10 or later is needed")
    return
  end
  local argv = vim.list_extend({ base, "-I", M.root .. "/lazy_llm/bootstrap.py", folder(wanted) }, wanted)
  vim.system(argv, {
    stdout = function(_, text)
      for line in (text or ""):gmatch("[^\n]+") do
        notify.info(line)
      end
    end,
  }, function(result)
    vim.schedule(function()
      if result.code == 0 and result.signal == 0 then
        notify.info("ready")
        return done()
      end
      done("its Python environment could not be built: " .. vim.trim(result.stderr or ""))
    end)
  end)
end

return M
