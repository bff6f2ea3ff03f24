"""Open Neovim with only this plugin, in a scratch project. Usage: -m scripts.try TOOLS AGENT"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from lazy_llm import demo

ROOT = Path(__file__).resolve().parent.parent
# With these, an agent in a pane nearby could get the prompts, and edit a real project.
TMUX_VARIABLES = ("TMUX", "TMUX_PANE", "AI_PANE")


def main(tools: str, agent: str) -> int:
    env = {name: value for name, value in os.environ.items() if name not in TMUX_VARIABLES}
    env |= {"LAZY_LLM_TRY_AGENT": agent, "LAZY_LLM_TRY_PYTHON": sys.executable}
    nvim = [str(ROOT / ".tools" / tools / "bin" / "nvim"), "--clean"]
    signal.signal(signal.SIGHUP, lambda number, _: sys.exit(128 + number))  # so that we tidy up
    with tempfile.TemporaryDirectory(prefix="lazy-llm-try-", ignore_cleanup_errors=True) as scratch:
        project = Path(scratch, "shop").resolve()
        project.mkdir()
        (project / demo.CODE_FILE).write_text(demo.CODE, encoding="utf-8")
        env |= {"PWD": str(project)}
        if shutil.which("git"):  # without it, only changes and undo are missing
            subprocess.run(["git", "init", "-q"], cwd=project, env=env, check=True)
        argv = [*nvim, "-n", "-u", str(ROOT / "scripts" / "try.lua"), demo.CODE_FILE]
        return subprocess.run(argv, cwd=project, env=env, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
