"""Ruling a transcript out from its raw bytes, which is many times faster than parsing it."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from lazy_llm.conversation.turns import Turn
from lazy_llm.lazy import regex

if TYPE_CHECKING:
    import hyperscan

    from lazy_llm.conversation.sieve import Siftable

CHUNK_BYTES = 960 * 1024  # with smaller ones, threads that skim wait on each other for the GIL
STRETCH_BYTES = 960 * 1024  # to skim each turn by itself would cost as much as to load it
TEXT_SUFFIXES = {".json", ".jsonl", ".md"}
LOOKALIKES = {"i": "\u0130\u0131", "k": "\u212a", "s": "\u017f"}  # equal under re.IGNORECASE
WORD_CHARS = 16  # more would rule out no more, and take longer to compile
# What is blanked out of a pattern, to leave its plain words.
ANY_SIGN = regex(r"\\[\WbdswBDSW]|\[\^?\]?(\\.|[^\]\\])*\]", re.DOTALL)  # \. \s [a-z]
REPEAT = regex(r"\{[\d,]*\}")
GROUP = regex(r"\([^()]*\)")
LONE_GROUP = regex(r"[.^*+?]*\((?:\?:|(?!\?))([^()]*)\)([.$][*+?]*)*")
COMMENTED = regex(r"\(\?(#|[a-zL]*x)")


def required_words(pattern: re.Pattern[str]) -> list[list[str]]:
    """For each alternative, words that every match of it holds, the longest first.

    Only letters, digits and `_` count: a transcript may spell any other sign as an escape.
    """
    if COMMENTED.search(pattern.pattern) or pattern.flags & re.VERBOSE:
        return [[]]
    text = REPEAT.sub("?", ANY_SIGN.sub(".", pattern.pattern))
    if lone := LONE_GROUP.fullmatch(text):
        text = lone[1]
    while GROUP.search(text):
        text = GROUP.sub(".", text)
    # Nothing is read past any other escape, so an alternative there could be anything.
    plain, _, rest = text.partition("\\")
    if "|" in rest:
        return [[]]
    if pattern.flags & re.IGNORECASE:  # a skim folds only ASCII
        plain = "".join(c if c.isascii() or c.lower() == c.upper() else "." for c in plain)
    branches = (re.findall(r"\w+(?![*?])", branch) for branch in plain.split("|"))
    return [sorted(words, key=len, reverse=True) for words in branches]


def _spellings(sign: str) -> set[str]:
    """Patterns for its bytes, and for its JSON escape, whose digits come in either case."""
    plain = "".join(rf"\x{byte:02x}" for byte in sign.encode())
    return {plain} if sign.isascii() else {plain, f"(?i:{re.escape(json.dumps(sign)[1:-1])})"}


class Word:
    """Whether raw JSON may spell a word. A yes can be wrong; a no cannot."""

    def __init__(self, word: str, folds: bool) -> None:
        self._word, self._folds = word[:WORD_CHARS], folds
        self.most_bytes = len(self._word) * len(r"\ud840\udc00")

    def may_be_in(self, data: bytes) -> bool:
        found = []
        self._scanner.scan(data, lambda *match: found.append(match))
        return bool(found)

    @cached_property
    def _scanner(self) -> hyperscan.Database:
        import hyperscan  # 15 ms, which only a search should pay

        source = "(?i)" if self._folds else ""
        for letter in self._word:
            signs = letter + (LOOKALIKES.get(letter.lower(), "") if self._folds else "")
            source += f"(?:{'|'.join(form for sign in signs for form in _spellings(sign))})"
        scanner = hyperscan.Database()
        scanner.compile([source.encode()], flags=hyperscan.HS_FLAG_SINGLEMATCH)
        return scanner


class Prefilter:
    def __init__(
        self, pattern: re.Pattern[str], stopped: Callable[[], bool] = lambda: False
    ) -> None:
        folds = bool(pattern.flags & re.IGNORECASE)
        self._branches = [
            [Word(word, folds) for word in words] for words in required_words(pattern)
        ]
        self._stopped = stopped

    def passes(self, paths: Sequence[Path]) -> bool:
        """False only where none of a conversation's files can hold a match."""
        if not paths or any(path.suffix not in TEXT_SUFFIXES for path in paths):
            return True
        return any(self._earliest(path) is not None for path in paths)

    def sift(self, conversation: Siftable) -> Iterator[Turn | bool]:
        """Its turns, back to the oldest that may match.

        A turn that cannot match is not loaded, and is given as whether it has a response.
        """
        paths = conversation.files()
        floors: dict[Path | None, float] = {}
        while paths and (floor := self._earliest(paths[-1])) is None:
            floors[paths.pop()] = math.inf
        if not paths:
            return
        floors[paths[-1]] = floor or 0
        skimmed, low, high, may_match = None, 0, 0, True
        for path, start, end, answered, load in conversation.outlines():
            if end <= floors.get(path, -1):
                return
            if path and (path is not skimmed or start < low or end > high):
                skimmed, low, high = path, max(0, start - STRETCH_BYTES), end
                may_match = self._earliest(path, low, high) is not None
            yield load() if may_match or not path else answered

    def _earliest(self, path: Path, start: int = 0, end: int | None = None) -> int | None:
        """An offset at or before which no match ends, or None where there is no match at all."""
        try:
            with open(path, "rb", buffering=0) as file:
                end = file.seek(0, os.SEEK_END) if end is None else end
                earliest = None
                for words in self._branches:
                    found = self._all_seen(file, range(start, end, CHUNK_BYTES), words)
                    if found is not None:
                        earliest = end = found
                return earliest
        except FileNotFoundError:  # not written yet, or removed by its agent
            return None

    def _all_seen(self, file: BinaryIO, offsets: range, words: list[Word]) -> int | None:
        """The offset of the chunk by which each of the words has been seen."""
        latest = offsets.start
        for word in words:
            for offset in offsets:
                if self._stopped():
                    return None
                size = min(CHUNK_BYTES, offsets.stop - offset) + word.most_bytes
                if word.may_be_in(os.pread(file.fileno(), size, offset)):
                    latest = max(latest, offset)
                    break
            else:
                return None
        return latest
