"""A path to this Python that can be written into another program's settings."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

from lazy_llm.lazy import regex

KEG = regex(r"/Cellar/([^/]+)/[^/]+/")  # Homebrew's folder for one version of a formula


def in_keg(path: str) -> bool:
    return bool(KEG.search(path))


def _in_venv(path: Path) -> bool:
    return (path.parent.parent / "pyvenv.cfg").exists()


def lasting() -> str:
    """Not in a venv, which we rebuild, nor at the end of the links, which an upgrade removes."""
    path = Path(sys.executable)
    while _in_venv(path) and path.is_symlink():
        path = path.parent.resolve() / os.readlink(path)
    if _in_venv(path):  # one made of copies
        path = Path(getattr(sys, "_base_executable", path))
    # Homebrew points this at each new version.
    linked = KEG.sub(r"/opt/\1/", os.path.normpath(path))
    with suppress(OSError):
        if path.samefile(linked):
            return linked
    return str(path)
