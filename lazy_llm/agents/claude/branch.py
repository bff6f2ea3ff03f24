"""Which records of Claude Code's transcript are the conversation.

Each names its parent, but the tree also forks and restarts at parallel tool calls, hooks,
compaction and lost records. So file order rules, and a record is left out only where the tree shows
that it was taken back.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

from lazy_llm.agents.claude.messages import Kind, Note, Stop

TYPED = (Kind.PROMPT, Kind.COMMAND, Kind.LOCAL)
STARTS = (*TYPED, Kind.EVENT)
IN_TURN = (Kind.TEXT, Kind.STEP)
SILENT = (Kind.END, Kind.TRACE, Kind.ALIEN)  # where these hang tells nothing


class _Older:
    """The notes still to come, newest first, with a way to look ahead."""

    def __init__(self, notes: Iterator[Note]) -> None:
        self._notes = notes
        self._ahead: deque[Note] = deque()
        self._keys: set[int] = set()  # spares a search for a parent that is lost

    def __iter__(self) -> Iterator[tuple[Note, bool]]:
        """Each with whether it hangs on the one before it, as nearly all do."""
        notes, ahead = self._notes, self._ahead
        while note := ahead.popleft() if ahead else next(notes, None):
            while not ahead and (previous := next(notes, None)):
                if previous.key == note.parent:
                    yield note, True
                    note = previous
                else:
                    ahead.append(previous)
                    self._keys.add(previous.key)
            yield note, bool(ahead) and ahead[0].key == note.parent

    def _unread(self) -> Iterator[Note]:
        for note in self._notes:
            self._ahead.append(note)
            self._keys.add(note.key)
            yield note

    def passed_over(self, child: Note) -> list[Note]:
        """What was written between a note's parent and the note. Nothing if the parent is lost."""
        wanted = child.parent
        known = wanted is None or wanted in self._keys
        if not (known or any(note.key == wanted for note in self._unread())):
            return []
        found: list[Note] = []
        for note in chain(self._ahead, self._unread()):
            if note.key == wanted:
                return found
            if wanted is None and note.parent is None and note.kind not in TYPED:
                break  # it began anew there
            if found or note.key != child.key:  # not an earlier state of itself
                found.append(note)
        return found if wanted is None else []


def _rewound(child: Note, between: Sequence[Note]) -> Sequence[Note]:
    """A rewind puts something new in the place of a prompt. It shows only once that is written."""
    if child.parent is None and child.kind not in (Kind.PROMPT, Kind.COMMAND):
        return ()
    place = {child.parent}
    for at in reversed(range(len(between))):
        note = between[at]
        if note.parent in place and note.kind in TYPED:
            return between[: at + 1]
        if note.parent in place and note.kind not in IN_TURN:
            place.add(note.key)
    return ()


def _retried(child: Note, between: Sequence[Note]) -> Sequence[Note]:
    """A reply that broke off, where another was asked for in its place."""
    said = [note for note in between if note.kind not in (Kind.TRACE, Kind.OTHER)]
    messages = {note.message for note in said}
    replaced = (
        len(messages) == 1 and None not in messages and child.message not in (None, *messages)
    )
    return said if replaced and said[0].stop is Stop.PERHAPS else ()


def live(notes: Iterator[Note]) -> Iterator[Note]:
    """Newest first, and each once, however often it was written."""
    older = _Older(notes)
    settled: set[int] = set()  # given already, or taken back
    parents: set[int | None] = set()  # of live forks, so no rewind took them back
    held: list[Note] = []  # until their turn's start, as they may yet prove to be copies
    for note, in_line in older:
        if note.key in settled:
            continue
        settled.add(note.key)
        held.append(note)
        if not in_line and note.kind not in SILENT and (between := older.passed_over(note)):
            keys = {one.key for one in between}
            if note.key in keys:  # copies belong where they were first written
                settled -= {one.key for one in held} & keys
                held = [one for one in held if one.key not in keys]
            else:
                dead = (_retried if note.kind in IN_TURN else _rewound)(note, between)
                if not any(one.key in parents and one.key not in settled for one in dead):
                    settled.update(one.key for one in dead)
            parents.add(note.parent)
        if note.kind in STARTS:
            yield from held
            held = []
    yield from held
