"""Code blocks, diffs, exports, handoffs and cleaning."""

from __future__ import annotations

import os
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from lazy_llm.conversation import code, export, selectors, sides
from lazy_llm.editor.handlers.pull import reading, unfinished
from lazy_llm.editor.routes import LISTENERS, Context, route
from lazy_llm.errors import LlmError
from lazy_llm.link import panes
from lazy_llm.link.link import Link
from lazy_llm.link.listener import Listener

if TYPE_CHECKING:
    from lazy_llm.editor.engine import Engine


@route("history.code", lane="own")
def code_blocks(context: Context, selector: str) -> list[dict[str, str]]:
    link = context.engine.roster.target(context.cwd)
    with reading(link):
        turns = selectors.select(link.conversation(), selector)
        blocks = code.of_responses({number: turn.response for number, turn in turns.items()})
        if 1 in turns and (writing := unfinished(link)) and writing.response:
            context.engine.bridge.notify(f"{link.name}: response 1 is still being written", "WARN")
    return [vars(block) for block in blocks]


@route("history.diff", lane="own")
def diff(context: Context, words: list[str]) -> list[dict[str, str]]:
    roster, found = context.engine.roster, []
    for name, number in sides.pair(words):
        link = roster.find(context.cwd, name) if name else roster.target(context.cwd)
        with reading(link):
            (turn,) = selectors.select(link.conversation(), number).values()
        found.append({"name": f"{link.name}:{number}", "text": turn.response})
    return found


@route("history.export", lane="own")
def export_file(context: Context, file: str | None = None, overwrite: bool = False, folder: str = "") -> str:
    """`folder` is Neovim's own current one, which under 'autochdir' is not the project's."""
    link = context.engine.roster.target(context.cwd)
    name = os.path.expandvars(os.path.expanduser(file or ""))
    path = context.cwd / folder / name
    if name.endswith("/") or path.is_dir():
        path /= f"{link.name}-{time.strftime('%Y%m%d-%H%M%S')}.md"
    with reading(link):
        pieces = export.document(link.name, link.conversation(), path.suffix.lower() == ".json")
    export.write(path, pieces, overwrite, "`:Llm export!` overwrites it")
    return str(path)


@route("history.handoff")
def handoff(context: Context, name: str, selector: str) -> dict[str, str]:
    """In the lane of sends, because it changes their target."""
    roster = context.engine.roster
    source = roster.target(context.cwd)
    with reading(source):
        turns = selectors.select(source.conversation(), selector)
    if (heir := roster.find(context.cwd, name)) is source:
        raise LlmError(f"those turns are {source.name}'s own: name another agent")
    roster.choose(context.cwd, heir)
    return {"agent": heir.name, "text": export.handoff(source.name, turns)}


@route("history.clean", lane="own")
def clean(context: Context) -> str:
    return panes.cleaned(panes.clean())


class Housekeeper(Listener):
    """Removes old state once, when the first agent comes into use: by then the options are known."""

    def __init__(self, engine: Engine) -> None:
        self._once = threading.Lock()

    def changed(self, link: Link) -> None:
        if self._once.acquire(blocking=False):
            threading.Thread(target=self._sweep, args=[link.config.keep_days], name="clean", daemon=True).start()

    @staticmethod
    def _sweep(days: float) -> None:
        with suppress(OSError):  # nobody asked, and `:Llm clean` names the cause
            panes.clean(days)


LISTENERS.append(Housekeeper)
