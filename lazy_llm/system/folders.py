"""The project that a folder is in."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path


def repository(folder: Path, markers: Sequence[str] = (".git",)) -> Path | None:
    """The root of the repository or worktree that holds it."""
    upward = (folder, *folder.parents)
    return next((one for one in upward if any(os.path.exists(one / m) for m in markers)), None)


def project_root(folder: Path) -> Path:
    return repository(folder) or folder


def up_to(folder: Path, root: Path | None) -> list[Path]:
    """The folder and its parents as far as `root`; with no root, all of them."""
    return [one for one in (folder, *folder.parents) if root is None or one.is_relative_to(root)]


def up_to_root(folder: Path, markers: Sequence[str] = (".git",)) -> list[Path]:
    """The folder and its parents in its repository; outside any, the folder alone."""
    return up_to(folder, repository(folder, markers) or folder)
