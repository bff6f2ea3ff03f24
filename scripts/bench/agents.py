"""With real agents."""

from __future__ import annotations

import json
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from statistics import median
from typing import Any

import psutil

from lazy_llm.agents.registry import PREFERENCE
from scripts.bench.changes import fill
from scripts.bench.rows import ratio, row

RUNS, IDLE_SECONDS, FILES = 51, 60, 1000
QUIET_SECONDS = 0.7  # lets the agent finish with one turn before the next is timed
TIMERS = (
    "local n = 0; vim.uv.walk(function(h) "
    "if h:get_type() == 'timer' and h:is_active() then n = n + 1 end end) return n"
)


def editor_for_all(world: Any) -> Any:
    return world.editor(
        options={
            "agents": {name: {"cmd": world.command(name)} for name in PREFERENCE},
            "stale_after": 120,
        }
    )


def open_and_ask(editor: Any, name: str) -> None:
    editor.command(f"Llm open {name}")
    editor.until(lambda: editor.is_ready(name))
    editor.ask("hello")


def _paste(world: Any, pane: str) -> None:
    world.tmux("load-buffer", world.root / "prompt")
    world.tmux("paste-buffer", "-dpr", "-t", pane)
    world.tmux("send-keys", "-t", pane, "Enter")


def timed_send(world: Any, editor: Any, bare: bool = False) -> float:
    count, pane = len(editor.events("Response")), editor.terminal() if bare else ""
    (world.root / "prompt").write_text("say something")
    time.sleep(QUIET_SECONDS)
    began = time.time()
    if bare:
        _paste(world, pane)
    else:
        editor.nvim.command("LlmSend say something", async_=True)
    time.sleep(0.3)  # asking too soon would disturb what is being timed
    editor.wait_responses(count + 1)
    editor.wait_state("READY")
    return float(json.loads(world.log.read_text().splitlines()[-1])["time"] - began) * 1000


def sends(world: Any) -> Iterator[str]:
    fill(world.project, FILES)
    editor, shuffle = editor_for_all(world), random.Random(0)
    for name in ("claude", "codex"):
        open_and_ask(editor, name)
        times: dict[str, list[float]] = {"ours": [], "bare": []}
        for _ in range(RUNS):
            # Shuffled, as Claude Code can be slower at every other prompt, whoever sends it.
            for side in shuffle.sample(list(times), 2):
                times[side].append(timed_send(world, editor, bare=side == "bare"))
        ours, bare = median(times["ours"]), median(times["bare"])
        yield ratio(
            f"`:LlmSend` to the model's request, {name}", ours, "a bare paste and Enter", bare, 1.3
        )
        editor.command("Llm close")


def _activity(host: psutil.Process) -> tuple[int, int]:
    """Context switches of all its threads, and page faults of the children it has run (Linux)."""
    switches = 0
    for thread in host.threads():
        with suppress(psutil.Error):
            switches += sum(psutil.Process(thread.id).num_ctx_switches())
    with open(f"/proc/{host.pid}/stat", encoding="utf-8") as stat:
        return switches, int(stat.read().rpartition(")")[2].split()[8])


def idle(world: Any) -> Iterator[str]:
    editor = editor_for_all(world)
    for name in PREFERENCE:
        open_and_ask(editor, name)
        editor.command("Llm toggle")
    editor.command("Llm chat")
    time.sleep(30)  # agents go on drawing for a while after a turn
    host = psutil.Process(editor.host_pid())
    before = _activity(host)
    time.sleep(IDLE_SECONDS)
    switches, faults = (now - then for now, then in zip(_activity(host), before, strict=True))
    timers = editor.lua(TIMERS)
    seen = f"{switches} host wake-ups, {'some' if faults else 'no'} processes, {timers} Lua timers"
    yield row(
        "Idle for 60 s with every agent and a chat",
        seen,
        "",
        "",
        "none",
        not (switches or faults or timers),
    )
