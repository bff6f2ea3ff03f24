"""Paths for the prompt buffer's menu. They are listed and matched here, off Neovim's loop."""

from __future__ import annotations

import threading
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lazy_llm.agents.contract import Adapter
from lazy_llm.editor.context import Context
from lazy_llm.service import compose
from lazy_llm.system.clock import Clock

if TYPE_CHECKING:
    from lazy_llm.service.paths import Index

FRESH_SECONDS = 0.2  # how long a new word waits for a new list, where an older one would do


class Listing:
    """One folder's files, which are listed again for each new word."""

    def __init__(self, folder: Path, near: Path) -> None:
        self.place = folder, near
        self._index: Index | None = None
        self._renewal: Future[Index] | None = None
        self._deadline = 0.0
        self._clock, self._lock = Clock(), threading.Lock()

    def renew(self) -> Future[Index]:
        with self._lock:
            if self._renewal is None or self._renewal.done():
                self._renewal = Future()
                self._deadline = self._clock.now() + FRESH_SECONDS
                self._clock.start("paths", partial(self._list, self._renewal))
            return self._renewal

    def _list(self, renewal: Future[Index]) -> None:
        try:
            from lazy_llm.service import paths  # only the prompt buffer needs its matcher

            files = paths.listed(self.place[0])
            if self._index is None or self._index.files != files:
                self._index = paths.Index(*self.place, files)
            renewal.set_result(self._index)
        except Exception as error:
            renewal.set_exception(error)

    def index(self) -> Index:
        renewal = self._renewal or self.renew()
        wait([renewal], max(0, self._deadline - self._clock.now()))
        return self._index if self._index and not renewal.done() else renewal.result()


class Listings:
    """Only the folder last asked for is kept."""

    def __init__(self) -> None:
        self._last: Listing | None = None

    def of(self, folder: Path, near: Path) -> Listing:
        listing = self._last
        if listing is None or listing.place != (folder, near):
            listing = self._last = Listing(folder, near)
        return listing


def _spelled(path: str, adapter: type[Adapter]) -> str:
    """The `@` stays on a folder, to type on from, and for an agent with no notation of its own."""
    plain = adapter.reference("a b", (1, 2)) == Adapter.reference("a b", (1, 2))
    keeps_sign = " " not in path and (plain or path.endswith("/"))
    return f"@{path}" if keeps_sign else adapter.reference(path, None)


def begin(context: Context) -> dict[str, str]:
    """Finds where the target runs, or would start, and lists that anew. Gives `match` its place."""
    session = compose.likely_target(context)
    folder = session.cwd if session else context.cwd
    context.listener(Listings).of(folder, context.cwd).renew()
    return {"folder": str(folder), "agent": session.name if session else ""}


def match(context: Context, folder: Path, agent: str, typed: str) -> list[dict[str, str]]:
    session = context.sessions.named.get(agent)
    adapter = session.spec.adapter if session else Adapter
    paths = context.listener(Listings).of(folder, context.cwd).index().best(typed)
    return [{"path": path, "text": _spelled(path, adapter)} for path in paths]
