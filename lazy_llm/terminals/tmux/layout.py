"""Where an agent's pane goes: beside the editor, or in the space that another agent has there."""

from __future__ import annotations

from collections.abc import Sequence

from lazy_llm.config import Split
from lazy_llm.terminals.tmux.server import Server, TmuxError

TAG = "@lazy_llm"
DIRECTIONS = {"right": "-h", "left": "-hb", "below": "-v", "above": "-vb"}
FIELDS = (
    "#{pane_id}",
    "#{e|*:#{pane_width},#{pane_height}}",
    f"#{{m:#{{pane_pid}}:*,#{{{TAG}}}}}",  # we opened it
    "#{?pane_floating_flag,1,0}",
    "#{&&:#{pane_at_left},#{pane_at_right}}",
    "#{&&:#{pane_at_top},#{pane_at_bottom}}",
)


def _beside(home: str | None, split: Split) -> list[str]:
    size = f"{round(split.size * 100)}%" if split.size < 1 else str(int(split.size))
    return [DIRECTIONS[split.side], "-l", size, *(["-t", home] if home else [])]


def _sharing(server: Server, home: str, split: Split) -> list[str] | None:
    """Half of the largest agent in the editor's window, cut so that the editor keeps its size."""
    rows = (row.split(" ") for row in server.run(["list-panes", "-t", home, "-F", " ".join(FIELDS)]))
    agents = [
        (int(area), pane, full_width == "1", full_height == "1")
        for pane, area, ours, floats, full_width, full_height in rows
        if pane != home and floats == "0" and (ours == "1" or pane in server.followed)
    ]
    if not agents:
        return None
    _, pane, full_width, full_height = max(agents)
    side_by_side = full_width or (not full_height and split.side in ("above", "below"))
    return ["-h" if side_by_side else "-v", "-t", pane]


def place(server: Server, home: str | None, split: Split, command: Sequence[str]) -> list[str]:
    """Run `split-window` or `join-pane` with the flags that say where."""
    name, *arguments = command
    if home and (shared := _sharing(server, home, split)):
        try:
            return server.run([name, *shared, *arguments])
        except TmuxError:
            pass  # that side is full
    return server.run([name, *_beside(home, split), *arguments])
