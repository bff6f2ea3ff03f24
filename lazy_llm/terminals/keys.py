"""Key names to the bytes that a terminal sends, and back."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from lazy_llm.errors import LlmError
from lazy_llm.lazy import regex

ENTER, ESCAPE, TAB, BACKSPACE = b"\r", b"\x1b", b"\t", b"\x7f"
UP, DOWN, RIGHT, LEFT = b"\x1b[A", b"\x1b[B", b"\x1b[C", b"\x1b[D"
FUNCTION_NUMBERS = (15, 17, 18, 19, 20, 21, 23, 24)  # of F5 to F12
# Of two names for one key, messages use the first.
NAMED = {
    "CR": ENTER,
    "Enter": ENTER,
    "Return": ENTER,
    "Esc": ESCAPE,
    "Escape": ESCAPE,
    "Tab": TAB,
    "BS": BACKSPACE,
    "Backspace": BACKSPACE,
    "Space": b" ",
    "lt": b"<",
    "Up": UP,
    "Down": DOWN,
    "Right": RIGHT,
    "Left": LEFT,
    "Home": b"\x1b[H",
    "End": b"\x1b[F",
    "Insert": b"\x1b[2~",
    "Del": b"\x1b[3~",
    "Delete": b"\x1b[3~",
    "PageUp": b"\x1b[5~",
    "PageDown": b"\x1b[6~",
    **{f"F{number}": b"\x1bO" + bytes([final]) for number, final in enumerate(b"PQRS", 1)},
    **{f"F{number}": b"\x1b[%d~" % code for number, code in enumerate(FUNCTION_NUMBERS, 5)},
}
BY_NAME = {name.lower(): code for name, code in NAMED.items()}
SHIFT, ALT, CTRL, SUPER = 1, 2, 4, 8  # the bits of a modifier parameter
MODIFIERS = {
    **dict.fromkeys(("s", "shift"), SHIFT),
    **dict.fromkeys(("m", "a", "alt", "meta", "opt", "option"), ALT),
    **dict.fromkeys(("c", "ctrl", "control"), CTRL),
    **dict.fromkeys(("d", "super", "cmd", "command", "win"), SUPER),
}
PREFIXES = {"C-": CTRL, "M-": ALT, "S-": SHIFT, "D-": SUPER}
CHORD = regex(r"((?:[A-Za-z]+[-+])*)(.+)", re.DOTALL)
SENT = regex(rb"\x1b\[[\d;]*[@-~]|\x1bO[P-S]|\x1b?[^\x1b][\x80-\xbf]*|\x1b")


class UnknownKey(LlmError):
    def __init__(self, key: str) -> None:
        super().__init__(
            f"{key!r} is not one key: "
            "give a character or a name such as <CR>, <Esc>, <Down> or <C-c>"
        )


def _modified(plain: bytes, modifiers: int) -> bytes:
    """The traditional bytes where there are any, and else the "CSI u" form."""
    if not modifiers:
        return plain
    if plain.startswith(ESCAPE) and plain != ESCAPE:
        return b"\x1b[%s;%d%s" % (plain[2:-1] or b"1", modifiers + 1, plain[-1:])
    prefix, rest = ESCAPE if modifiers & ALT else b"", modifiers & ~ALT
    if not rest:
        return prefix + plain
    if rest == CTRL and re.fullmatch(rb"[a-zA-Z\[\\\]^_ ]", plain):
        return prefix + bytes([plain[0] & 0x1F])
    if rest == SHIFT and plain.isalpha():
        return prefix + plain.upper()
    if modifiers == SHIFT and plain == TAB:
        return b"\x1b[Z"
    return b"\x1b[%d;%du" % (ord(plain.decode().lower()[0]), modifiers + 1)


def encode(key: str) -> bytes:
    """One key, as Neovim writes it (`<C-CR>`) or agents' settings (`ctrl+enter`, `ctrl-enter`)."""
    chord = CHORD.fullmatch(key[1:-1] if re.fullmatch(r"<.+>", key) else key)
    if chord is None:
        raise UnknownKey(key)
    words, name = re.findall("[a-z]+", chord[1].lower()), chord[2]
    plain = name.encode("utf-8", "replace") if len(name) == 1 else BY_NAME.get(name.lower())
    if plain is None or not MODIFIERS.keys() >= set(words):
        raise UnknownKey(key)
    return _modified(plain, sum({MODIFIERS[word] for word in words}))


def sequence(keys: str) -> bytes:
    """Keys as on the left of a Neovim mapping, such as `<C-x><CR>`."""
    # A name without its brackets would be typed letter by letter.
    if re.fullmatch(r"[^<>]{3,}", keys):
        return encode(keys)
    return b"".join(map(encode, re.findall(r"<[^<>]+>|.", keys, re.DOTALL)))


def unmistakable(key: str, letters: str = "him[") -> bytes:
    """As `encode`, but with Ctrl these letters are not sent as Backspace, Tab, Enter and Esc."""
    if key[:-1] == "ctrl+" and key[-1] in letters:
        return b"\x1b[%d;5u" % ord(key[-1])
    return encode(key)


def sendable(bindings: Iterable[str], encoder: Callable[[str], bytes]) -> Iterator[bytes]:
    """The bytes of each binding, passing over those that cannot be pressed."""
    for binding in bindings:
        with suppress(LlmError, RecursionError):  # a leader key may be bound to itself
            yield encoder(binding)


def is_extended(sent: bytes) -> bool:
    """Whether it needs a keyboard protocol that not every terminal has."""
    return bool(re.search(rb"\x1b\[\d+;\d+u", sent))


def _spellings() -> Iterable[tuple[bytes, str]]:
    names = {**NAMED, **{chr(code): bytes([code]) for code in b"abcdefghijklmnopqrstuvwxyz[\\]^_"}}
    for modifiers in range(SUPER * 2):
        prefix = "".join(prefix for prefix, bit in PREFIXES.items() if modifiers & bit)
        for name, plain in names.items():
            if len(name) > 1 or modifiers & ~SHIFT:
                yield _modified(plain, modifiers), f"<{prefix}{name}>"


def spell(sent: bytes) -> str:
    """For a message: the keys that send these bytes, as Neovim writes them."""
    names = dict(reversed(list(_spellings())))
    return "".join(names.get(key) or key.decode("utf-8", "replace") for key in SENT.findall(sent))
