"""Snapshots of a large repository."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

from lazy_llm.changes import snapshot
from lazy_llm.changes.baseline import Account
from lazy_llm.changes.project import Project
from lazy_llm.changes.recording import Recording
from lazy_llm.changes.store import Store
from scripts.bench.rows import milliseconds, ratio, row
from tests.harness.trees import commit, git

FILES, RUNS, TURNS = 50_000, 15, 20


def fill(project: Path, count: int) -> None:
    """A repository of files of 2 KB, 25 to a folder."""
    for number in range(count):
        path = project / f"src/{number // 1000}/{number // 25}/{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(os.urandom(1000).hex("\n", 40))
    time.sleep(snapshot.FRESH_SECONDS)  # until then, git reads each file at every look
    commit(project)
    git(project, "gc", "-q")


def _kilobytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1000


def snapshots(world: Any) -> Iterator[str]:
    fill(world.project, FILES)
    edited = world.project / "src/0/0/0.txt"
    with mock.patch.dict(os.environ, world.env, clear=True):
        store = Store(Project(world.project))

        def take() -> None:
            with store.locked():
                snapshot.take(store)

        def edit() -> None:
            edited.write_text(os.urandom(1000).hex("\n", 40))

        def status() -> float:
            return milliseconds(lambda: git(world.project, "status", "--porcelain"))

        first, size = milliseconds(take), _kilobytes(store.folder)
        for words in ("", ", after a file has changed"):
            runs = []
            for _ in range(RUNS):
                if words:
                    edit()
                runs.append((milliseconds(take), status()))
            ours, theirs = map(median, zip(*runs, strict=True))
            yield ratio(f"A snapshot of {FILES:,} files{words}", ours, "`git status`", theirs, 1.5)
        yield row("The first, once for a project", f"{first:.0f} ms", "", "", "", True)

        before = _kilobytes(store.folder)
        for _ in range(TURNS):
            recording = Recording(store, "agent", "agent", time.time())
            recording.start(time.time())
            edit()
            assert recording.finish(Account())
        growth = (_kilobytes(store.folder) - before) / TURNS
    yield row(
        "The store, and its growth with a turn that rewrites a file of 2 KB",
        f"{size / 1000:.1f} MB, +{growth:.1f} KB",
        f"the files: {_kilobytes(world.project / 'src') / 1000:.0f} MB",
        "",
        "< 4 KB",
        growth < 4,
    )
