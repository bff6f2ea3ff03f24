"""llm-state list"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from lazy_llm.agents.base import Sight
from lazy_llm.cli import locate, sources
from lazy_llm.conversation import export
from lazy_llm.conversation.turns import Conversation, Unrecorded
from lazy_llm.delivery import outbox
from lazy_llm.errors import LlmError, describe
from lazy_llm.link import archive
from lazy_llm.link.discovery import Nearness, project_root

Row = dict[str, str]
COLUMNS = ("id", "agent", "state", "time", "prompt")
PROMPT_CHARS = 60


def _row(id: str, agent: str, state: str, time: float | None, prompt: str) -> Row:
    return dict(zip(COLUMNS, (id, agent, state, export.when(time), export.headline(prompt)), strict=True))


def _last(conversation: Conversation) -> tuple[float | None, str] | None:
    """The time and text of its newest prompt."""
    try:
        turn = conversation.newest()
    except (LlmError, OSError) as error:
        return None, f"({describe(error)})"
    return (turn.time, turn.prompt) if turn else None


def _state(sight: Sight) -> str:
    return sight.state.value if sight.state else "UNKNOWN"


def _rows() -> Iterator[Row]:
    shown = set()
    for found in locate.running():
        if found.nearness is not Nearness.ELSEWHERE:
            try:
                agent, sight = sources.glance(found)
                conversation = agent.conversation() if agent else None
            except Unrecorded as error:
                yield _row(found.terminal.label, found.spec.name, _state(sight), None, f"({error})")
                continue
            except LlmError as error:
                yield _row(found.terminal.label, found.spec.name, "UNKNOWN", None, f"({error})")
                continue
            shown.add(conversation.id if conversation else "")
            last = conversation and _last(conversation)
            yield _row(found.terminal.label, found.spec.name, _state(sight), *(last or (None, "")))
    pasts = [
        _row(past.conversation.id, past.agent, "past", *last)
        for past in archive.drain(sources.on_record())
        if past.conversation.id not in shown and (last := _last(past.conversation))
    ]
    yield from sorted(pasts, key=lambda row: row["time"], reverse=True)
    root = project_root(Path.cwd())
    for prompt in outbox.unsent():
        if project_root(Path(prompt.project)) == root:
            yield _row(prompt.id, prompt.agent, "unsent", prompt.created, prompt.text)


def show(in_json: bool) -> None:
    rows = list(_rows())
    if in_json:
        print(json.dumps({"version": export.JSON_VERSION, "rows": rows}, ensure_ascii=False))
        return
    rows.insert(0, {column: column.upper() for column in COLUMNS})
    widths = {column: max(len(row[column]) for row in rows) for column in COLUMNS[:-1]}
    for row in rows:
        cells = [row[column].ljust(width) for column, width in widths.items()]
        print("  ".join([*cells, row["prompt"][:PROMPT_CHARS]]).rstrip())
