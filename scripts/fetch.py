"""Fetch pinned programs into .tools/. Usage: python -m scripts.fetch NAME...

A NAME is a conda-forge set from tools.json, `agents` (the pinned agents), `agents-latest`, or
`tmux-SUITE` for the tmux of a Debian suite, such as `tmux-sid`.
"""

from __future__ import annotations

import asyncio
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import rattler

from scripts import debian

TOOLS = Path(__file__).resolve().parent.parent / ".tools"
PINS = json.loads((Path(__file__).parent / "tools.json").read_text(encoding="utf-8"))


def once(name: str, wanted: object, build: Callable[[Path], None]) -> None:
    """Build .tools/NAME unless it was already built from the same pins."""
    folder, stamp = TOOLS / name, json.dumps(wanted)
    done = folder / ".fetched"
    if done.exists() and done.read_text(encoding="utf-8") == stamp:
        return
    print(f"fetching {name}: {stamp}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    build(folder)
    done.write_text(stamp, encoding="utf-8")


async def install_conda(specs: list[str], folder: Path) -> None:
    cache = TOOLS / "cache"
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder, cache_dir=cache / "packages", show_progress=False)


def install_agents(folder: Path, latest: bool) -> None:
    runtimes = TOOLS / "runtimes" / "bin"
    env = os.environ | {"PATH": f"{runtimes}{os.pathsep}{os.environ['PATH']}"}
    npm = [f"{name}@{'latest' if latest else version}" for name, version in PINS["npm"].items()]
    subprocess.run(
        [runtimes / "npm", "install", "--global", "--prefix", folder, *npm], check=True, env=env
    )
    pypi = [name if latest else f"{name}=={version}" for name, version in PINS["pypi"].items()]
    uv, venv = [sys.executable, "-m", "uv", "--quiet"], str(folder / "aider")
    subprocess.run([*uv, "venv", "--python", str(runtimes / "python3"), venv], check=True)
    subprocess.run(
        [*uv, "pip", "install", "--compile-bytecode", "--python", venv, *pypi], check=True
    )
    (folder / "bin" / "aider").symlink_to(folder / "aider" / "bin" / "aider")
    (folder / "bin" / "node").symlink_to(runtimes / "node")


def fetch(name: str) -> None:
    if name in PINS["conda"]:
        specs = PINS["conda"][name]
        once(name, specs, lambda folder: asyncio.run(install_conda(specs, folder)))
    elif name in ("agents", "agents-latest"):
        fetch("runtimes")
        latest = name == "agents-latest"
        if latest:
            shutil.rmtree(TOOLS / name, ignore_errors=True)
        once(name, [PINS["npm"], PINS["pypi"]], lambda folder: install_agents(folder, latest))
    elif name.startswith("tmux-"):
        suite = name.removeprefix("tmux-")
        once(name, suite, lambda folder: debian.unpack_tmux(suite, folder))
    else:
        sys.exit(f"fetch.py: {name} is not in tools.json")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        fetch(argument)
    os._exit(0)  # rattler's threads can abort Python while it shuts down
