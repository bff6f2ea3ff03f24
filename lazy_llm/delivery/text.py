"""Making text safe to paste into any terminal program."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from lazy_llm.errors import LlmError
from lazy_llm.lazy import regex

MAX_PROMPT_BYTES = 1024 * 1024
CONTROL = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
UNDRAWN = regex(r"[^\w!-~]+")  # blank space, and signs that terminals draw in their own ways
WINDOW_CHARS = 40  # less than this, on one row, is no window on a longer text
CONTROL_CAVEAT = (
    "control characters and invalid UTF-8 are sent as visible text, such as ␛ and \\xff"
)


def _visible(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)
    if 0xDC80 <= code <= 0xDCFF:  # how Python carries a byte that is not UTF-8
        return f"\\x{code - 0xDC00:02x}"
    return "␡" if code == 0x7F else f"\\u{code:04x}"


def clean(text: str) -> tuple[str, str | None]:
    """The text to send, and a caveat where it differs.

    A raw escape could end the paste and type the rest.
    """
    size = len(text.encode("utf-8", "replace"))
    if size > MAX_PROMPT_BYTES:
        raise LlmError(
            f"the prompt is {size:,} bytes, over the limit of 1 MB ({MAX_PROMPT_BYTES:,} bytes)"
        )
    if not text.strip():
        raise LlmError("the prompt is empty")
    text, changed = CONTROL.subn(_visible, text.replace("\r\n", "\n"))
    return text, CONTROL_CAVEAT if changed else None


def pieces(text: str, size: int) -> Iterator[str]:
    """None but the last ends in white space, which an agent may trim from a paste."""
    while len(text) > size:
        piece = text[:size].rstrip() or text[:size]
        yield piece
        text = text[len(piece) :]
    yield text


def essence(text: str) -> str:
    """What survives an input box.

    Agents trim, wrap, expand tabs, normalise and drop invisible characters.
    """
    return re.sub(
        r"[\W_]+",
        "",
        unicodedata.normalize("NFC", re.sub(r"[\u200b-\u200f\u2060\ufeff]", "", text)),
    )


def squeeze(text: str) -> str:
    """What survives wrapping."""
    return "".join(text.split())


def drawn(text: str) -> str:
    """What an input box shows of it for sure: letters, digits and ASCII signs."""
    return UNDRAWN.sub("", unicodedata.normalize("NFC", text))


def fills(draft: str, text: str) -> bool:
    """Whether a box with this draft holds the text and nothing else. A tall one shows a part."""
    shown, ours = drawn(draft), drawn(text)
    scrolled = bool(shown) and ("\n" in draft or len(draft) >= WINDOW_CHARS)
    return bool(draft) and (shown == ours or (scrolled and shown in ours))


def _words(text: str) -> str:
    return essence(text) or squeeze(text)  # a prompt may be only "?"


def recorded_in(record: str, text: str) -> bool:
    """Whether a recorded prompt holds this text. An agent may add to it."""
    return bool(record) and _words(text) in (essence(record) if essence(text) else _words(record))


def recorded_as(record: str, text: str) -> bool:
    return _words(record) == _words(text)
