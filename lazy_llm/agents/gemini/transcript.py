"""A Gemini CLI session file: an append-only log of messages and of edits to the model's context."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from lazy_llm.agents.gemini import endings, metadata, records, steps
from lazy_llm.agents.gemini.document import Document
from lazy_llm.agents.gemini.ordering import in_order
from lazy_llm.agents.gemini.records import MESSAGES, OPENERS, TURN_PARTS, Kind, Note
from lazy_llm.api import (
    Entry,
    Folded,
    Log,
    Notice,
    NoticeKind,
    Opening,
    Record,
    Role,
    Span,
    Step,
    Text,
    Turn,
    Vitals,
    join_blocks,
    modified,
    parse_time,
)

RECENT_NOTES = 50
ROLES = {
    Kind.PROMPT: Role.PROMPT,
    Kind.CUE: Role.PROMPT,
    Kind.TEXT: Role.TEXT,
    Kind.STEP: Role.WORK,
    Kind.NOTICE: Role.ASIDE,
    Kind.CANCEL: Role.ASIDE,
    Kind.REWIND: Role.ASIDE,
    Kind.END: Role.ASIDE,
    Kind.THANKS: Role.ASIDE,
    Kind.ALIEN: Role.ALIEN,
}


def _user_undid(notes: Sequence[Note]) -> bool:
    """Whether a rewind over these was /rewind, run between turns, and not a turn's own failure."""
    telling = (note for note in notes if endings.outcome(note) or note.kind in TURN_PARTS)
    finished = next(map(endings.outcome, telling), None)
    several = sum(note.kind is Kind.PROMPT and not note.joins for note in notes) > 1
    return bool(finished or several) and any(note.kind is Kind.TEXT for note in notes)


