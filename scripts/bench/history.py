"""Reading transcripts: real Claude Code's, grown by repeating the records of one of its turns."""

from __future__ import annotations

import json
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from scripts.bench.editor import probed
from scripts.bench.rows import milliseconds, ratio, row
from tests.harness.world import ROOT

TURNS, MEGABYTES, RUNS = 10_000, 100, 41
RARE, HALFWAY, BURIED = "zugzwang", "quokka", "xylocarp"
TITLES = "return vim.inspect(vim.tbl_map(vim.api.nvim_win_get_config, vim.api.nvim_list_wins()))"
TIMED_SEARCH = """
local notify, began = vim.notify, vim.uv.hrtime()
vim.notify = function(...) -- the tally comes once the list is finished
  Probe.took, vim.notify = (vim.uv.hrtime() - began) / 1e6, notify
  notify(...)
end
vim.cmd.Llm({ args = { "search!", ... } })
"""


def claude(world: Any, turns: int) -> tuple[Any, dict[str, Any], Path]:
    options = {"agent": "claude", "agents": {"claude": {"cmd": world.command("claude")}}}
    editor = probed(world, options=options)
    for _ in range(turns):
        editor.ask("[[say rich]]")
    return editor, options, next((world.home / ".claude/projects").glob("*/*.jsonl"))


def grow(path: Path, turns: int = TURNS) -> None:
    """Each new turn has a prompt, a tool result that makes up the size, and the same response."""
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    newest = {record["type"]: record for record in records}
    prompt = next(record for record in records if record["type"] == "user")
    answer, end = newest["assistant"], newest["system"]
    output = "def handler(event):\n    return event\n" * (MEGABYTES * 10**6 // TURNS // 52)
    result = {
        "type": "user",
        "message": {"role": "user", "content": [{"type": "tool_result", "content": output}]},
    }
    parent = [record for record in records if "uuid" in record][-1]["uuid"]
    with open(path, "a", encoding="utf-8") as file:
        for _ in range(turns):
            for record in (prompt, result, answer, end):
                fresh = record | {"parentUuid": parent, "uuid": str(uuid.uuid4())}
                file.write(json.dumps(fresh, ensure_ascii=False, separators=(",", ":")) + "\n")
                parent = fresh["uuid"]
    assert path.stat().st_size >= MEGABYTES * 10**6 * turns / TURNS


def command(entry_point: str, *arguments: str) -> list[str]:
    code = f"import sys; from lazy_llm.cli.main import {entry_point} as main; sys.exit(main())"
    return [sys.executable, "-c", code, *arguments]


def timed(world: Any, argv: list[str], env: dict[str, str]) -> float:
    """A program that must print something."""

    def run() -> None:
        assert subprocess.check_output(argv, env=env | {"PYTHONPATH": str(ROOT)}, cwd=world.project)

    return milliseconds(run)


def _pull(editor: Any) -> float:
    editor.lua("Probe.pull()")
    time.sleep(0.03)  # asking too soon would disturb what is being timed
    return float(editor.until(lambda: editor.lua("return Probe.took")))


def _parse_all(path: Path) -> None:
    with open(path, "rb") as file:
        for line in file:
            json.loads(line)


def pulls(world: Any) -> Iterator[str]:
    editor, options, path = claude(world, 10)
    pane = editor.terminal()

    def capture() -> None:
        world.tmux("capture-pane", "-pJ", "-S", "-2000", "-t", pane)

    pairs = [(_pull(editor), milliseconds(capture)) for _ in range(RUNS)]
    small, scrape = (median(pair[side] for pair in pairs) for side in (0, 1))
    yield ratio("Warm `:LlmPull`", small, "one `capture-pane`", scrape, 1)
    grow(path)
    large = median(_pull(editor) for _ in range(RUNS))
    yield ratio("The same with 100 MB, 10,000 turns", large, "10 turns", small, 1.5)

    firsts = []
    for _ in range(5):
        editor.kill()
        editor = probed(world, options=options)
        editor.request("queue.list")
        firsts.append(_pull(editor))
    parse = median(milliseconds(lambda: _parse_all(path)) for _ in range(3))
    yield ratio(
        "First `:LlmPull` on it, with finding the agent",
        median(firsts),
        "`json.loads` on each line",
        parse,
        0.1,
    )
    editor.pull(str(TURNS))
    sizes = [_megabytes(editor)]
    editor.command("Llm history")
    editor.until(lambda: f"{TURNS + 10} responses" in editor.lua(TITLES))
    sizes.append(_megabytes(editor))
    editor.keys("q")
    editor.command("Llm export all.md")
    editor.wait_kind("export.written")
    sizes.append(_megabytes(editor))
    for command in ("Llm search retry", "Llm search! retry"):
        editor.command(command)
        editor.wait_kind("search", "5000 matches")
        sizes.append(_megabytes(editor))
    what = "Host memory, the most after pulling response 10,000, `:Llm history`, export and search"
    yield row(what, f"{max(sizes):.0f} MB", "", "", "< 80 MB", max(sizes) < 80)


def _megabytes(editor: Any) -> float:
    return float(psutil.Process(editor.host_pid()).memory_info().rss / 1e6)


def _search(editor: Any, word: str, number: int) -> float:
    editor.lua(TIMED_SEARCH, word)
    time.sleep(0.3)  # asking too soon would disturb what is being timed
    editor.wait_kind("search.finished", "1 match in a search of 11 conversations")
    assert [entry["module"].split()[-2:] for entry in editor.nvim.call("getqflist")] == [
        ["prompt", str(number)]
    ]
    editor.command("cclose")
    return float(editor.lua("return Probe.took"))


def search(world: Any) -> Iterator[str]:
    editor, options, path = claude(world, 2)
    editor.ask(f"{BURIED} [[say rich]]")
    editor.ask("[[say rich]]")
    editor.command("Llm close")
    editor.wait_state("CLOSED")
    editor.kill()  # the next host has no index of the conversation
    editor = probed(world, options=options)
    editor.request("queue.list")
    small = path.read_bytes()
    path.with_name("short.jsonl").write_bytes(small.replace(BURIED.encode(), RARE.encode()))
    grow(path)
    large = path.read_bytes()[len(small) :]
    for number in range(9):
        path.with_name(f"{number}.jsonl").write_bytes(large)
    middle = len(large) - len(large.split(b"[[say rich]]", TURNS // 2 + 1)[-1])
    path.with_name("0.jsonl").write_bytes(large[:middle] + HALFWAY.encode() + large[middle:])

    runs = [
        (
            _search(editor, RARE, 2),
            _search(editor, HALFWAY, TURNS // 2),
            _search(editor, BURIED, TURNS + 2),
            timed(world, command("state", "search", "--all", RARE), world.env),
            timed(world, ["grep", "-c", RARE, *map(str, path.parent.glob("*.jsonl"))], world.env),
        )
        for _ in range(7)
    ]
    rare, halfway, buried, shell, grep = map(median, zip(*runs, strict=True))
    yield ratio(
        "`:Llm search!` of 1 GB, one match in a short conversation", rare, "`grep -c`", grep, 3
    )
    yield ratio(
        "The same by `llm-state search -a`, with Python's start", shell, "`grep -c`", grep, 2.5
    )
    yield ratio("`:Llm search!`, the match halfway through 100 MB", halfway, "`grep -c`", grep, 3)
    yield ratio("The same at its far end", buried, "`grep -c`", grep, 3)
