"""Work that waits until its result is used, as each shell command would pay for it anew."""

from __future__ import annotations

import importlib
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any, AnyStr, cast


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


class _Regex:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """`re.compile` for a constant, put off until a method is used. `re`'s functions refuse it."""
    return cast("re.Pattern[AnyStr]", _Regex(pattern, flags))
