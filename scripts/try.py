"""Open Neovim with only this plugin. Usage: try.py TOOLS AGENT"""

from __future__ import annotations

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main(tools: str, agent: str) -> None:
    programs = ROOT / ".tools" / tools / "bin"
    env = os.environ | {"LAZY_LLM_TRY_AGENT": agent, "LAZY_LLM_TRY_PYTHON": sys.executable}
    # Last on PATH: a tmux that is already running must be spoken to by its own client.
    env["PATH"] += os.pathsep + str(programs)
    os.execve(programs / "nvim", ["nvim", "--clean", "-u", str(ROOT / "scripts" / "try.lua")], env)


if __name__ == "__main__":
    main(*sys.argv[1:])
