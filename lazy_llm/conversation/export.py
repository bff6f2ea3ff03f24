"""Turns written out for people, programs and other agents. Prompts and responses are verbatim."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from lazy_llm.conversation.turns import Conversation, Turn
from lazy_llm.errors import LlmError
from lazy_llm.system import storage

JSON_VERSION = 1
HEADLINE_CHARS = 160

Numbered = tuple[int | None, Turn]  # a turn without a response has no number


def when(time: float | None, form: str = "%Y-%m-%d %H:%M") -> str:
    """Local time, or nothing where the record gives none that a calendar has."""
    with suppress(ValueError, OverflowError, OSError):
        return "" if time is None else datetime.fromtimestamp(time).astimezone().strftime(form)
    return ""


def headline(text: str) -> str:
    """Its beginning, on one line."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text.lstrip()[: HEADLINE_CHARS * 4]).strip()[
        :HEADLINE_CHARS
    ]


def row(number: int, turn: Turn) -> str:
    return f"{number:>5}  {when(turn.time):16}  {headline(turn.prompt)}"


def record(number: int | None, turn: Turn) -> dict[str, object]:
    time = (
        datetime.fromtimestamp(turn.time or 0).astimezone().isoformat(timespec="seconds")
        if when(turn.time)
        else None
    )
    fields = {"number": number, "time": time, "prompt": turn.prompt, "response": turn.response}
    return {**fields, "done": turn.done, "caveat": turn.caveat}


def _oldest_first(conversation: Conversation) -> Iterator[Numbered]:
    from lazy_llm.conversation.spool import Spool  # a pull spares the import of tempfile

    spool, count = Spool(), 0
    for turn in conversation.turns():
        spool.add(turn)
        count += bool(turn.response)
    if not spool:
        raise LlmError("there are no turns yet")
    numbers = iter(range(count, 0, -1))
    return ((next(numbers) if turn.response else None, turn) for turn in reversed(spool))


def _markdown(agent: str, turns: Iterable[Numbered]) -> Iterator[str]:
    yield f"# Conversation with {agent}\n"
    for number, turn in turns:
        time = f" ({stamp})" if (stamp := when(turn.time)) else ""
        if turn.prompt:
            yield f"\n## Prompt{f' {number}' if number else ''}{time}\n\n{turn.prompt}\n"
        if number:
            caveat = f" ({turn.caveat})" if turn.caveat else ""
            yield (
                f"\n## Response {number}{'' if turn.prompt else time}{caveat}\n\n{turn.response}\n"
            )


def as_json(agent: str, turns: Iterable[Numbered]) -> Iterator[str]:
    yield f'{{"version": {JSON_VERSION}, "agent": {json.dumps(agent)}, "turns": ['
    for at, (number, turn) in enumerate(turns):
        yield f"{',' if at else ''}\n  {json.dumps(record(number, turn), ensure_ascii=False)}"
    yield "\n]}\n"


def document(agent: str, conversation: Conversation, in_json: bool) -> Iterator[str]:
    """The whole conversation, oldest first, in pieces."""
    return (as_json if in_json else _markdown)(agent, _oldest_first(conversation))


def write(path: Path, pieces: Iterable[str], overwrite: bool, hint: str) -> None:
    """All of it or nothing. `hint` says how to overwrite."""
    if path.exists() and not path.is_file():
        raise LlmError(f"{path} is not a regular file")
    if not path.parent.is_dir():
        raise LlmError(f"there is no folder {path.parent}")
    target = Path(os.path.realpath(path))
    try:
        with storage.replacing(target, durable=False, overwrite=overwrite) as file:
            file.writelines(pieces)
    except FileExistsError:
        raise LlmError(f"{path} exists; {hint}") from None
    except OSError as error:
        raise LlmError(f"{path} could not be written: {error.strerror}") from None


def _fenced(text: str) -> str:
    """In a fence, a `{file}` that the model wrote is not taken for a placeholder."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}markdown\n{text}\n{fence}"


def handoff(agent: str, turns: dict[int, Turn]) -> str:
    """What another agent needs to carry on from these turns."""
    parts = [
        f"Here is part of my conversation with another agent ({agent}), oldest first. "
        "Carry on from it."
    ]
    for turn in reversed(turns.values()):
        lead = (
            ["I wrote:", _fenced(turn.prompt), f"{agent} answered:"]
            if turn.prompt
            else [f"{agent} wrote:"]
        )
        parts += [*lead, _fenced(turn.response)]
    return "\n\n".join(parts)
