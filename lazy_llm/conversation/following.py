"""Reading steps from the end, and from a cursor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from lazy_llm.conversation.steps import (
    Cursor,
    End,
    Name,
    Outcome,
    Prompt,
    Step,
    Text,
    Thinking,
    ToolCall,
)
from lazy_llm.errors import LlmError
from lazy_llm.system import log

MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, RecursionError)
REMEMBERED_TURNS = 8
GOES_ON = Text | Thinking | ToolCall  # after an End, one of these calls for another


class Source(NamedTuple):
    """A record that holds steps."""

    key: Hashable  # stays the same when the record is written again
    version: object  # differs whenever its steps may
    load: Callable[[], Iterable[Step]]


class LazyTurn(NamedTuple):
    prompt: Prompt
    sources: Iterable[Source]  # oldest first
    outcome: Outcome | None  # none while it goes on


def storable(value: Any) -> Any:
    """JSON can spell a lone surrogate, which nothing can store or show."""
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-8", "replace").decode("utf-8")
    if isinstance(value, list | tuple):
        return type(value)(map(storable, value))
    if isinstance(value, dict):
        return {storable(name): storable(item) for name, item in value.items()}
    if hasattr(value, "__dataclass_fields__"):
        return replace(value, **storable(vars(value)))
    return value


def load(source: Source) -> list[Step]:
    """A record in a form that is not known costs only its own steps."""
    steps: list[Step] = []
    with log.swallowing("reading a record's steps", *MISSHAPEN):
        for step in source.load():
            if not isinstance(step, Text | Thinking) or step.text.strip():
                steps.append(storable(step))
    return steps


def newest_first(turns: Iterable[LazyTurn]) -> Iterator[Step]:
    for prompt, sources, outcome in turns:
        if outcome:
            yield End(prompt.turn, outcome)
        for source in reversed(list(sources)):
            yield from reversed(load(source))
        yield storable(prompt)


def _unseen(source: Source, given: dict[Name, str]) -> Iterator[Step]:
    """Its steps that are not in `given`, to which they are added."""
    counts: Counter[str] = Counter()
    for step in load(source):
        sort = type(step).__name__ + getattr(step, "call", "")
        counts[sort] += 1
        name = source.key, sort, counts[sort]
        text = step.text if isinstance(step, Text | Thinking) else ""
        before = given.get(name)
        if before is None:
            given[name] = text
            yield step
        elif isinstance(step, Text | Thinking) and text != before and text.startswith(before):
            given[name] = text
            yield replace(step, text=text.removeprefix(before))


def _advance(turn: LazyTurn, cursor: Cursor, given: dict[Name, str]) -> tuple[list[Step], Cursor]:
    """What is new in the cursor's own turn, or all of another."""
    prompt, sources, outcome = turn
    steps: list[Step] = []
    if prompt.turn not in cursor.turns[:1]:
        steps.append(storable(prompt))
        turns = (prompt.turn, *cursor.turns)[:REMEMBERED_TURNS]
        cursor = replace(cursor, turns=turns, time=prompt.time, ended=False)
    versions = {}
    for source in sources:
        versions[source.key] = source.version
        if cursor.versions.get(source.key) != source.version:
            steps += _unseen(source, given)
    ended = cursor.ended and not any(isinstance(step, GOES_ON) for step in steps)
    if outcome and not ended:
        steps.append(End(prompt.turn, outcome))
        ended = True
    return steps, replace(cursor, versions=versions, ended=ended)


def _is_older(turn: LazyTurn, cursor: Cursor) -> bool:
    return turn.prompt.time is not None and turn.prompt.time < (cursor.time or 0)


def _since(turns: Iterator[LazyTurn], cursor: Cursor) -> tuple[list[LazyTurn], LazyTurn | None]:
    """The turns that are new, newest first, and the one before them.

    Ids decide, as a clock can step back. Times do only where a rewind took every remembered turn.
    """
    passed: list[LazyTurn] = []
    for turn in turns:
        if turn.prompt.turn in cursor.turns:
            return passed, turn
        passed.append(turn)
        if len(passed) > REMEMBERED_TURNS and _is_older(turn, cursor):
            break
    older = (at for at, turn in enumerate(passed) if _is_older(turn, cursor))
    at = next(older, None)
    return (passed, None) if at is None else (passed[:at], passed[at])


def follow(turns: Iterator[LazyTurn], cursor: Cursor | None) -> tuple[list[Step], Cursor]:
    new, last = ([], next(turns, None)) if cursor is None else _since(turns, cursor)
    steps: list[Step] = []
    cursor = cursor or Cursor()
    given = dict(cursor.given)  # across turns, as a record may prove to belong to the next one
    if last and last.prompt.turn in cursor.turns[:1]:
        steps, cursor = _advance(last, cursor, given)
    elif last:  # the reader begins here, or a rewind has brought it back here
        earlier: list[str] = []
        with log.swallowing("reading older turns", LlmError):  # no reason not to follow
            earlier.extend(turn.prompt.turn for turn in islice(turns, REMEMBERED_TURNS))
        _, cursor = _advance(last, Cursor(tuple(earlier)), given)
    for turn in reversed(new):
        more, cursor = _advance(turn, cursor, given)
        steps += more
    given = {name: text for name, text in given.items() if name[0] in cursor.versions}
    return steps, replace(cursor, given=given)


def cursor_at(turns: Iterator[LazyTurn], time: float, other: Cursor) -> Cursor:
    """A turn with no time is old once it is over. A fork keeps its turns' ids, and the cursor."""
    for turn in turns:
        if turn.prompt.turn in other.turns[:1]:
            return other
        made = turn.prompt.time
        if turn.outcome if made is None else made < time:
            return follow(chain([turn], turns), None)[1]
    return Cursor()


def before_newest(turns: Iterator[LazyTurn]) -> Cursor:
    return follow(islice(turns, 1, None), None)[1]
