"""The ages of files that other programs write, and may remove at any moment."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def modified(path: Path) -> float:
    """0 where there is no such file."""
    return newest_first([path]).get(path, 0.0)


def newest_first(paths: Iterable[Path]) -> dict[Path, float]:
    """Those that exist, each with the time of its last change."""
    dated = []
    for path in paths:
        with suppress(OSError):
            dated.append((path.stat().st_mtime, path))
    return {path: stamp for stamp, path in sorted(dated, reverse=True)}
