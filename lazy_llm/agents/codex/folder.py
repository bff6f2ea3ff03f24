"""Codex's own folder, and the threads (its word for conversations) on record there."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from lazy_llm.agents.codex.records import ID_LENGTH
from lazy_llm.agents.codex.rollout import Rollout
from lazy_llm.api import Log, home, modified

DAY_SECONDS = 24 * 60 * 60
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def codex_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or home(env) / ".codex")


def is_users(rollout: Rollout) -> bool:
    """Not a subagent's or a reviewer's."""
    header = rollout.header()
    source = header.get("source")
    delegated = isinstance(source, dict) and "custom" not in source  # that one names another client
    return header.get("thread_source") in (None, "user") and not delegated


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._rollouts: dict[str, Rollout | None] = {}
        self._names = Log(
            path / "session_index.jsonl",
            lambda record, _: (record["id"], str(record["thread_name"])),
        )

    def _days(self, thread: str) -> set[Path]:
        """Where the thread's new files can appear: under its first day or today, in any zone."""
        began = int(thread.replace("-", "")[:12], 16) / 1000  # an id opens with its time
        moments = (
            moment + shift
            for moment in (min(began, time.time()), time.time())
            for shift in (-DAY_SECONDS, 0, DAY_SECONDS)
        )
        return {
            self.path / "sessions" / time.strftime("%Y/%m/%d", time.gmtime(moment))
            for moment in moments
        }

    def files(self, pattern: str, suffix: str = ".jsonl") -> Iterator[Path]:
        for place in ("sessions/*/*/*", "sessions", "archived_sessions"):
            yield from self.path.glob(f"{place}/rollout-{pattern}{suffix}")

    def file(self, name: str) -> Path | None:
        return next(self.files(f"*{name}"), None) if UUID.fullmatch(name) else None

    def read(self, path: Path) -> Rollout:
        return Rollout(path, self.file, self.name)

    def rollout(self, thread: str) -> Rollout | None:
        """By a thread's id or the start of it. None before its first prompt.

        Every folder is searched only once.
        """
        known = self._rollouts.get(thread)
        if thread not in self._rollouts or (known and not known.source.exists()):
            paths = list(self.files(f"*-{thread}*"))
        else:
            paths = [
                path
                for day in self._days(thread)
                for path in day.glob(f"rollout-*-{thread}*.jsonl")
            ]
            paths += [known.source] if known else []
        # Ids sort by time.
        newest = max(paths, key=lambda path: path.stem[-ID_LENGTH:], default=None)
        if not (known and known.source == newest):
            known = self._rollouts[thread] = self.read(newest) if newest else None
        return known

    def loaded(self) -> list[str]:
        """The threads that some Codex has open, or had until a moment ago."""
        return [
            path.stem
            for path in self.path.glob("thread-writer-locks/*.lock")
            if UUID.fullmatch(path.stem)
        ]

    def opened_at(self, thread: str) -> float:
        """When a terminal last began, resumed or forked into it."""
        return modified(self.path / "tui-thread-reference-capabilities" / thread)

    def name(self, thread: str) -> str:
        return next((name for owner, name in self._names.newest_first() if owner == thread), "")
