"""llm-state list"""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from lazy_llm.cli.main import notify
from lazy_llm.conversation import export
from lazy_llm.conversation.turns import Conversation, Unrecorded
from lazy_llm.delivery import outbox
from lazy_llm.errors import LlmError, describe
from lazy_llm.service import archive, locate, sources
from lazy_llm.service.titles import title
from lazy_llm.session.discovery import Nearness
from lazy_llm.system.folders import project_root
from lazy_llm.system.processes import one_table

Row = dict[str, str]
COLUMNS = ("id", "agent", "state", "time", "prompt", "title")
TEXT_CHARS = 60


def _row(id: str, agent: str, state: str, time: float | None, prompt: str, name: str = "") -> Row:
    cells = id, agent, state, export.when(time), export.headline(prompt), name
    return dict(zip(COLUMNS, cells, strict=True))


def _last(conversation: Conversation) -> tuple[float | None, str, str] | None:
    """The time and text of its newest prompt, and its title."""
    try:
        turn = conversation.newest()
    except (LlmError, OSError) as error:
        return None, f"({describe(error)})", ""
    return (turn.time, turn.prompt, title(conversation)) if turn else None


def _rows() -> Iterator[Row]:
    shown = set()
    for found in (running := locate.running()):
        if found.nearness is not Nearness.ELSEWHERE:
            state, last = None, None
            try:
                adapter, seen = sources.glance(found)
                state = seen.state
                if adapter:
                    shown.add((conversation := adapter.conversation()).id)
                    last = _last(conversation)
            except LlmError as error:
                state = state if isinstance(error, Unrecorded) else None
                last = None, f"({error})", ""
            yield _row(
                found.terminal.label,
                found.spec.name,
                state.value if state else "UNKNOWN",
                *(last or (None, "", "")),
            )
    pasts = [
        _row(past.conversation.id, past.agent, "past", *last)
        for past in archive.drain(sources.on_record(notify, running))
        if past.conversation.id not in shown and (last := _last(past.conversation))
    ]
    yield from sorted(pasts, key=lambda row: row["time"], reverse=True)
    root = project_root(Path.cwd())
    for prompt in outbox.unsent():
        if project_root(Path(prompt.project)) == root:
            yield _row(prompt.id, prompt.agent, "unsent", prompt.created, prompt.text)


@one_table()
def run(options: Namespace) -> None:
    rows = list(_rows())
    if options.json:
        print(json.dumps({"version": export.JSON_VERSION, "rows": rows}, ensure_ascii=False))
        return
    rows.insert(0, {column: column.upper() for column in COLUMNS})
    for row in rows:
        row.update(prompt=row["prompt"][:TEXT_CHARS], title=row["title"][:TEXT_CHARS])
    widths = {column: max(len(row[column]) for row in rows) for column in COLUMNS[:-1]}
    for row in rows:
        cells = [row[column].ljust(width) for column, width in widths.items()]
        print("  ".join([*cells, row["title"]]).rstrip())
