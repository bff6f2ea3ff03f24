"""The chat, on real Claude Code's transcript, to which the bench adds records."""

from __future__ import annotations

import json
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from scripts.bench.history import claude, grow
from scripts.bench.rows import ratio, row

RUNS, CALLS = 21, 250
STALL = "return { Probe.longest(), Probe.most_work() }"
OUTPUT = "".join(f"tests/test_{number}.py::test_it PASSED\n" for number in range(12))


class Writer:
    """Adds tool calls to the turn that is under way."""

    def __init__(self, path: Path) -> None:
        records = map(json.loads, path.read_bytes().splitlines())
        self._path, self._parent = path, [one for one in records if "uuid" in one][-1]["uuid"]

    def add(self, role: str, block: dict[str, object]) -> float:
        """Gives the time at which it was written."""
        message = {"role": role, "content": [block], "stop_reason": "tool_use"}
        record = {"type": role, "parentUuid": self._parent, "uuid": str(uuid.uuid4())}
        line, self._parent = json.dumps(record | {"message": message}), record["uuid"]
        with self._path.open("a") as file:
            print(line, file=file)
        return time.time()

    def call(self, name: str) -> float:
        given = {"command": f"pytest {name}"}
        return self.add(
            "assistant", {"type": "tool_use", "id": name, "name": "Bash", "input": given}
        )

    def result(self, name: str, output: str) -> float:
        return self.add("user", {"type": "tool_result", "tool_use_id": name, "content": output})


def _shown(editor: Any) -> float:
    time.sleep(0.06)  # asking too soon would disturb what is being timed
    return float(editor.until(lambda: editor.lua("return Probe.shown_at")))


def _open(editor: Any) -> float:
    began = editor.lua("return Probe.await('Quoted advice', 'Llm chat')")
    took = (_shown(editor) - began) * 1000
    editor.command("Llm chat")
    return float(took)


def opening(world: Any) -> Iterator[str]:
    editor, _, path = claude(world, 1)
    grow(path, 9)
    editor.command("Llm toggle")
    small = median(_open(editor) for _ in range(RUNS))
    grow(path)
    large = median(_open(editor) for _ in range(RUNS))
    yield ratio("`:Llm chat` on 100 MB, 10,000 turns", large, "10 turns", small, 1.5)


def _stall(what: str, stall: list[float], closed: list[float]) -> str:
    ours, beside = f"{stall[0]:.1f} ms", f"chat closed: {closed[0]:.1f} ms"
    work = f"{stall[1]:.1f} ms of processor time"
    return row(f"Longest stall in {what}", ours, beside, work, "< 5 ms", stall[0] < 5)


def _turn(editor: Any, path: Path, gate: str, is_open: bool) -> tuple[list[float], ...]:
    """Each call's delay, and the longest stalls in the steps and in the large output."""
    editor.send(f"[[hold {gate}]]")
    editor.until(lambda: gate in editor.world.received()[-1])
    editor.wait_state("BUSY")
    time.sleep(1)
    writer, delays = Writer(path), []
    editor.lua("Probe.watch()")
    for name in (f"{gate}-{number}." for number in range(CALLS)):
        editor.lua("Probe.await(...)", name)
        written = writer.call(name)
        delays.append((_shown(editor) - written) * 1000 if is_open else 0)
        writer.result(name, OUTPUT)
        time.sleep(0.03)
    steps = editor.lua(STALL)
    writer.call(gate)
    time.sleep(0.3)
    editor.lua("Probe.watch(); Probe.await('cut: o shows all')")
    writer.result(gate, OUTPUT * (5_000_000 // len(OUTPUT) + 1))
    if is_open:
        _shown(editor)
    time.sleep(1)
    large = editor.lua(STALL)
    (editor.world.root / gate).touch()
    editor.wait_state("READY")
    return delays, steps, large


def following(world: Any) -> Iterator[str]:
    editor, _, path = claude(world, 1)
    editor.command("Llm toggle")
    _, closed_steps, closed_large = _turn(editor, path, "closed", is_open=False)
    editor.command("Llm chat")
    delays, steps, large = _turn(editor, path, "open", is_open=True)
    took = f"{median(delays):.1f} ms, at most {max(delays):.1f} ms"
    yield row("From a step's record to the chat", took, "", "", "≤ 50 ms", max(delays) <= 50)
    yield _stall(f"a turn of {CALLS * 2} steps", steps, closed_steps)
    yield _stall("an output of 5 MB", large, closed_large)
