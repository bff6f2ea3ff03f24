"""Spelling out the characters that would make what is shown differ from what is asked."""

from __future__ import annotations

import re

from lazy_llm.lazy import regex

# Controls, and those that hide or reorder text.
CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
SURROGATES = "\ud800-\udfff"
# Odd spaces, joiners, fillers and tags. Prose has uses for them, but in code they only mislead.
BLANKS = (
    "\xa0\xad\u034f\u061c\u115f\u1160\u1680\u180e\u2000-\u200d\u2028\u2029\u202f\u205f"
    "\u206a-\u206f\u2800\u3000\u3164\ufe00-\ufe0d\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff"
)
IN_PROSE = regex(f"[{CONTROLS}{SURROGATES}\U000e0000-\U000e007f]")
IN_CODE = regex(f"[{CONTROLS}{SURROGATES}{BLANKS}]")
NOT_TEXT = regex(f"[\0{SURROGATES}]")
STRAY_BYTES = range(0xDC80, 0xDD00)  # how Python decodes a byte that is not UTF-8


def spelt(match: re.Match[str]) -> str:
    number = ord(match[0])
    return f"<{number & 0xFF if number in STRAY_BYTES else number:02x}>"


def prose(text: str) -> str:
    return IN_PROSE.sub(spelt, text.replace("\r\n", "\n")).expandtabs(4)


def code(text: str) -> str:
    """Tabs and newlines stay."""
    return IN_CODE.sub(spelt, text)


def name(text: str) -> str:
    """A path, on one line."""
    return re.sub("[\t\n]", spelt, code(text))
