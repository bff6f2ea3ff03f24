"""Key names, as Neovim writes them, to the bytes a terminal sends."""

from __future__ import annotations

import re

from lazy_llm.errors import LlmError

ENTER, ESCAPE, TAB, BACKSPACE = b"\r", b"\x1b", b"\t", b"\x7f"
UP, DOWN, RIGHT, LEFT = b"\x1b[A", b"\x1b[B", b"\x1b[C", b"\x1b[D"
NAMED = {
    "cr": ENTER,
    "enter": ENTER,
    "return": ENTER,
    "esc": ESCAPE,
    "escape": ESCAPE,
    "tab": TAB,
    "s-tab": b"\x1b[Z",
    "bs": BACKSPACE,
    "space": b" ",
    "lt": b"<",
    "up": UP,
    "down": DOWN,
    "right": RIGHT,
    "left": LEFT,
    "home": b"\x1b[H",
    "end": b"\x1b[F",
    "del": b"\x1b[3~",
    "pageup": b"\x1b[5~",
    "pagedown": b"\x1b[6~",
}


def encode(key: str) -> bytes:
    if len(key) == 1:
        return key.encode("utf-8", "replace")
    name = key.removeprefix("<").removesuffix(">")
    if name.lower() in NAMED:
        return NAMED[name.lower()]
    if re.fullmatch(r"[cC]-[a-zA-Z\[\\\]^_]", name):
        return bytes([ord(name[2].upper()) - 0x40])
    if re.fullmatch(r"[maMA]-.+", name):
        return ESCAPE + encode(name[2:])
    raise LlmError(f"{key!r} is not one key: give a character or a name such as <CR>, <Esc>, <Down> or <C-c>")
