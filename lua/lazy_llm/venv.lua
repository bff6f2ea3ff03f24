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
  return ("%s/lazy-llm/venv-%s"):format(
    vim.fn.stdpath("data"),
    vim.fn.sha256(table.concat(wanted, "\n")):sub(1, 12)
  )
end

---Whether it was finished, and with the interpreter that is there now:
---an upgrade moves or removes that.
---@param venv string
---@return boolean
local function current(venv)
  local file = io.open(venv .. "/complete")
  if not file then
    return false
  end
  local built_with = file:read("*a")
  file:close()
  return built_with == vim.uv.fs_realpath(venv .. "/bin/python")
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
    return vim.env.LAZY_LLM_PYTHON
      or (vim.uv.fs_stat(prefix .. "/bin/python") and prefix .. "/bin/python" or "python3")
  end
  local venv = folder(wanted)
  return current(venv) and venv .. "/bin/python" or nil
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
    -- A shim may have nothing behind it.
    if path ~= "" and (name == "python3" or not path:find("/shims/", 1, true)) then
      return path
    end
  end
end

---Commands that may run a Python, in the order to try them. uv fetches one if the system has none.
---@return string[][]
local function interpreters()
  local found, base = {}, M.base()
  if base then
    found[1] = { base }
  end
  if vim.fn.executable("uv") == 1 then
    found[#found + 1] = { "uv", "run", "--quiet", "--no-project", "--python", ">=3.10", "python" }
  end
  return found
end

---@param left string[][] see `interpreters`
---@param done fun(problem?: lazy_llm.Problem)
local function bootstrap(left, done)
  local notify, wanted, began = require("lazy_llm.notify"), requirements() or {}, false
  local argv = table.remove(left, 1)
  if argv[1] == "uv" then
    notify.info("getting Python from uv", "venv.progress")
  end
  vim.list_extend(argv, { "-I", M.root .. "/lazy_llm/bootstrap.py", folder(wanted) })

  ---@param result { code: integer, signal: integer, stderr: string? }
  local function ended(result)
    if result.code == 0 and result.signal == 0 and M.python() then
      if began then
        notify.info("ready", "venv.ready")
      end
      done()
    elseif not began and #left > 0 then -- as with macOS's stub, which has no Python behind it
      bootstrap(left, done)
    else
      local message = "its Python environment could not be built: " .. vim.trim(result.stderr or "")
      done({ message = message, kind = "venv.failed" })
    end
  end

  local function progress(_, text)
    for line in (text or ""):gmatch("[^\n]+") do
      began = true
      notify.info(line, "venv.progress")
    end
  end

  local options = { stdout = progress, cwd = M.root } -- not the project, whose Python may be pinned
  local ran, problem =
    pcall(vim.system, vim.list_extend(argv, wanted), options, vim.schedule_wrap(ended))
  if not ran then
    ended({ code = 1, signal = 0, stderr = tostring(problem) })
  end
end

---@param done fun(problem?: lazy_llm.Problem)
function M.build(done)
  local found = interpreters()
  if #found == 0 then
    local message = "python3 is not installed, and 3.10 or later is needed, or uv"
    done({ message = message, kind = "venv.no_python" })
    return
  end
  bootstrap(found, done)
end

return M
