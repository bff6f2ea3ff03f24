"""Whether raw JSON may spell a word. A yes can be wrong; a no cannot."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from itertools import cycle

from pydantic_core import SchemaValidator, ValidationError, core_schema

WORD_CHARS = 64  # more would rule out no more
PROBE_CHARS = 4  # what the engine finds by SIMD alone; a longer probe crawls wherever its beginning is common
PATIENCE = 16  # by how many its false alarms may outnumber the chunks that probing has saved
LOOKALIKES = {"i": "\u0130\u0131", "k": "\u212a", "s": "\u017f"}  # re.IGNORECASE takes these for ASCII letters


def _spellings(text: str) -> list[str]:
    return list(dict.fromkeys([text, json.dumps(text)[1:-1]]))


def _source(text: str) -> str:
    """The digits of a \\u escape come in either case."""
    return "|".join([text, *(f"(?i:{re.escape(escaped)})" for escaped in _spellings(text)[1:])])


@lru_cache(maxsize=256)
def _compiled(source: str) -> SchemaValidator:
    """Rust's regex engine, by way of pydantic: it ignores case in a fifth of the time that bytes.lower() takes."""
    return SchemaValidator(core_schema.str_schema(pattern=source, regex_engine="rust-regex"))


def _may_match(source: str, data: bytes) -> bool:
    try:
        _compiled(source).validate_python(data)
    except ValidationError as error:  # bytes that are not UTF-8 have not been searched
        return error.errors(include_url=False, include_input=False)[0]["type"] != "string_pattern_mismatch"
    return True


class Needle:
    """A quick probe for a few of the word's letters comes first. After a false alarm it takes other letters."""

    def __init__(self, word: str, folds: bool) -> None:
        self._word, self._folds = word[:WORD_CHARS], folds
        self._lowers = folds or not word.isascii()
        spellings = (spelling.encode() for spelling in _spellings(self._word))
        self._spellings = [spelling.lower() if self._lowers else spelling for spelling in spellings]
        self._lookalikes = "|".join(_source(other) for other in self._others(self._word))
        starts = range(max(1, len(self._word) - PROBE_CHARS + 1))
        runs = sorted((self._word[at : at + PROBE_CHARS] for at in starts), key=self._forms)
        self._probes, self._credit = map(self._probe_source, cycle(runs)), PATIENCE
        self._probe = next(self._probes)
        self.most_bytes = len(self._word) * len(r"\ud840\udc00")

    def _others(self, letters: str) -> str:
        return "".join(others for letter, others in LOOKALIKES.items() if self._folds and letter in letters.lower())

    def _forms(self, letters: str) -> int:
        """A probe with fewer is faster."""
        return sum(len(self._others(letter)) for letter in letters)

    def _probe_source(self, letters: str) -> str:
        forms = ("|".join(map(_source, letter + self._others(letter))) for letter in letters)
        return ("(?i)" if self._folds else "") + "".join(f"(?:{form})" for form in forms)

    def may_be_in(self, data: bytes) -> bool:
        if self._credit > 0 and not _may_match(self._probe, data):
            self._credit += 1
            return False
        text = data.lower() if self._lowers else data
        if any(text.rfind(spelling) >= 0 for spelling in self._spellings):  # measured at twice the speed of find
            return True
        if self._credit > 0:
            self._credit -= 1
            self._probe = next(self._probes)
        return bool(self._lookalikes) and _may_match(self._lookalikes, data)
