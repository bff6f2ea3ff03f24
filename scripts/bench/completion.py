"""The prompt buffer in a project of 200,000 files."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

from scripts.bench.editor import RUNS, probed
from scripts.bench.rows import row

FILES = 200_000
LIMIT_MS = 16
WANTED = "src/shop/cart.py"
FIRST = "return vim.fn.pumvisible() == 1 and vim.fn.complete_info().items[1].word"
TIME_MENU = """
local complete, typed = vim.fn.complete, 0
vim.on_key(function() typed = vim.uv.hrtime() end)
vim.fn.complete = function(...)
  complete(...)
  Delay = (vim.uv.hrtime() - typed) / 1e6
end
"""


def _fill(world: Any) -> None:
    """Links to one file for each folder, which are quicker to make and to add."""
    for number in range(FILES):
        folder = world.project / f"packages/part_{number // 2500}/component_{number // 25}"
        if number % 25 == 0:
            folder.mkdir(parents=True)
            (folder / "index.py").touch()
        else:
            os.link(folder / "index.py", folder / f"chart_view_{number}.py")
    (world.project / WANTED).parent.mkdir(parents=True)
    (world.project / WANTED).touch()
    subprocess.run(["git", "add", "."], cwd=world.project, env=world.env, check=True)


def _stall(editor: Any, keys: str, done: Callable[[], object]) -> float:
    editor.lua("Probe.watch_pulse(); vim.api.nvim_input(...)", keys)
    editor.until(done)
    time.sleep(0.05)  # for the redraw
    return float(editor.lua("return Probe.longest()"))


def _settled(editor: Any) -> bool:
    """The host has listed the files, and the language server is attached."""
    editor.request("paths.match", folder=str(editor.world.project), agent="", typed="x")
    return bool(editor.lua("return #vim.lsp.get_clients({ bufnr = 0 })"))


def _run(world: Any) -> dict[str, float]:
    editor = probed(world, options={"agent": "claude", "changes": False}, screen=True)
    settled = partial(_settled, editor)
    found = {"opening": _stall(editor, " llmo", settled)}
    editor.command("wincmd p")
    found["entering"] = _stall(editor, " llmo", settled)
    editor.keys("S")  # the last run has left its draft
    keys, delays = [], []
    editor.lua(TIME_MENU)
    for key in "@cart.py":
        editor.lua("Delay = nil")
        keys.append(_stall(editor, key, partial(editor.lua, "return Delay")))
        delays.append(editor.lua("return Delay"))
    editor.until(lambda: editor.lua(FIRST) == f"@{WANTED}")
    editor.kill()
    editor = probed(world, options=None, screen=True)
    found["markdown"] = _stall(editor, ":new +setf\\ markdown\r", partial(editor.option, "ft"))
    editor.kill()
    return found | {"key": max(keys), "delay": median(delays)}


def completing(world: Any) -> Iterator[str]:
    _fill(world)
    runs = [_run(world) for _ in range(RUNS)]
    took = {name: median(run[name] for run in runs) for name in runs[0]}
    markdown = f"a first Markdown window, no plugin: {took['markdown']:.1f} ms"
    for name, what, beside in [
        (
            "opening",
            "first opening the prompt buffer",
            markdown,
        ),
        ("entering", "entering it again", ""),
        ("key", "a key of `@cart.py`", f"from key to menu: {took['delay']:.0f} ms"),
    ]:
        title, ours = f"Longest stall in {what}, 200,000 files", f"{took[name]:.1f} ms"
        yield row(title, ours, beside, "", f"< {LIMIT_MS} ms", took[name] < LIMIT_MS)
