"""Which of a project's files differ from an index. Git does the walking."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lazy_llm.changes.git import Git
from lazy_llm.changes.store import Entries, Store

MAX_FILE_BYTES = 10 * 1000 * 1000
MAX_PATHSPECS = 100  # git tries each on every path


@dataclass(frozen=True)
class Scan:
    stale: Entries  # what the index has for files that may have changed or gone
    new: list[str]
    folders: list[str]  # the topmost that hold nothing of the index


class Scanner:
    def __init__(self, store: Store, excludes: str) -> None:
        self._store = store
        self._rules = store.folder / "excludes"
        self._rules.write_text(excludes, "utf-8", "surrogateescape")
        self.ignoring = (f"--exclude-from={self._rules}", "--exclude-per-directory=.gitignore")

    def scan(self, index: Path) -> Scan:
        store = self._store
        comparing = store.git("diff-files", "-z", index=index, tree=store.root)
        others = self._others(index, "--directory").fields()
        rows = comparing.fields()
        stale = {
            path: (facts[1:7], facts.split()[2])
            for facts, path in zip(rows[::2], rows[1::2], strict=True)
        }
        folders = [path[:-1] for path in others if path.endswith("/")]
        # Git names no folder that stands where the index has a file.
        folders += [path for path in stale if _is_folder(store.root / path)]
        new = {path for path in others if not path.endswith("/")}
        if folders:
            new.update(self._files(index, store.root, folders))
        return Scan(stale, sorted(new), folders)

    def bare_folders(self, index: Path, within: Sequence[str]) -> list[str]:
        others = self._others(index, "--directory", *_limit(within)).fields()
        return [path[:-1] for path in others if path.endswith("/")]

    def _others(self, index: Path, *options: str, tree: Path | None = None) -> Git:
        arguments = ("--literal-pathspecs", "ls-files", "-oz", *self.ignoring, *options)
        return self._store.git(*arguments, index=index, tree=tree or self._store.root)

    def _files(self, index: Path, tree: Path, within: Sequence[str] = ()) -> Iterable[str]:
        """Git stays out of a repository inside the project until the index has a file of it."""
        for path in self._others(index, *_limit(within), tree=tree).fields():
            if path.endswith("/"):
                inner = self._files(self._store.folder / "no-index", tree / path)
                yield from (path + name for name in inner)
            else:
                yield path


def _limit(within: Sequence[str]) -> list[str]:
    return ["--", *within] if len(within) <= MAX_PATHSPECS else []


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def examine(root: Path, paths: Iterable[str]) -> tuple[dict[str, os.stat_result], dict[str, int]]:
    """The files that can be stored, and those that cannot, with the time of their last change."""
    covered, skipped = {}, {}
    inside: dict[str, bool] = {}
    for path in paths:
        whole = f"{root}/{path}"
        if (folder := os.path.dirname(whole)) not in inside:
            inside[folder] = os.path.realpath(folder) == folder
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            info = os.lstat(whole)
            if not inside[folder] or stat.S_ISDIR(info.st_mode):
                continue
            small = stat.S_ISREG(info.st_mode) and info.st_size <= MAX_FILE_BYTES
            if stat.S_ISLNK(info.st_mode) or (small and os.access(whole, os.R_OK)):
                covered[path] = info
            else:
                skipped[path] = info.st_ctime_ns
    return covered, skipped
