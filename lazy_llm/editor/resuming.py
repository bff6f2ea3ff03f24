"""The rows and previews of `:Llm resume`."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from lazy_llm.conversation import export
from lazy_llm.editor.context import Context
from lazy_llm.errors import LlmError
from lazy_llm.service import resume

PREVIEW_TURNS = 10
PREVIEW_CHARS = 4000  # of each prompt and response
BATCH_ROWS = 20


@dataclass
class _Listing:
    entries: list[resume.Entry]
    untitled: list[int]  # rows whose first prompt is a long way back


_open: dict[int, _Listing] = {}  # by the picker's id


def _listing(id: int) -> _Listing:
    if (listing := _open.get(id)) is None:
        raise LlmError("this list is out of date; open `:Llm resume` again")
    return listing


def rows(context: Context, id: int) -> list[dict[str, object]]:
    """Without titles, which `fill` adds."""
    running = context.sessions.nearby(context.cwd)
    if not (entries := resume.entries(context)):
        raise resume.NoSuchConversation("this project has no past conversations")
    _open.clear()
    _open[id] = _Listing(entries, [])
    shown = {resume.shown_by(session): session.name for session in running}
    return [
        {
            "id": entry.past.conversation.id,
            "agent": entry.past.agent,
            "time": export.when(entry.time),
            "shown_by": shown.get(entry.past.conversation.id),
        }
        for entry in entries
    ]


def fill(context: Context, id: int) -> None:
    """Pushes titles, the quick ones first, until all are known or the picker closes."""
    listing, batch = _open.get(id), []
    if listing is None:
        return
    for row, entry in enumerate(listing.entries, 1):
        if id not in _open:
            return
        if (title := resume.title(entry.past.conversation, hurried=True)) is None:
            listing.untitled.append(row)
        else:
            batch.append([row, title])
        if len(batch) == BATCH_ROWS or row == len(listing.entries):
            context.bridge.tell("resume.picker", "name", id, batch)
            batch = []
    for row in listing.untitled:
        if id in _open:
            title = resume.title(listing.entries[row - 1].past.conversation)
            context.bridge.tell("resume.picker", "name", id, [[row, title]])


def _cut(text: str) -> list[str]:
    return (text if len(text) <= PREVIEW_CHARS else text[:PREVIEW_CHARS] + " …").split("\n")


def preview(context: Context, id: int, row: int) -> list[dict[str, list[str]]]:
    """Its last turns, oldest first."""
    turns = islice(_listing(id).entries[row - 1].past.conversation.turns(), PREVIEW_TURNS)
    return [{"prompt": _cut(one.prompt), "response": _cut(one.response)} for one in turns][::-1]


def close(context: Context, id: int) -> None:
    _open.pop(id, None)


def ids(context: Context) -> list[str]:
    return [past.conversation.id for past in resume.on_record(context)]
