"""The little that we read of escape sequences: dim text and OSC messages."""

from __future__ import annotations

import re

SEQUENCE = re.compile(
    r"\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*[0-~]?|[\x0e\x0f]"
)
OSC = re.compile(rb"\x1b\]([^\x07\x1b]*)(?:\x07|\x1b\\)")
MAX_OSC_BYTES = 4096


def strip(text: str) -> str:
    return SEQUENCE.sub("", text)


def _dim_after(parameters: str, dim: bool) -> bool:
    codes = iter(parameters.split(";"))
    for code in codes:
        if code in ("38", "48", "58"):  # a colour, whose arguments are no attributes
            for _ in range(3 if next(codes, "") == "2" else 1):
                next(codes, "")
        elif code in ("", "0", "2", "22"):
            dim = code == "2"
    return dim


def split_dim(rows: list[str]) -> tuple[list[str], list[str]]:
    """Rows without their styles, and the same with dim text blanked. Styles carry across rows."""
    plain, typed, dim = [], [], False
    for row in rows:
        parts, at = [], 0
        for match in SEQUENCE.finditer(row):
            parts.append((row[at : match.start()], dim))
            at = match.end()
            if match[2] == "m":
                dim = _dim_after(match[1], dim)
        parts.append((row[at:], dim))
        plain.append("".join(text for text, _ in parts))
        typed.append("".join(" " * len(text) if blank else text for text, blank in parts))
    return plain, typed


class OscReader:
    """Finds OSC messages in output that arrives in pieces."""

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, data: bytes) -> list[str]:
        data, messages, end = self._rest + data, [], 0
        for match in OSC.finditer(data):
            messages.append(match[1].decode("utf-8", "replace"))
            end = match.end()
        start = data.rfind(b"\x1b]", end)
        unfinished = start >= 0 and len(data) - start <= MAX_OSC_BYTES
        self._rest = data[start:] if unfinished else b"\x1b" * data.endswith(b"\x1b")
        return messages
