"""How many cells of a screen a text takes."""

from __future__ import annotations

import unicodedata

ZERO_WIDTH = ("Mn", "Me", "Cf")


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    drawn = (sign for sign in text if unicodedata.category(sign) not in ZERO_WIDTH)
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in drawn)