class Transcript(Folded[Note]):
    def __init__(self, path: Path) -> None:
        self.id, self.source, self.path = path.stem, path, path
        self._log = Document(path) if path.suffix == ".json" else Log(path, records.digest)
        self._snapshot = lru_cache(maxsize=1)(self._log.load)  # one holds many messages
        self._restored: dict[str, str] = {}
        self._subagents: dict[Path, Transcript] = {}

    def _marked(self) -> Iterator[tuple[Note, bool]]:
        """Each note, and whether it is a copy.

        Compressing writes a summary and the last turns again under new ids, then a patch that
        removes the originals. That takes them from the model's context, not from history, so it is
        the copies that we drop. A real prompt can stand before such a patch too, but then with no
        reply in the model's name.
        """
        removed: frozenset[str] = frozenset()
        run: list[Note] = []
        notes = in_order(self._log.newest_first())
        tail: list[Note] = []  # if it has the thanks for a summary, its patch is yet to be written
        for note in notes:
            if note.kind not in MESSAGES or note.streamed:
                notes = chain([note], notes)
                break
            tail.append(note)
        appended = isinstance(self._log, Log)  # a document is written whole
        compressing = appended and any(note.kind is Kind.THANKS for note in tail)
        yield from ((note, compressing) for note in tail)
        for note in notes:
            if removed and note.kind in MESSAGES and not note.streamed and note.id not in removed:
                run.append(note)
                continue
            if run:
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
            elif not copy or note.kind is Kind.THANKS:  # which shows where it was compressed
                yield note

    @staticmethod
    def _spared(target: str, marked: Iterator[tuple[Note, bool]]) -> list[Note]:
        """Read back to a rewind's target. Errors and cancels rewind too, but their words stay."""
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
                return [Note(Kind.REWIND, note.span, ends=True), *passed]
            elif note.id == target and note.kind is not Kind.REWIND:
                break
        return passed

    def _entries(self, notes: Iterator[Note] | None = None) -> Iterator[Entry[Note]]:
        note, unopened = None, False
        for note, outcome in endings.judge(notes or self._live()):
            if note.restored:
                self._restored.update(note.restored)
            if role := ROLES.get(note.kind, Role.ASIDE if note.ran else None):
                unopened = role is Role.TEXT or (unopened and role is not Role.PROMPT)
                yield role, note, outcome
        if note is None and self._log.unread():
            raise self._unknown()
        if unopened:  # its beginning is lost
            yield Role.CUE, Note(Kind.CUE, Span(0, 0), f"{self.id}-start"), None

    def written(self) -> Iterator[Turn]:
        """With the summary and the copies that compressing adds, which a resumed session shows."""
        shown_as = {Kind.CONTEXT: Kind.PROMPT, Kind.THANKS: Kind.TEXT}
        notes = in_order(self._log.newest_first())
        shown = (note._replace(kind=shown_as.get(note.kind, note.kind)) for note in notes)
        return map(self._turn, self._fold(self._entries(shown)))

    def _load(self, note: Note) -> Record:
        if note.place is None:
            return self._log.load(note.span)
        message: Record = records.embedded(self._snapshot(note.span))[note.place]
        return message

    def _opening(self, note: Note) -> Opening:
        prompt = records.prompt(self._load(note)) if note.kind is Kind.PROMPT else ""
        return note.id, join_blocks([prompt]), note.time

    def _texts(self, note: Note) -> list[str]:
        return [self._restored.get(note.id) or "".join(records.texts(self._load(note)["content"]))]

    def _steps(self, note: Note, turn: str) -> Iterator[Step]:
        if note.kind is Kind.THANKS:
            yield Notice(turn, NoticeKind.COMPACTION)
        elif note.kind is Kind.NOTICE and (text := self._texts(note)[0]):
            yield steps.error(text, turn) if note.ends else Notice(turn, NoticeKind.INFO, text)
        elif note.ran:
            yield from steps.shell_line(self._texts(note)[0], turn)
        elif note.kind in TURN_PARTS:
            message = self._load(note)
            yield from steps.thoughts(message, turn)
            if note.kind is Kind.TEXT:
                yield Text(turn, self._texts(note)[0])
            yield from steps.calls(message, turn, self.plan_folders)

    def title(self) -> str:
        return metadata.summary(self.path)

    def usage(self) -> Vitals:
        """As of the model's last message. The size after a compaction is not recorded."""
        compacted = False
        for note in islice(self._log.newest_first(), RECENT_NOTES):
            compacted = compacted or note.kind is Kind.THANKS
            if note.streamed and note.tokens:
                tokens = None if compacted else note.tokens
                return Vitals(model=note.model, tokens=tokens, compacted=compacted)
        return Vitals()

    def pending_calls(self) -> list[Record]:
        """The tool calls of the model's last message that have not ended."""
        last = next(
            (note for note in self._log.newest_first() if note.kind is not Kind.NOTICE), None
        )
        calls = self._log.load(last.span).get("toolCalls") if last and last.streamed else None
        return [
            call
            for call in calls or ()
            if isinstance(call, dict)
            and isinstance(call.get("args"), dict)
            and call.get("status") not in steps.ENDED
        ]

    def plan_folders(self) -> list[Path]:
        """Where its plans are, unless a setting names another place."""
        return [one / "plans" for one in self._own_folders(self.path.parents[1])]

    def _own_folders(self, parent: Path) -> list[Path]:
        """Those named for the session, of whose id the file's name has the start."""
        return list(parent.glob(glob.escape(self.id.rpartition("-")[2]) + "*/"))

    def delegated_calls(self, since: str) -> list[Record]:
        """Its subagents' pending calls. One that was cancelled leaves its last ones so for good."""
        start = parse_time(since) or 0
        paths = (
            path for one in self._own_folders(self.path.parent) for path in one.glob("*.jsonl")
        )
        self._subagents = {
            path: self._subagents.get(path) or Transcript(path)
            for path in sorted(paths)
            if modified(path) > start - 1
        }
        return [
            call | {"delegated": True}
            for subagent in self._subagents.values()
            for call in subagent.pending_calls()
            if (parse_time(call.get("timestamp")) or 0) >= start
        ]

    def begun_since(self, moment: float) -> bool:
        return all(note.time is None or note.time >= moment for note in self._log.newest_first())

    def opened_since(self, moment: float) -> bool:
        """Whether it was begun or resumed since then.

        A resume bears no time, but the messages around it do.
        """
        for note in self._log.newest_first():
            if note.kind is Kind.REOPEN:
                return True
            if note.time is not None and note.time < moment:
                return False
        return True
