"""The little that we read of escape sequences: styles and OSC messages."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lazy_llm.lazy import regex

SEQUENCE = regex(
    r"\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*[0-~]?|[\x0e\x0f]"
)
OSC = regex(rb"\x1b\]([^\x07\x1b]*)(?:\x07|\x1b\\)")
MAX_OSC_BYTES = 4096
CONTROL = regex(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
LINE_DRAWING = {"\x0e": "\x1b(0", "\x0f": "\x1b(B"}


def strip(text: str) -> str:
    return SEQUENCE.sub("", text)


def _attributes(parameters: str) -> Iterator[str]:
    """Those of one SGR sequence. A colour comes with its arguments, which are no attributes."""
    codes = iter(parameters.split(";"))
    for code in codes:
        if code in ("38", "48", "58"):
            form = next(codes, "")
            yield ";".join([code, form, *(next(codes, "") for _ in range(3 if form == "2" else 1))])
        else:
            yield code or "0"


def _dim_after(parameters: str, dim: bool) -> bool:
    for code in _attributes(parameters):
        if code in ("0", "2", "22"):
            dim = code == "2"
    return dim


def _restyle(style: dict[str, str], parameters: str) -> None:
    for code in _attributes(parameters):
        if code == "0":
            style.clear()
        colour = re.match(r"(?:([39])|4|10)\d\b", code)
        slot = ("ink" if colour[1] else "paper") if colour else re.split("[;:]", code)[0]
        style.pop(slot, None)  # so that it follows whatever it overrides
        style[slot] = code


def styled(rows: list[str]) -> list[str]:
    """Rows that each begin with the style that they inherit, and can do nothing but draw."""
    style: dict[str, str] = {}
    drawing, result = "", []
    for row in rows:
        parts, at = [*(f"\x1b[{code}m" for code in style.values()), drawing], 0
        for match in SEQUENCE.finditer(row):
            parts.append(CONTROL.sub("", row[at : match.start()]))
            at = match.end()
            if re.fullmatch(r"\x1b\[[\d;:]*m", match[0]):
                _restyle(style, match[1])
                parts.append(match[0])
            elif match[0] in LINE_DRAWING:
                drawing = LINE_DRAWING[match[0]]
                parts.append(drawing)
        result.append("".join([*parts, CONTROL.sub("", row[at:])]))
    return result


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
