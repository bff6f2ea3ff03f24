"""The files under an agent's folder, and the few that best match what the user has typed."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import frizbee

from lazy_llm.changes.git import Git, GitFailed

BEST = 40
MOST_WALKED = 50_000  # outside a repository, the folder may be the user's home
UNWALKED = re.compile(r"\.|(node_modules|__pycache__)/")
UNWRITABLE = re.compile("[\0-\x1f\x7f\ud800-\udfff]")  # not on one line, or not as UTF-8


def _name(path: str) -> str:
    """A folder's ends in a slash, here and below."""
    return path[path.rfind("/", 0, -1) + 1 :]


def _entries(folder: Path) -> list[str]:
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        return sorted(one.name + "/" * os.path.isdir(one) for one in entries if one.name != ".git")
    return []


def _walk(folder: Path) -> Iterator[str]:
    """Breadth first, so that a limit cuts off the deepest."""
    waiting = deque([""])
    while waiting:
        parent = waiting.popleft()
        for name in _entries(folder / parent):
            path = parent + name
            yield path
            if name.endswith("/") and not (UNWALKED.match(name) or os.path.islink(folder / path)):
                waiting.append(path)


def listed(folder: Path) -> list[str]:
    """What git does not ignore; where it knows of nothing, what is on disk."""
    arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    with suppress(OSError, GitFailed):
        if files := Git(arguments, folder, os.environ).fields():
            return files
    return list(islice(_walk(folder), MOST_WALKED))


def _with_folders(files: list[str]) -> list[str]:
    folders: set[str] = set()
    level: Iterable[str] = files
    while level := {path.removesuffix(_name(path)) for path in level} - {""}:
        folders.update(level)
    return list(dict.fromkeys(files + sorted(folders)))


class Index:
    """Of two paths that match equally, the one under `near` comes first, then the shorter name."""

    def __init__(self, folder: Path, near: Path, files: list[str]) -> None:
        self._folder, self.files = folder, files
        start = os.path.relpath(near, folder) + "/"
        self._paths = [path for path in _with_folders(files) if not UNWRITABLE.search(path)]
        # One sort by tuples would keep the host's other threads waiting.
        self._paths.sort(key=len)
        self._paths.sort(key=lambda path: len(_name(path)))
        self._paths.sort(key=lambda path: not path.startswith(start))
        self._whole = frizbee.Haystacks(self._paths)
        self._names = frizbee.Haystacks(map(_name, self._paths))

    def _fuzzy(self, typed: str) -> Iterator[str]:
        """The start of a file's own name counts for more than the start of its path."""
        flat = frizbee.Scoring(prefix_bonus=frizbee.Scoring().delimiter_bonus)
        matches = [
            *frizbee.Matcher(typed, max_items=BEST).match_list(self._names),
            *frizbee.Matcher(typed, max_items=BEST, scoring=flat).match_list(self._whole),
        ]
        for match in sorted(matches, key=lambda match: (-match.score, match.index)):
            path = self._paths[match.index]
            if os.path.lexists(self._folder / path):  # git lists a deleted file until it is staged
                yield path

    def _continuations(self, typed: str) -> Iterator[str]:
        """These reach what is not listed: ignored files, `../`, `~/` and absolute paths."""
        parent, slash, start = typed.rpartition("/")
        parent = os.path.expanduser(parent + slash) if typed.startswith("~/") else parent + slash
        for name in _entries(self._folder / parent):
            hidden = name.startswith(".") and not start
            if name.startswith(start) and not hidden and not UNWRITABLE.search(parent + name):
                yield parent + name

    def best(self, typed: str) -> list[str]:
        if UNWRITABLE.search(typed):
            return []
        continued = list(islice(self._continuations(typed), BEST))
        fuzzy = self._fuzzy(typed) if typed else ()
        # A bare word is a search, and a word with a slash is a way down through folders.
        ranked = chain(continued, fuzzy) if "/" in typed else chain(fuzzy, continued)
        return [path for path in dict.fromkeys(ranked) if path != typed or path[-1] != "/"][:BEST]
