"""Where an agent's pane goes: beside the editor, or in the space that another agent has there."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lazy_llm.config import Split
from lazy_llm.terminals.base import hidden_size
from lazy_llm.terminals.tmux.server import Server, TmuxError

TAG = "@lazy_llm"
DIRECTIONS = {"right": "-h", "left": "-hb", "below": "-v", "above": "-vb"}
FIELDS = (
    "#{e|*:#{pane_width},#{pane_height}}",
    "#{pane_id}",
    f"#{{m:#{{pane_pid}}:*,#{{{TAG}}}}}",
    "#{&&:#{pane_at_left},#{pane_at_right}}",
    "#{&&:#{pane_at_top},#{pane_at_bottom}}",
)


class Tile(NamedTuple):
    area: int
    label: str
    ours: bool  # we opened it
    full_width: bool
    full_height: bool


def _tiles(server: Server, home: str) -> list[Tile]:
    """The editor's window's panes, largest first, less floating ones, which cannot be split."""
    rows = server.run(
        ["list-panes", "-t", home, "-f", "#{!=:#{pane_floating_flag},1}", "-F", " ".join(FIELDS)]
    )
    fields = (row.split(" ") for row in rows)
    tiles = (
        Tile(int(area), label, *(flag == "1" for flag in flags)) for area, label, *flags in fields
    )
    return sorted(tiles, reverse=True)


def _half_of(agent: Tile, split: Split) -> list[str]:
    side_by_side = agent.full_width or (not agent.full_height and split.side in ("above", "below"))
    return ["-h" if side_by_side else "-v", "-t", agent.label]


def _beside(pane: str | None, split: Split) -> list[str]:
    size = f"{round(split.size * 100)}%" if split.size < 1 else str(int(split.size))
    return [DIRECTIONS[split.side], "-l", size, *(["-t", pane] if pane else [])]


def place(server: Server, home: str | None, split: Split, command: Sequence[str]) -> list[str]:
    """Run `split-window` or `join-pane` with the flags for where. `home` is the editor's pane."""
    name, *arguments = command
    tiles = _tiles(server, home) if home else []
    agents = [
        tile for tile in tiles if tile.label != home and (tile.ours or tile.label in server.agents)
    ]
    if agents:
        with suppress(TmuxError):  # that side is full
            return server.run([name, *_half_of(agents[0], split), *arguments])
    if tiles and all(tile.label != home for tile in tiles):  # the editor floats
        home = tiles[0].label
    return server.run([name, *_beside(home, split), *arguments])


def apart(server: Server, home: str | None, arguments: Sequence[str]) -> str:
    """Run `new-window`, out of sight. Its report, which is returned, begins with the pane's id."""
    question = "#{session_id} #{pane_width} #{pane_height}"
    (answer,) = server.run(["display-message", "-p", *(["-t", home] if home else []), question])
    session, *editor = answer.split(" ")
    report = server.run(["new-window", "-t", f"{session}:", *arguments])[0]
    columns, rows = map(str, hidden_size(*map(int, editor)))
    server.run(["resize-window", "-t", report.partition(" ")[0], "-x", columns, "-y", rows])
    return report
