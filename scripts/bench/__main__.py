"""Usage: python -m scripts.bench [PART...]. Prints a Markdown table."""

from __future__ import annotations

import sys
from contextlib import closing

from scripts.bench import agents, changes, chat, completion, editor, history, large, shell
from tests.harness.sandbox import Sandbox

PARTS = {
    "start": editor.start,
    "stalls": editor.stalls,
    "completion": completion.completing,
    "responses": large.responses,
    "turns": large.turns,
    "requests": large.requests,
    "pulls": history.pulls,
    "shell": shell.pulls,
    "crowd": shell.crowd,
    "chat": chat.opening,
    "steps": chat.following,
    "sends": agents.sends,
    "snapshots": changes.snapshots,
    "search": history.search,
    "idle": agents.idle,
}

if unknown := [name for name in sys.argv[1:] if name not in PARTS]:
    sys.exit(f"there is no part {unknown[0]!r}: choose from {', '.join(PARTS)}")

print("| What | Ours | Reference | Result | Target |\n| --- | --- | --- | --- | --- |")
for name in sys.argv[1:] or PARTS:
    with closing(Sandbox()) as world:
        for row in PARTS[name](world):
            print(row, flush=True)
