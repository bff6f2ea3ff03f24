"""The chat of one session, as blocks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from lazy_llm.agents.observation import Observation
from lazy_llm.chat import ending, markdown, pieces, screen
from lazy_llm.chat.blocks import Block, gap, line
from lazy_llm.chat.reading import Reading
from lazy_llm.chat.turn import DrawnTurn, Now, counts
from lazy_llm.conversation.steps import Outcome
from lazy_llm.conversation.turns import Unrecorded
from lazy_llm.delivery.events import State
from lazy_llm.delivery.reasons import Why, why
from lazy_llm.delivery.text import essence, recorded_in
from lazy_llm.errors import LlmError, describe
from lazy_llm.questions import spelling
from lazy_llm.questions.request import Permission, Request
from lazy_llm.service import resume
from lazy_llm.service.changed import Changed
from lazy_llm.session.events import Status
from lazy_llm.session.session import Session

MOST_FILES = 20
OLDER = replace(pieces.note("older", None, "· Scroll up for earlier turns"), kind="older")


def _asked_about(request: Request | None) -> str | None:
    if isinstance(request, Permission):
        paths = (edit.path for edit in request.edits)
        return request.command.line if request.command else next(paths, "")
    return "" if request else None


def _files(turn: str, changed: Changed, root: Path) -> Iterator[Block]:
    files, key = changed.files, f"{turn}/files"
    if not files:
        return
    undone = all(file["note"] == "undone" for file in files)
    keys = " · undone" if undone else " · r review, u undo"
    lines, marks = line((f"Changed {pieces.counted(len(files), 'file')}", "Tool"), (keys, "Dim"))
    title = Block(key, lines, turn=turn, marks=marks)
    yield from (gap(title), title)
    for file in files[:MOST_FILES]:
        status = "" if file["status"] == "modified" else file["status"]
        remarks = [status, "binary" * file["binary"], "" if undone else file["note"]]
        lines, marks = line(
            ("-", "Dim"),
            *markdown.inline(spelling.name(file["path"])),
            *([] if file["binary"] else counts(file["added"], file["removed"])),
            ("".join(f" · {words}" for words in remarks if words), "Dim"),
        )
        path = str(root / file["path"]).encode("utf-8", "replace").decode()
        yield Block(f"{key}/{path}", lines, "file", turn, marks, path=path)
    more = [f"and {len(files) - MOST_FILES:,} more"] * (len(files) > MOST_FILES)
    for at, words in enumerate(more + changed.notes):
        yield pieces.note(f"{key}+{at}", turn, f"- {words}")


class Chat:
    """One thread draws it. Others may set `seen`, `stopped` and `changed`."""

    def __init__(self, session: Session) -> None:
        self.session, self.reading = session, Reading(session.cwd)
        self.seen: Observation | None = None
        self.changed: tuple[Path, Mapping[str, Changed]] = session.cwd, {}
        self.stopped: str | None = None  # a turn that was interrupted, whatever its record says
        self._hint: str | None = None
        self._drawn: dict[str, str] = {}  # by turn, the text that was last on the screen

    def draw(self, older: bool) -> list[Block]:
        status, problem = self.session.status, None
        self.reading.folder = self.session.cwd
        try:
            asks = _asked_about(self.session.request)
            working = status.state in (State.BUSY, State.WAITING)
            now = Now(working, asks, status.state is State.BUSY or asks is not None, self.stopped)
            self.reading.update(self.session.conversation(), now, older)
        except (LlmError, OSError) as error:
            problem = describe(error) + "; :Llm peek shows its screen" * isinstance(
                error, Unrecorded
            )
        blocks = [*self._turns(), *self._ending(status, problem)]
        return blocks if self.reading.has_older else blocks[1:]  # no gap at the top

    def _turns(self) -> Iterator[Block]:
        root, changed = self.changed
        if self.reading.has_older:
            yield OLDER
        for turn in reversed(self.reading.turns):
            yield gap(turn.blocks[0])
            yield from turn.blocks
            if left := self._left(turn):
                yield from (gap(left), left)
            yield from turn.ending
            if turn.id in changed:
                yield from _files(turn.id, changed[turn.id], root)

    def _ending(self, status: Status, problem: str | None) -> Iterator[Block]:
        turns, state = self.reading.turns, status.state
        if state in (State.BUSY, State.WAITING) and (writing := self._writing()):
            yield from (gap(writing), writing)
        if problem:
            yield from ending.remark("problem", f"✗ {problem}", "Failed")
        elif state is State.READY and not (turns or status.queue):
            yield from ending.remark("empty", "· Nothing yet. Press i to write a prompt.")
        hold = None if why(status.hold) is Why.UNSEEN else status.hold
        yield from ending.state(state, hold, bool(status.queue))
        draft = self.seen.draft if self.seen and why(hold) is Why.DRAFT else ""
        if draft and not status.sending:
            was_sent = any(essence(turn.prompt) == essence(draft) for turn in turns)
            yield from ending.draft(draft, was_sent)
        if state is not State.CLOSED:
            self._hint = None
        elif self._hint is None:
            self._hint = resume.hint(self.session.cwd)
        if self._hint:
            yield from ending.remark("hint", f"· {self._hint}")
        sending = status.queue[0] if status.sending and status.queue else None
        arrived = sending and sending.typed and turns and turns[0].id != sending.typed.after
        on_show = bool(sending and arrived and recorded_in(turns[0].prompt, sending.text))
        yield from ending.queue(status.queue[on_show:], sending)

    def _writing(self) -> Block | None:
        adapter, seen, turns = self.session.adapter, self.seen, self.reading.turns
        if adapter is None or seen is None:
            return None
        if adapter.scraped:
            newest = adapter.conversation().newest()
            drawn = newest.response if newest and not newest.done else ""
        else:
            drawn = adapter.writing(seen)
        if drawn and turns and turns[0].outcome is None:
            self._drawn[turns[0].id] = drawn
        return screen.unrecorded(drawn, "".join(turn.said() for turn in turns[:2]))

    def _left(self, turn: DrawnTurn) -> Block | None:
        """Some agents never record the reply that an interrupt cut short."""
        if turn.outcome is Outcome.INTERRUPTED and turn.ending and turn.id in self._drawn:
            block = screen.unrecorded(self._drawn[turn.id], turn.said())
            return block and replace(block, key=f"{turn.id}/left", turn=turn.id)
        if turn.outcome is Outcome.DONE:
            self._drawn.pop(turn.id, None)
        return None
