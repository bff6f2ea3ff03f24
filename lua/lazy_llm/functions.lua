---The functions of `require("lazy_llm")`. Each returns at once. See `:help lazy-llm-api`.
---@class lazy_llm.Functions
local M = {}

---@class lazy_llm.CallOptions
---@field bang? boolean
---@field range? [integer, integer] first and last line of the current buffer

---The target agent's state as last pushed by the host: no RPC.
---@return lazy_llm.Status
function M.status()
  return require("lazy_llm.state").status()
end

---With neither text nor a range, the selection or the buffer is sent.
---@param text? string the prompt, or the instruction for a range
---@param options? lazy_llm.TextOptions
function M.send(text, options)
  require("lazy_llm.send").send(text, options)
end

---Send the range, the selection or the buffer, after an instruction.
---@param instruction? string without it, one is asked for
---@param options? lazy_llm.TextOptions
function M.instruct(instruction, options)
  require("lazy_llm.send").instruct(instruction, options)
end

---@param text? string
---@param options? lazy_llm.TextOptions
function M.broadcast(text, options)
  require("lazy_llm.send").broadcast(text, options)
end

---@param selector? string|integer `N` or `START:END`; the newest response by default
function M.pull(selector)
  require("lazy_llm.pull").pull(selector)
end

function M.scrape()
  require("lazy_llm.pull").scrape()
end

---@param name? string `NAME`, or `NAME -- ARGS`
---@param options? lazy_llm.OpenOptions `bang` starts another even if one runs
function M.open(name, options)
  require("lazy_llm.view").open(name, options)
end

---@param name? string
---@param options? lazy_llm.CallOptions `bang` means the pane, even with `view = "chat"`
function M.toggle(name, options)
  require("lazy_llm.view").toggle(name, options)
end

---@param name? string
---@param options? lazy_llm.CallOptions `bang` means the pane, even with `view = "chat"`
function M.focus(name, options)
  require("lazy_llm.view").focus(name, options)
end

---@param name? string
function M.close(name)
  require("lazy_llm.host").request("close", { name = name })
end

---@param name? string without it, the chat follows the target
function M.chat(name)
  require("lazy_llm.chat").toggle(name)
end

---@param name? string
function M.peek(name)
  require("lazy_llm.peek").open(name)
end

---@param name? string without it, a picker
function M.mode(name)
  require("lazy_llm.steer").mode(name)
end

---@param id? string a conversation's, or a unique prefix; without it, a picker
function M.resume(id)
  require("lazy_llm.resume").resume(id)
end

---@param argument? string it takes none
function M.new(argument)
  if argument then
    local message = "new takes no argument: it acts on the target, which `:Llm use` chooses"
    require("lazy_llm.notify").error(message, "resume.bad_argument")
    return
  end
  require("lazy_llm.resume").new()
end

function M.interrupt()
  require("lazy_llm.host").request("interrupt", {})
end

---@param key? string such as "y" or "<CR>"; without it, the next key pressed
function M.key(key)
  require("lazy_llm.agents").key(key)
end

function M.queue()
  require("lazy_llm.queue").open()
end

---@param name? string without it, a picker
function M.use(name)
  require("lazy_llm.agents").use(name)
end

function M.next()
  require("lazy_llm.agents").cycle(1)
end

function M.previous()
  require("lazy_llm.agents").cycle(-1)
end

---@param input table see `:help lazy-llm-questions`
---@param callback? string|fun(output: table)
function M.ask(input, callback)
  require("lazy_llm.questions").ask(input, callback)
end

function M.answer()
  require("lazy_llm.questions").answer()
end

---@param scope? "session" for the rest of the agent's run; without it, once
function M.allow(scope)
  require("lazy_llm.questions").allow(scope)
end

---@param reason? string
function M.deny(reason)
  require("lazy_llm.questions").deny(reason)
end

---@param selector? string|integer `N` or `START:END`; 1 is the newest turn that changed files
function M.changes(selector)
  require("lazy_llm.changes.review").open(selector)
end

---@param number? string|integer the newest turn that is not undone by default
---@param options? lazy_llm.CallOptions `bang` does not ask
function M.undo(number, options)
  require("lazy_llm.changes.undo").undo(number, options)
end

---@param argument? string it takes none
---@param options? lazy_llm.CallOptions `bang` reverses an undo that later turns have followed
function M.redo(argument, options)
  if argument then
    local message = "redo takes no argument: it reverses the last undo"
    require("lazy_llm.notify").error(message, "changes.bad_argument")
    return
  end
  require("lazy_llm.changes.undo").redo(options and options.bang)
end

function M.teach()
  require("lazy_llm.questions").teach()
end

---@param name? string
function M.setup_agent(name)
  require("lazy_llm.questions.setup").run(name)
end

---@param line? string `NAME [args]`; without it, a picker
---@param options? lazy_llm.CallOptions
function M.command(line, options)
  require("lazy_llm.picker").command(line, options)
end

function M.prompt()
  require("lazy_llm.prompt").open()
end

---@param _? nil
---@param options? lazy_llm.CallOptions
function M.reference(_, options)
  require("lazy_llm.prompt").reference(_, options)
end

---@param items? lazy_llm.Item|lazy_llm.Item[] by default the current file, or an explorer's entry
---@param options? lazy_llm.CallOptions
function M.add(items, options)
  require("lazy_llm.prompt.add").add(items, options)
end

---@param files? string|string[] by default the clipboard's image
function M.image(files)
  require("lazy_llm.image").attach(files)
end

function M.operator()
  require("lazy_llm.send.operator").start()
end

---@param options? { detail?: boolean } `detail` adds the mode, model, context and activity
---@return string
function M.statusline(options)
  return require("lazy_llm.state").line(type(options) == "table" and options.detail)
end

function M.history()
  require("lazy_llm.history").browse()
end

---@param number? string|integer
---@param options? lazy_llm.CallOptions
function M.code(number, options)
  require("lazy_llm.history").code(number, options)
end

---@param pattern? string
---@param options? lazy_llm.CallOptions
function M.search(pattern, options)
  require("lazy_llm.history").search(pattern, options)
end

---@param pair? string `A B`
function M.diff(pair)
  require("lazy_llm.history").diff(pair)
end

---@param file? string
---@param options? lazy_llm.CallOptions
function M.export(file, options)
  require("lazy_llm.history").export(file, options)
end

---@param line? string `AGENT [START:END]`
function M.handoff(line)
  require("lazy_llm.history").handoff(line)
end

function M.clean()
  require("lazy_llm.history").clean()
end

function M.log()
  require("lazy_llm.log").open()
end

return M
