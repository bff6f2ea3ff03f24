"""The threads on record for one project."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from lazy_llm.agents.codex.folder import Folder, is_users
from lazy_llm.agents.codex.rollout import Rollout, thread_of
from lazy_llm.api import Conversation, NotUnderstood, newest_first

UNREAD = {".jsonl.zst": "are compressed", ".json": "have the format of its first releases"}
HOMELESS = "do not name their project"


def _latest_folders(home: Path) -> dict[str, str]:
    """By thread. A rollout's header has only the folder where it began; it may resume anywhere."""
    for path in newest_first(home.glob("state_*.sqlite")):
        address = f"{path.absolute().as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            return dict(database.execute("SELECT id, cwd FROM threads"))
    return {}


def is_archived(conversation: Conversation) -> bool:
    return bool(conversation.source and conversation.source.parent.name == "archived_sessions")


def conversations(folder: Folder, project: Path) -> Iterator[Rollout]:
    """Newest first. Ends by raising NotUnderstood if any that may be the project's are left out."""
    latest, wanted = _latest_folders(folder.path), os.path.realpath(project)

    @cache
    def is_project(cwd: str) -> bool:
        return "\0" not in cwd and os.path.isabs(cwd) and os.path.realpath(cwd) == wanted

    seen: set[str] = set()
    left_out: dict[str, list[Path]] = {}
    for path in newest_first(folder.files("*")):
        rollout = folder.read(path)
        if rollout.id in seen or not is_users(rollout):
            continue
        places = [str(cwd) for cwd in (rollout.header().get("cwd"), latest.get(rollout.id)) if cwd]
        if any(map(is_project, places)):
            seen.add(rollout.id)
            yield rollout
        elif rollout.header() and not places:
            left_out.setdefault(HOMELESS, []).append(path)

    for suffix, why in UNREAD.items():
        for path in folder.files("*", suffix):
            thread = thread_of(path)
            if thread not in seen and is_project(str(latest.get(thread, wanted))):
                left_out.setdefault(why, []).append(path)
    if left_out:
        groups = (
            f"that {why} ({len(paths)}, such as {paths[0]})" for why, paths in left_out.items()
        )
        raise NotUnderstood(f"conversations {' or '.join(groups)} are left out")
