"""The rows and previews of `:Llm resume`."""

from __future__ import annotations

from itertools import islice

from lazy_llm.conversation import export
from lazy_llm.editor.context import Context
from lazy_llm.errors import LlmError
from lazy_llm.service import resume
from lazy_llm.service.titles import title

PREVIEW_TURNS = 10
PREVIEW_CHARS = 4000  # of each prompt and response
BATCH_ROWS = 20


_open: dict[int, list[resume.Entry]] = {}  # by the picker's id


def _listing(id: int) -> list[resume.Entry]:
    if (listing := _open.get(id)) is None:
        raise LlmError("this list is out of date; open `:Llm resume` again")
    return listing


def rows(context: Context, id: int) -> list[dict[str, object]]:
    """Without titles, which `fill` adds."""
    running = context.sessions.nearby(context.cwd)
    if not (entries := resume.entries(context)):
        raise resume.NoSuchConversation("this project has no past conversations")
    _open.clear()
    _open[id] = entries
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
    """Pushes titles until all are known or the picker closes."""
    at = 0
    while batch := _open.get(id, [])[at : at + BATCH_ROWS]:
        titles = [title(entry.past.conversation) for entry in batch]
        context.bridge.tell("resume.picker", "name", id, at, titles)
        at += BATCH_ROWS


def _cut(text: str) -> list[str]:
    return (text if len(text) <= PREVIEW_CHARS else text[:PREVIEW_CHARS] + " …").split("\n")


def preview(context: Context, id: int, row: int) -> list[dict[str, list[str]]]:
    """Its last turns, oldest first."""
    turns = islice(_listing(id)[row - 1].past.conversation.turns(), PREVIEW_TURNS)
    return [{"prompt": _cut(one.prompt), "response": _cut(one.response)} for one in turns][::-1]


def close(context: Context, id: int) -> None:
    _open.pop(id, None)


def ids(context: Context) -> list[str]:
    return [past.conversation.id for past in resume.on_record(context)]
