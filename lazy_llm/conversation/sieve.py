"""Ruling a transcript out from its raw bytes, which is many times faster than parsing it."""

from __future__ import annotations

import math
import os
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lazy_llm.conversation.needle import Needle
from lazy_llm.conversation.turns import Conversation, Turn

CHUNK_BYTES = 192 * 1024  # small enough to stay in the processor's cache
STRETCH_BYTES = 960 * 1024  # turns are ruled out by the stretch, as a look at each would cost as much as loading it
CHARACTER_BYTES = 4
CONTINUATIONS, LEADS = bytes(range(0x80, 0xC0)), bytes(range(0xC0, 0x100))  # of UTF-8
TEXT_SUFFIXES = {".json", ".jsonl", ".md"}
TOKEN = re.compile(
    r"""(?P<escape>\\(?:N\{[^}]*\}|x..|u.{4}|U.{8}|\d+|.))
      | (?P<set>\[\^?\]?(?:\\.|[^\]\\])*\])
      | (?P<repeat>[*?]|\{[\d,]*\})
      | .""",
    re.VERBOSE | re.DOTALL,
)


def required_words(pattern: re.Pattern[str]) -> list[list[str]]:
    """For each alternative of the pattern, words that every match of it holds, the longest first.

    Only letters, digits and `_` count: a transcript may spell any other ASCII character as an escape.
    """
    if pattern.flags & re.VERBOSE or re.search(r"\(\?(#|[a-zA-Z-]*x)", pattern.pattern):
        return [[]]
    folds = bool(pattern.flags & re.IGNORECASE)
    branches, depth = [[""]], 0
    for token in TOKEN.finditer(pattern.pattern):
        sign, words = token[0], branches[-1]
        depth += (sign == "(") - (sign == ")")
        if depth == 0 and sign == "|":
            branches.append([""])
        elif token["repeat"]:  # what stands before it may be absent
            words[-1:] = [words[-1][:-1], ""]
        elif depth == 0 and re.fullmatch(r"\w", sign) and (sign.isascii() or not folds or sign == sign.swapcase()):
            words[-1] += sign
        else:
            words.append("")
    return [sorted(filter(None, set(words)), key=lambda word: (-len(word.encode()), word)) for words in branches]


class Outline(NamedTuple):
    """A turn that has not been loaded."""

    path: Path | None  # none where it lies in two files
    start: int
    end: int
    answered: bool
    load: Callable[[], Turn]


class Siftable(Conversation):
    """One that knows where each turn lies, so that those that cannot match need not be loaded."""

    @abstractmethod
    def outlines(self) -> Iterator[Outline]:
        """Newest first, which is from the end of each of files() in turn."""

    def turns(self) -> Iterator[Turn]:
        return (outline.load() for outline in self.outlines())


def _chunk(handle: int, offset: int, overlap: int) -> bytes:
    """Whole characters only. The overlap makes up for those that are dropped."""
    size = CHUNK_BYTES + overlap + CHARACTER_BYTES
    chunk = os.pread(handle, size, offset)
    if len(chunk) == size and chunk[-1] in CONTINUATIONS + LEADS:
        chunk = chunk[:-CHARACTER_BYTES] + chunk[-CHARACTER_BYTES:].rstrip(CONTINUATIONS).rstrip(LEADS)
    return chunk.lstrip(CONTINUATIONS)


class Sieve:
    def __init__(self, pattern: re.Pattern[str], stopped: Callable[[], bool] = lambda: False) -> None:
        folds = bool(pattern.flags & re.IGNORECASE)
        self._branches = [[Needle(word, folds) for word in words] for words in required_words(pattern)]
        self._stopped = stopped
        self._last: tuple[Path | None, int, int, bool] = None, 0, 0, True

    def passes(self, paths: Sequence[Path]) -> bool:
        """False only where none of a conversation's files can hold a match."""
        if not paths or any(path.suffix not in TEXT_SUFFIXES for path in paths):
            return True
        return any(self._earliest(path) is not None for path in paths)

    def sift(self, conversation: Siftable) -> Iterator[Turn | bool]:
        """Its turns, back to the oldest that may match. One that cannot is only whether it has a response."""
        paths = conversation.files()
        floors: dict[Path | None, float] = {}
        while paths and (floor := self._earliest(paths[-1])) is None:
            floors[paths.pop()] = math.inf
        if not paths:
            return
        floors[paths[-1]] = floor or 0
        for path, start, end, answered, load in conversation.outlines():
            if end <= floors.get(path, -1):
                return
            yield load() if path is None or self._admits(path, start, end) else answered

    def _admits(self, path: Path, start: int, end: int) -> bool:
        """False only where these bytes cannot hold a match. One skim answers for the bytes before them too."""
        known, low, high, verdict = self._last
        if known is not path or start < low or end > high:
            low = max(0, start - STRETCH_BYTES)
            verdict = self._earliest(path, low, end) is not None
            self._last = path, low, end, verdict
        return verdict

    def _earliest(self, path: Path, start: int = 0, end: int | None = None) -> int | None:
        """An offset at or before which no match ends, or None where there is no match at all."""
        try:
            handle = os.open(path, os.O_RDONLY)
        except FileNotFoundError:  # not written yet, or removed by its agent
            return None
        try:
            offsets = range(start, os.fstat(handle).st_size if end is None else end, CHUNK_BYTES)
            earliest = None
            for needles in self._branches:
                if (found := self._all_seen(handle, offsets, needles)) is not None:
                    earliest, offsets = found, range(start, found, CHUNK_BYTES)
            return earliest
        finally:
            os.close(handle)

    def _all_seen(self, handle: int, offsets: range, needles: list[Needle]) -> int | None:
        """The chunk by which each of the needles has been seen."""
        latest = offsets.start
        for needle in needles:
            for offset in offsets:
                if self._stopped():
                    return None
                if needle.may_be_in(_chunk(handle, offset, needle.most_bytes)):
                    latest = max(latest, offset)
                    break
            else:
                return None
        return latest
