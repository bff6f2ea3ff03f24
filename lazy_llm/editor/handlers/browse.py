"""The history browser's rows and previews. Its numbers keep their meaning while the conversation grows."""

from __future__ import annotations

from itertools import islice

from lazy_llm.conversation import export, selectors
from lazy_llm.conversation.spool import Spool
from lazy_llm.editor.handlers.pull import reading
from lazy_llm.editor.routes import Context, route
from lazy_llm.errors import LlmError

FIRST_PAGE_ROWS = 60
PAGE_ROWS = 500

_open: dict[int, Spool] = {}  # by the browser's id


@route("browse.open", lane="read")
def open_browser(context: Context, id: int) -> str:
    """Apart from `fill`, so that a close which follows at once cannot overtake it."""
    link = context.engine.roster.target(context.cwd)
    with reading(link):
        selectors.select(link.conversation(), "1")
    _open.clear()
    _open[id] = Spool()
    return link.name


@route("browse.fill", lane="own")
def fill(context: Context, id: int, agent: str) -> None:
    """Pushes pages of rows, newest first, until the conversation ends or the browser closes."""
    link, size = context.engine.roster.links[agent], FIRST_PAGE_ROWS
    with reading(link):
        turns = link.conversation().responses()
        while (spool := _open.get(id)) is not None:
            rows = []
            for turn in islice(turns, size):
                spool.add(turn)
                rows.append(export.row(len(spool), turn))
            if not rows:
                return
            context.engine.bridge.tell("history.browser", "extend", id, rows)
            size = PAGE_ROWS


def _spool(id: int) -> Spool:
    if (spool := _open.get(id)) is None:
        raise LlmError("this list is out of date; open `:Llm history` again")
    return spool


@route("browse.turns", lane="read")
def turns(context: Context, id: int, numbers: list[int]) -> list[dict[str, object]]:
    spool = _spool(id)
    return [export.record(number, spool[number - 1]) for number in numbers]


@route("browse.text", lane="read")
def text(context: Context, id: int, first: int, last: int) -> dict[str, object]:
    """As a pull of that range gives it."""
    spool = _spool(id)
    chosen = {number: spool[number - 1] for number in range(first, last + 1)}
    notes = [f"response {number}: {turn.caveat}" for number, turn in chosen.items() if turn.caveat]
    return {"text": selectors.render(chosen), "notes": notes}


@route("browse.close", lane="read")
def close(context: Context, id: int) -> None:
    _open.pop(id, None)
