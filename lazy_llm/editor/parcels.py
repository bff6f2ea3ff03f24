"""Sending a value's long lists ahead in pages, as Neovim takes in a whole message at one go."""

from __future__ import annotations

from typing import Any

from lazy_llm.editor.bridge import Bridge

PAGE_VALUES = 3000


class Parcels:
    """For one thread, which passes each result to Lua, or drops it, before it makes the next."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge, self._count = bridge, 0

    def send_ahead(self, value: dict[str, Any]) -> dict[str, Any]:
        """The value with tokens for its long lists, which lua/lazy_llm/host.lua puts back."""
        self._count = 0
        return {name: self._lighten(item)[0] for name, item in value.items()}

    def _lighten(self, value: object) -> tuple[object, int]:
        """With the number of values that are left in it."""
        if isinstance(value, dict):
            fields = {name: self._lighten(item) for name, item in value.items()}
            weight = 1 + sum(weight for _, weight in fields.values())
            return {name: item for name, (item, _) in fields.items()}, weight
        if not isinstance(value, list | tuple):
            return value, 1
        pages: list[list[object]] = [[]]
        total = 0
        for item, weight in map(self._lighten, value):
            if total >= PAGE_VALUES * len(pages):
                pages.append([])
            pages[-1].append(item)
            total += weight
        if len(pages) == 1:
            return pages[0], 1 + total
        self._count += 1
        for at, page in enumerate(pages):
            self._bridge.ask("parcels", "add", self._count, page, self._count == 1 and at == 0)
        return {"lazy_llm_parcel": self._count}, 1
