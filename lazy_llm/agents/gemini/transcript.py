"""A Gemini CLI session file: an append-only log of messages, and of edits to the model's context."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from lazy_llm.agents.gemini import records
from lazy_llm.agents.gemini.document import Document
from lazy_llm.agents.gemini.ordering import in_order
from lazy_llm.agents.gemini.records import MESSAGES, OPENERS, TURN_PARTS, Kind, Note
from lazy_llm.conversation.jsonl import Log, Record
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn, join_blocks

Load = Callable[[Note], Record]


def _ending(note: Note) -> bool | None:
    """Whether a turn is over after this note. None where the note does not tell."""
    if note.kind is Kind.CANCEL or (note.kind is Kind.NOTICE and note.ends):
        return True
    return note.ends if note.kind in TURN_PARTS else None


def _user_undid(notes: Sequence[Note]) -> bool:
    """Whether a rewind over these was /rewind, which runs between turns, and not a turn's own failure."""
    finished = next((ending for ending in map(_ending, notes) if ending is not None), False)
    several = sum(note.kind is Kind.PROMPT for note in notes) > 1
    return (finished or several) and any(note.kind is Kind.TEXT for note in notes)


class Transcript(Conversation):
    def __init__(self, path: Path) -> None:
        self.id, self.source, self.path = path.stem, path, path
        self._log = Document(path) if path.suffix == ".json" else Log(path, records.digest)

    def _marked(self) -> Iterator[tuple[Note, bool]]:
        """Each note, and whether it is a copy.

        Compressing writes a summary and the last turns again under new ids, then a patch that removes the
        originals. That takes them from the model's context, not from history, so it is the copies that we drop.
        A real prompt can stand before such a patch too, but then with no reply in the model's name.
        """
        removed: frozenset[str] = frozenset()
        run: list[Note] = []
        for note in in_order(self._log.newest_first()):
            if removed and note.kind in MESSAGES and not note.streamed and note.id not in removed:
                run.append(note)
                continue
            yield from self._judged(run)
            removed, run = note.removed, []
            yield note, False
        yield from self._judged(run)

    @staticmethod
    def _judged(run: Sequence[Note]) -> Iterator[tuple[Note, bool]]:
        copied = any(note.kind in (Kind.TEXT, Kind.THANKS) for note in run)
        return ((note, copied) for note in run)

    def _live(self) -> Iterator[Note]:
        """Newest first, without copies and without what /rewind undid."""
        marked = self._marked()
        for note, copy in marked:
            if note.kind is Kind.REWIND:
                yield from self._spared(note.id, marked)
            elif not copy:
                yield note

    @staticmethod
    def _spared(target: str, marked: Iterator[tuple[Note, bool]]) -> list[Note]:
        """Read back to a rewind's target. An error or a cancel rewinds too, but what was said then stays."""
        passed: list[Note] = []
        original: int | None = None
        for note, copy in marked:
            if not copy:
                passed.append(note)
                if len(passed) == 1 and note.kind is Kind.CANCEL:
                    break
            if note.id == target and note.kind in OPENERS and copy:
                original = note.mark
            elif note.kind in OPENERS and not copy and (note.id == target or note.mark == original):
                if _user_undid(passed):
                    return [one for one in passed if one.kind is Kind.PATCH]
                return [Note(Kind.CANCEL, note.span), *passed]
            elif note.id == target and note.kind is not Kind.REWIND:
                break
        return passed

    def turns(self) -> Iterator[Turn]:
        return self._turns(self._live())

    def written(self) -> Iterator[Turn]:
        """With the summary and the copies that compressing adds, which a resumed session shows."""
        shown_as = {Kind.CONTEXT: Kind.PROMPT, Kind.THANKS: Kind.TEXT}
        notes = in_order(self._log.newest_first())
        return self._turns(note._replace(kind=shown_as.get(note.kind, note.kind)) for note in notes)

    def _loader(self) -> Load:
        """It keeps the last record, as a snapshot holds many messages."""
        read = lru_cache(maxsize=1)(self._log.load)
        return lambda note: read(note.span) if note.place is None else records.embedded(read(note.span))[note.place]

    def _turns(self, notes: Iterator[Note]) -> Iterator[Turn]:
        load = self._loader()
        texts: dict[str, Note] = {}  # a message is written again each time its tool calls change
        restored: dict[str, str] = {}
        done: bool | None = None  # settled by the turn's last record that tells
        alien, empty = False, True
        for note in notes:
            empty, alien = False, alien or note.kind is Kind.ALIEN
            restored.update(note.restored or {})
            if done is None:
                done = _ending(note)
            if note.kind is Kind.TEXT:
                texts[note.id] = texts.pop(note.id, note)  # the last content, in the first place
            elif note.kind in OPENERS:
                if alien and not texts:
                    break
                prompt = join_blocks([records.prompt(load(note))]) if note.kind is Kind.PROMPT else ""
                yield Turn(note.id, prompt, self._response(load, texts, restored), note.time, bool(done))
                texts, done, alien = {}, True, False
        if alien or (empty and self._log.unread()):
            raise NotUnderstood(f"its transcript {self.source} holds records in a form that is not known")
        if texts:  # its beginning is lost
            yield Turn(f"{self.id}-start", "", self._response(load, texts, restored), None, bool(done))

    @staticmethod
    def _response(load: Load, texts: Mapping[str, Note], restored: Mapping[str, str]) -> str:
        return join_blocks(
            restored.get(note.id) or "".join(records.texts(load(note)["content"]))
            for note in reversed(list(texts.values()))
        )

    def pending_calls(self) -> list[Record]:
        """The tool calls of the model's last message that have not ended."""
        last = next((note for note in self._log.newest_first() if note.kind is not Kind.NOTICE), None)
        calls = self._log.load(last.span).get("toolCalls") if last and last.streamed else None
        return [
            call
            for call in calls or ()
            if isinstance(call, dict)
            and isinstance(call.get("args"), dict)
            and call.get("status") not in ("success", "error", "cancelled")
        ]

    def begun_since(self, moment: float) -> bool:
        return all(note.time is None or note.time >= moment for note in self._log.newest_first())

    def opened_since(self, moment: float) -> bool:
        """Whether it was begun or resumed since then. A resume bears no time, but the messages around it do."""
        for note in self._log.newest_first():
            if note.kind is Kind.REOPEN:
                return True
            if note.time is not None and note.time < moment:
                return False
        return True
