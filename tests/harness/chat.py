"""The chat window, as its user meets it."""

import pickle

from lazy_llm.conversation.steps import End, Outcome, Prompt
from tests.harness.adapters import editor_with

# What is in sight of each line: a closed fold gives its text once.
READ = """
local shown = {}
for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
  local buffer = vim.api.nvim_win_get_buf(window)
  if vim.startswith(vim.api.nvim_buf_get_name(buffer), "lazy-llm://chat/") then
    vim.api.nvim_win_call(window, function()
      local lines, rows = vim.api.nvim_buf_get_lines(0, 0, -1, true), {}
      for row, line in ipairs(lines) do
        local first = vim.fn.foldclosed(row)
        rows[#rows + 1] = first == -1 and line or first == row and vim.fn.foldtextresult(row) or nil
      end
      shown = { window = window, name = vim.fn.bufname(), lines = lines, rows = rows,
        cursor = vim.fn.line("."), top = vim.fn.line("w0"), bottom = vim.fn.line("w$") }
    end)
  end
end
return next(shown) and shown or nil
"""


def read(editor):
    return editor.lua(READ) or {}


def rows(editor):
    return read(editor).get("rows", [])


def wait(editor, *words):
    """Its rows, once each of these is in one."""
    __tracebackhide__ = True

    def shown():
        found = rows(editor)
        return all(any(one in row for row in found) for one in words) and found

    try:
        return editor.until(shown)
    except AssertionError as error:
        raise AssertionError("\n".join([f"{words} not in:", *rows(editor), str(error)])) from None


def go(editor, words):
    """Into the chat, to the last line that has these."""
    __tracebackhide__ = True
    editor.until(lambda: any(words in line for line in read(editor).get("lines", [])))
    shown = read(editor)
    row = max(at for at, line in enumerate(shown["lines"], 1) if words in line)
    editor.nvim.api.set_current_win(shown["window"])
    editor.nvim.api.win_set_cursor(0, [row, len(shown["lines"][row - 1].split(words)[0].encode())])


class Story:
    """An editor whose agent takes the steps that a test gives it."""

    def __init__(self, world, turns=(), **arguments):
        self.world = world
        self.told = {
            "id": "a",
            "turns": list(turns),
            "state": "READY",
            "writing": "",
            "request": None,
        }
        self.tell()
        self.editor = editor_with(world, "stepper", **arguments)
        self.editor.command("Llm open")
        self.editor.wait_state("READY")

    def tell(self, **fields):
        self.told |= fields
        (self.world.home / "next").write_bytes(pickle.dumps(self.told))
        (self.world.home / "next").replace(self.world.home / "story")

    def begin(self, prompt, time=None):
        self.turn = f"t{len(self.told['turns'])}"
        self.tell(turns=[*self.told["turns"], [Prompt(self.turn, prompt, time)]], state="BUSY")

    def add(self, kind, *fields, **named):
        self.told["turns"][-1].append(kind(self.turn, *fields, **named))
        self.tell()

    def end(self, outcome=Outcome.DONE):
        self.told["state"] = "READY"
        self.add(End, outcome)
        self.editor.wait_state("READY")
