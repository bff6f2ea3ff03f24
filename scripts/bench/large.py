"""Neovim's longest stall with megabytes of text: a response of 5 MB and requests of 1 MB."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from scripts.bench.chat import STALL, Writer
from scripts.bench.editor import probed
from scripts.bench.history import claude
from scripts.bench.rows import row
from tests.harness import dialog

RUNS, FRAME_MS = 5, 16
PROSE = [f"{number:06} is a line of a *response*, 50 bytes long" for number in range(100_000)]
CODE = [f"value_{number:05} = compute({number:05}, 'text')  # ok" for number in range(24_000)]
WRITES = {
    "24,000 lines": "\n".join(CODE) + "\n",
    "one line": ";".join(CODE) + "\n",
    "one line that is not ASCII": ";".join(CODE).replace("text", "é漢")[:920_000] + "\n",
}
TYPE_MEANWHILE = """
vim.api.nvim_buf_attach(0, false, {
  on_lines = function() return vim.api.nvim_input("ix<Esc>") > 0 end,
})
"""


class Stalls:
    """The longest stall of each run, by what was done."""

    def __init__(self, editor: Any) -> None:
        self._editor = editor
        self._runs: dict[str, list[list[float]]] = defaultdict(list)

    def measure(self, what: str, keys: str, done: Callable[[], object]) -> None:
        self._editor.lua("collectgarbage(); Probe.watch_pulse()")  # no row pays for the last
        self._editor.keys(keys)
        self._editor.until(done)
        time.sleep(0.5)  # for what follows it, such as saving a draft
        self._runs[what].append(self._editor.lua(STALL))

    def rows(self) -> Iterator[str]:
        for what, runs in self._runs.items():
            stall, work = map(median, zip(*runs, strict=True))
            ours = f"{stall:.1f} ms, at most {max(runs)[0]:.1f} ms"
            result = f"{work:.1f} ms of processor time"
            target = f"< {FRAME_MS} ms"
            yield row(f"Longest stall in {what}", ours, "", result, target, stall < FRAME_MS)


def _has_lines(editor: Any, count: int, buffer: str = "0") -> Callable[[], bool]:
    return lambda: bool(editor.lua(f"return vim.api.nvim_buf_line_count({buffer})") >= count)


def responses(world: Any) -> Iterator[str]:
    editor, _, path = claude(world, 1)
    editor.command("Llm toggle")
    text = "\n".join(PROSE)
    Writer(path).add("assistant", {"type": "text", "text": f"```\n{text}\n```"})
    editor.wait_responses(2)
    stalls, pulled = Stalls(editor), _has_lines(editor, len(PROSE))
    previewed = _has_lines(editor, len(PROSE), "vim.fn.bufnr('$')")
    for _ in range(RUNS):
        for what, place, keys in (
            ("a pull of 5 MB", "enew", ":LlmPull\r"),
            ("the same into a Markdown file", "edit notes.md", ":LlmPull\r"),
            ("the same into the prompt buffer", "Llm prompt", ":LlmPull\r"),
            ("`:Llm code` of it", "enew", ":Llm code\r"),
        ):
            editor.command(place)
            stalls.measure(what, keys, pulled)
            editor.command("silent undo | bwipeout!")
        editor.command("enew")
        editor.lua(TYPE_MEANWHILE)
        stalls.measure("a pull of 5 MB with an edit typed as it begins", ":LlmPull\r", pulled)
        editor.command("bwipeout!")
        stalls.measure("the preview of 5 MB in `:Llm history`", ":Llm history\r", previewed)
        stalls.measure("a yank of it", "y", lambda: editor.wait_kind("history.yanked"))
        editor.keys("q")
    yield from stalls.rows()


def turns(world: Any) -> Iterator[str]:
    """With a marker agent, whose scrollback holds 5 MB only in longer lines."""
    (world.root / "huge.md").write_text("".join(line * 3 + "\n" for line in PROSE[:34_000]))
    options = {"agent": "mine", "agents": {"mine": world.repl(ready=["^>"])}}
    editor = probed(
        world, options=options | {"show_responses": True}, env={"RIG_REPLIES": str(world.root)}
    )
    editor.ask("first")
    editor.command("Llm toggle")  # to a window that is wide enough for its lines
    stalls, shown = Stalls(editor), _has_lines(editor, 34_000, "vim.fn.bufnr('//response')")
    for _ in range(RUNS):
        stalls.measure(
            "a response of 5 MB, with `show_responses`", ":LlmSend [[say huge]]\r", shown
        )
        editor.wait_state("READY")
        editor.ask("short")
    editor.command("edit large.py")
    editor.nvim.current.buffer[:] = CODE
    started = "return Seen.events.LazyLlmTurnStart ~= nil"
    for _ in range(RUNS):
        editor.lua("Seen.events.LazyLlmTurnStart = nil")
        stalls.measure("sending a buffer of 1 MB", " llms", lambda: editor.lua(started))
        editor.wait_state("READY")
    yield from stalls.rows()


def requests(world: Any) -> Iterator[str]:
    editor, _, _ = claude(world, 1)
    stalls = Stalls(editor)
    for shape, content in WRITES.items():
        call = ["Write", {"file_path": str(world.project / "large.py"), "content": content}]
        (world.root / "large.json").write_text(json.dumps([call]))
        for _ in range(RUNS):
            stalls.measure(
                f"a request of 1 MB, {shape}",
                ":LlmSend [[call large]]\r",
                lambda: "large.py" in dialog.text(editor),
            )
            stalls.measure(f"scrolling {shape} in the dialog", "", lambda: _scroll(editor))
            editor.keys("<Esc>")
            editor.wait_state("READY")
            editor.request("new")  # each run starts from the same context
            editor.wait_state("READY")
    yield from stalls.rows()


def _scroll(editor: Any) -> bool:
    editor.keys(" llma")
    editor.until(lambda: dialog.focused(editor))
    for key in ("<C-d>", "<C-d>", "G", "<C-u>", "gg"):
        before = dialog.text(editor)
        editor.keys(key)
        editor.until(lambda before=before: dialog.text(editor) != before)
    return True
