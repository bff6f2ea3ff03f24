---Each action is `<Plug>(lazy-llm-NAME)`, `:Llm NAME` and a function of `require("lazy_llm")`.
---@class lazy_llm.Action
---@field desc string
---@field key? string its default key, after `<leader>llm`
---@field visual? boolean whether it is mapped in Visual mode too
---@field complete? "agent"|"file"|"files"|"command"|"scope"|"mode"|"past" what its argument is
---@field call? string its function, where that has another name
---@field command? false where another command does its job

---@type table<string, lazy_llm.Action>
return {
  send = { desc = "Send the buffer or selection", key = "s", visual = true, command = false },
  instruct = { desc = "Send the selection with an instruction", key = "S", visual = true },
  pull = { desc = "Pull responses", key = "p", command = false },
  scrape = { desc = "Pull the agent's screen" },
  open = { desc = "Open an agent", complete = "agent" },
  toggle = { desc = "Show or hide the agent", key = "t", complete = "agent" },
  focus = { desc = "Go to the agent", key = "f", complete = "agent" },
  chat = { desc = "Show or hide the chat", key = "v", complete = "agent" },
  peek = { desc = "Look at the agent's screen, and type in it", key = "V", complete = "agent" },
  mode = { desc = "Set the agent's mode", complete = "mode" },
  resume = { desc = "Continue a past conversation", complete = "past" },
  new = { desc = "Start a new conversation" },
  close = { desc = "Close the agent", complete = "agent" },
  interrupt = { desc = "Interrupt the agent", key = "x" },
  key = { desc = "Forward one key to the agent", key = "k" },
  status = { desc = "Show each agent's state" },
  queue = { desc = "List waiting and unsent prompts", key = "q" },
  use = { desc = "Choose the target agent", key = "u", complete = "agent" },
  next = { desc = "Target the next agent", key = "]" },
  previous = { desc = "Target the previous agent", key = "[" },
  broadcast = { desc = "Send one prompt to every agent", visual = true },
  answer = { desc = "Enter the dialog that waits for an answer", key = "a" },
  allow = { desc = "Allow the request on show", key = "y", complete = "scope" },
  deny = { desc = "Deny the request on show", key = "n" },
  changes = { desc = "Review what a turn changed", key = "d" },
  undo = { desc = "Take a turn's changes back" },
  redo = { desc = "Reverse the last undo" },
  teach = { desc = "Tell the agent how to ask questions" },
  setup = {
    desc = "Set up a hand-started agent's config",
    complete = "agent",
    call = "setup_agent",
  },
  command = {
    desc = "Pick a command or a library prompt",
    key = "c",
    visual = true,
    complete = "command",
  },
  prompt = { desc = "Open the prompt buffer", key = "o" },
  reference = { desc = "Add a reference to the prompt buffer", key = "r", visual = true },
  add = { desc = "Add files to the prompt buffer", complete = "files" },
  image = { desc = "Attach an image", complete = "files" },
  operator = { desc = "Send the text of a motion", key = "m", command = false },
  history = { desc = "Browse the history", key = "P" },
  code = { desc = "Pull or yank a code block" },
  search = { desc = "Search the conversation" },
  diff = { desc = "Compare two responses" },
  export = { desc = "Export the conversation", complete = "file" },
  handoff = { desc = "Hand turns to another agent", complete = "agent" },
  clean = { desc = "Remove the state of panes that are gone" },
  log = { desc = "Open the log" },
}
