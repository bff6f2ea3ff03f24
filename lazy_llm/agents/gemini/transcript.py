"""A Gemini CLI session file: an append-only log of messages, and of edits to the model's context."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from lazy_llm.agents.gemini import records
from lazy_llm.agents.gemini.records import Kind, Note
from lazy_llm.conversation.jsonl import Log, Record
from lazy_llm.conversation.turns import Conversation, NotUnderstood, Turn, join_blocks

MESSAGES = (Kind.PROMPT, Kind.TEXT, Kind.STEP)


class Transcript(Conversation):
    def __init__(self, path: Path) -> None:
        self.id, self.source, self.path = path.stem, path, path
        self._log = Log(path, records.digest)

    def _marked(self) -> Iterator[tuple[Note, bool]]:
        """Each note, and whether it is a copy.

        Compressing writes a summary and the last turns again under new ids, then a patch that removes the
        originals. That takes them from the model's context, not from history, so it is the copies that we drop.
        """
        removed: frozenset[str] = frozenset()
        for note in self._log.newest_first():
            if note.kind not in MESSAGES or note.streamed or note.id in removed:
                removed = note.removed
            yield note, bool(removed) and note.kind in MESSAGES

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
            if note.id == target and note.kind is Kind.PROMPT and copy:
                original = note.mark
            elif note.kind is Kind.PROMPT and not copy and (note.id == target or note.mark == original):
                if any(one.kind is Kind.TEXT for one in passed):
                    return [one for one in passed if one.kind is Kind.PATCH]
                return [passed[0]._replace(ends=True), *passed[1:]]
            elif note.id == target and note.kind is not Kind.REWIND:
                break
        return passed

    def turns(self) -> Iterator[Turn]:
        return self._turns(self._live())

    def written(self) -> Iterator[Turn]:
        """With the summary and the copies that compressing adds, which a resumed session shows."""
        return self._turns(self._log.newest_first())

    def _turns(self, notes: Iterator[Note]) -> Iterator[Turn]:
        texts: dict[str, Note] = {}  # a message is written again each time its tool calls change
        restored: dict[str, str] = {}
        done: bool | None = None  # settled by the turn's last record that tells
        alien, empty = False, True
        for note in notes:
            empty, alien = False, alien or note.kind is Kind.ALIEN
            restored.update(note.restored or {})
            ends = note.ends or note.kind is Kind.CANCEL
            if done is None and (ends or note.kind in MESSAGES):
                done = ends
            if note.kind is Kind.TEXT:
                texts[note.id] = note
            elif note.kind is Kind.PROMPT:
                if alien and not texts:
                    break
                prompt = join_blocks([records.prompt(self._log.load(note.span))])
                yield Turn(note.id, prompt, self._response(texts, restored), note.time, bool(done))
                texts, done, alien = {}, True, False
        if alien or (empty and self._log.unread()):
            raise NotUnderstood(f"its transcript {self.source} holds records in a form that is not known")
        if texts:  # its beginning is lost
            yield Turn(f"{self.id}-start", "", self._response(texts, restored), None, bool(done))

    def _response(self, texts: Mapping[str, Note], restored: Mapping[str, str]) -> str:
        return join_blocks(
            restored.get(note.id) or "".join(records.texts(self._log.load(note.span)["content"]))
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
