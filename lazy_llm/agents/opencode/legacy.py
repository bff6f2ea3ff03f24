"""Sessions from before OpenCode had a database: a JSON file for each session, message and part."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.opencode import settings
from lazy_llm.agents.opencode.history import History, Message, chosen_title
from lazy_llm.api import NotUnderstood, Record, formats


def _records(folder: Path) -> list[Record]:
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]


class FileSession(History):
    def __init__(self, root: Path, name: str, record: Record) -> None:
        self.id, self._root, self._record = name, root, record

    def title(self) -> str:
        return chosen_title(self._record.get("title"))

    def _place(self) -> Path:
        return self._root

    def _messages(self) -> Iterator[Message]:
        records = _records(self._root / "message" / self.id)
        messages = [Message(one["id"], one["time"]["created"], one) for one in records]
        messages.sort(key=lambda message: (message.created, message.id))
        names = [message.id for message in messages]
        undone = formats.dig(self._record, "revert", "messageID")
        return reversed(messages[: names.index(undone)] if undone in names else messages)

    def _parts(self, message: Message, tools: bool = False) -> list[Record]:
        return _records(self._root / "part" / message.id)

    def _tools(self, message: Message) -> list[tuple[str, Record]]:
        return [(part["id"], part) for part in self._parts(message) if part["type"] == "tool"]


def sessions(env: Mapping[str, str], folders: set[str], known: set[str]) -> Iterator[FileSession]:
    """Those of these folders, newest first. The `known` ones were copied into the database."""
    root, found, damaged = settings.storage_folder(env), [], []
    for path in sorted(root.glob("session/*/*.json")):  # a newer session has a lesser id
        if path.stem in known:
            continue
        record = None
        with suppress(OSError, ValueError, RecursionError):
            record = json.loads(path.read_bytes())
        if not isinstance(record, dict):
            damaged.append(path)
        elif str(record.get("directory")) in folders and not record.get("parentID"):
            found.append(FileSession(root, path.stem, record))
    yield from found
    if damaged:
        raise NotUnderstood(f"its session file {damaged[0]} cannot be read")
