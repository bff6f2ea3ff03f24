"""The history browser's rows and previews. Its numbers keep their meaning as turns are added."""

from __future__ import annotations

from itertools import islice

from lazy_llm.conversation import export, selectors
from lazy_llm.conversation.spool import Spool
from lazy_llm.editor.context import Context
from lazy_llm.errors import LlmError
from lazy_llm.service.pull import Source, caveats

FIRST_PAGE_ROWS = 60
PAGE_ROWS = 500

_open: dict[int, Spool] = {}  # by the browser's id


def open_browser(context: Context, id: int) -> str:
    """Apart from `fill`, so that a close which follows at once cannot overtake it."""
    source = context.source()
    with source.reading() as conversation:
        selectors.select(conversation, "1")
    _open.clear()
    _open[id] = Spool()
    return source.name


def fill(context: Context, id: int, agent: str) -> None:
    """Pushes pages of rows, newest first, until the conversation ends or the browser closes."""
    with Source.of(context.sessions.named[agent]).reading() as conversation:
        turns, size = conversation.responses(), FIRST_PAGE_ROWS
        while (spool := _open.get(id)) is not None:
            rows = []
            for turn in islice(turns, size):
                spool.add(turn)
                rows.append(export.row(len(spool), turn))
            if not rows:
                return
            context.bridge.tell("history.browser", "extend", id, rows)
            size = PAGE_ROWS


def _spool(id: int) -> Spool:
    if (spool := _open.get(id)) is None:
        raise LlmError("this list is out of date; open `:Llm history` again")
    return spool


def turns(context: Context, id: int, numbers: list[int]) -> list[dict[str, object]]:
    spool = _spool(id)
    return [export.record(number, spool[number - 1]) for number in numbers]


def text(context: Context, id: int, first: int, last: int) -> str:
    """As a pull of that range gives it."""
    spool = _spool(id)
    chosen = {number: spool[number - 1] for number in range(first, last + 1)}
    context.tell(caveats(chosen))
    return selectors.render(chosen)


def close(context: Context, id: int) -> None:
    _open.pop(id, None)
