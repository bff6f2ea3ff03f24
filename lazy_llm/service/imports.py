"""What an adapter from outside takes from lazy-llm, other than its API."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def _imported(file: Path) -> Iterator[str]:
    with suppress(OSError, SyntaxError, ValueError):  # loading it says so
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def beyond_api(module: str) -> list[str]:
    """In the loaded module that holds a manifest, and the rest of its package."""
    loaded = sys.modules.get(module)
    if not (loaded and loaded.__file__):
        return []
    file = Path(loaded.__file__)
    files = file.parent.glob("*.py") if loaded.__package__ else [file]
    ours = {name for one in files for name in _imported(one) if name.startswith("lazy_llm.")}
    return sorted(name for name in ours if name.split(".")[1] != "api")
