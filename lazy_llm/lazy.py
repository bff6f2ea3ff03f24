"""Names that a module offers, but imports only for whoever asks: a shell command starts anew."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Mapping


def exports(module: str, sources: Mapping[str, str]) -> Callable[[str], object]:
    """The `__getattr__` of `module`. `sources` has other modules' names, between spaces."""
    homes = {name: source for source, names in sources.items() for name in names.split()}

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        found = getattr(importlib.import_module(homes[name]), name)
        setattr(sys.modules[module], name, found)
        return found

    return load
