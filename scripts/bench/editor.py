"""What the plugin costs the editor."""

from __future__ import annotations

import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from scripts.bench.rows import ratio, row
from tests.harness.world import ROOT

RUNS = 5
LOAD = """
vim.opt.runtimepath:prepend(vim.env.PLUGIN)
-- Neovim indexes its path once, with or without a plugin
vim.api.nvim_get_runtime_file("none", false)
local began = vim.uv.hrtime()
vim.cmd("source $PLUGIN/plugin/lazy_llm.vim | source $PLUGIN/plugin/lazy_llm.lua")
require("lazy_llm").setup({ agent = "claude" })
io.stdout:write((vim.uv.hrtime() - began) / 1e6)
"""


def probed(world: Any, **arguments: Any) -> Any:
    editor = world.editor(**arguments)
    editor.lua("Probe = dofile(...)", str(Path(__file__).with_name("probe.lua")))
    return editor


def _clean_start(world: Any, headless: bool) -> float:
    """As Neovim itself times it. With a screen it is two processes, and the slower counts."""
    log = world.root / "startup.log"
    log.unlink(missing_ok=True)
    nvim = [
        world.bin / "nvim",
        "--clean",
        "--startuptime",
        log,
        "+call timer_start(50, {-> execute('q')})",
    ]
    if headless:
        subprocess.run([*nvim, "--headless"], env=world.env, check=True)
    else:
        pane = world.tmux("new-window", "-PF", "#{pane_id}", *nvim)
        time.sleep(0.2)  # asking too soon would disturb what is being timed
        world.until(lambda: pane not in world.panes())
    return max(map(float, re.findall(r"^([\d.]+) .*NVIM STARTED", log.read_text(), re.MULTILINE)))


def start(world: Any) -> Iterator[str]:
    script = world.root / "load.lua"
    script.write_text(LOAD)
    loading = [world.bin / "nvim", "--clean", "--headless", "--cmd", f"luafile {script}", "+q"]

    def load() -> float:
        return float(subprocess.check_output(loading, env=world.env | {"PLUGIN": str(ROOT)}))

    runs = [
        (load(), _clean_start(world, headless=False), _clean_start(world, headless=True))
        for _ in range(31)
    ]
    ours, screen, headless = map(median, zip(*runs, strict=True))
    yield ratio("Loading the plugin and `setup()`", ours, "`nvim --clean` in tmux", screen, 0.1)
    yield ratio("The same", ours, "`nvim --clean --headless`", headless, 0.1)


def _stall(editor: Any, keys: str, done: Callable[[], object]) -> float:
    editor.lua("Probe.watch()")
    editor.keys(keys)
    editor.until(done)
    return float(editor.lua("return Probe.longest()"))


def _with_plugin(world: Any, flood: list[str]) -> dict[str, float]:
    (world.root / "replies").mkdir(exist_ok=True)
    (world.root / "replies" / "page.md").write_text(
        "".join(f"line {number} of a response\n" for number in range(200))
    )
    agents = {"mine": world.repl(ready=["^>"]), "flood": {"cmd": flood, "ready": ["^>"]}}
    options = {"agent": "mine", "backend": "terminal", "agents": agents}
    editor = probed(world, options=options, env={"RIG_REPLIES": str(world.root / "replies")})
    found = {"host start": _stall(editor, ":Llm status\r", editor.notices)}
    editor.ask("first")
    found["a send"] = _stall(
        editor, ":LlmSend [[say page]]\r", lambda: len(editor.events("Response")) == 2
    )
    found["a pull of 200 lines"] = _stall(
        editor, ":LlmPull\r", lambda: editor.nvim.call("line", "$") > 200
    )
    editor.command("Llm close")
    editor.command("Llm open flood")
    editor.until(lambda: editor.status() == {"agent": "flood", "state": "READY", "queued": 0})
    found["a 100k-line flood"] = _stall(
        editor, ":Llm key <lt>CR>\r", lambda: _flooded(editor, editor.terminal())
    )
    editor.kill()
    return found


def _flooded(editor: Any, label: str) -> bool:
    return "100000\n>" in editor.agent_screen(label) and editor.status()["state"] in (
        "READY",
        "CLOSED",
    )


def _without_plugin(world: Any, flood: list[str]) -> dict[str, float]:
    editor = probed(world, options=None)
    idle = _stall(editor, ":let g:done = 1\r", lambda: editor.nvim.vars.get("done"))
    editor.nvim.vars["page"] = [f"line {number} of a response" for number in range(200)]
    pull = _stall(editor, ":call append(1, g:page)\r", lambda: editor.nvim.call("line", "$") > 200)
    editor.command("botright 80vnew")
    job = editor.nvim.call("termopen", flood)
    label = f"buffer {editor.nvim.current.buffer.number}"
    editor.command("setlocal scrollback=100000 | execute 'normal! G' | wincmd p")
    flooding = _stall(
        editor, f':call chansend({json.dumps(job)}, "\\r")\r', lambda: _flooded(editor, label)
    )
    editor.kill()
    return {
        "host start": idle,
        "a send": idle,
        "a pull of 200 lines": pull,
        "a 100k-line flood": flooding,
    }


def stalls(world: Any) -> Iterator[str]:
    flood = ["sh", "-c", "while printf '> '; read x; do seq 100000; done"]
    runs = [(_with_plugin(world, flood), _without_plugin(world, flood)) for _ in range(RUNS)]
    for what in runs[0][0]:
        ours, bare = (median(run[side][what] for run in runs) for side in (0, 1))
        beside = f"no plugin: {bare:.1f} ms"
        yield row(
            f"Longest stall in {what}",
            f"{ours:.1f} ms",
            beside,
            f"{ours - bare:+.1f} ms",
            "< 5 ms",
            ours - bare < 5,
        )
