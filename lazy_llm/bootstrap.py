"""Builds the private venv. Usage: bootstrap.py FOLDER REQUIREMENT...

The system's Python runs this, so it imports only the standard library. Each line it prints is shown
as progress.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 10)


def run(*argv: str) -> None:
    result = subprocess.run(
        argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if result.returncode:
        lines = (result.stderr.strip() or result.stdout.strip()).splitlines()
        rest = [line for line in lines if "WARNING: Retrying" not in line]
        # pip's own last words would be that no such package exists.
        sys.exit(
            "\n".join(
                rest[-8:]
                if rest == lines
                else ["pip could not reach its package index", *rest[-1:]]
            )
        )


def build(folder: Path, requirements: list[str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # an attempt that was cut short
    python, uv = str(folder / "bin" / "python"), shutil.which("uv")
    too_old = sys.version_info[:2] < OLDEST
    if too_old and not uv:
        version = sys.version.split()[0]
        sys.exit(f"{sys.executable} is Python {version}, and 3.10 or later is needed, or uv")
    print("creating a private Python environment (1/2)", flush=True)
    if uv:
        base = ">=3.10" if too_old else sys.executable  # uv finds such a Python, or fetches one
        run(uv, "venv", "--no-project", "--python", base, str(folder))
    else:
        run(sys.executable, "-m", "venv", str(folder))
    print(f"installing its packages with {'uv' if uv else 'pip'} (2/2)", flush=True)
    if uv:
        run(uv, "pip", "install", "--compile-bytecode", "--python", python, *requirements)
    else:
        run(python, "-m", "pip", "install", "--disable-pip-version-check", *requirements)


def works(folder: Path) -> bool:
    """An upgrade may have removed its interpreter, or put in one that seeks packages elsewhere."""
    python = folder / "bin" / "python"
    if not ((folder / "complete").exists() and python.exists()):
        return False
    check = [str(python), "-I", "-c", "import pynvim"]
    return subprocess.run(check, capture_output=True, check=False).returncode == 0


def main(folder: Path, requirements: list[str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / "venv.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two editors may start at once
        if not works(folder):
            build(folder, requirements)
        # venv.lua runs this script again once the link leads to another interpreter.
        (folder / "complete").write_bytes(os.fsencode((folder / "bin" / "python").resolve()))
        for outdated in set(folder.parent.glob("venv-*")) - {folder}:
            shutil.rmtree(outdated, ignore_errors=True)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2:])
    except OSError as error:
        sys.exit(str(error))
