"""A conversation's name. Claude Code writes it again and again, so that it stays near the end."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from lazy_llm.api import dig, jsonl

END_BYTES = 128 * 1024
FIELDS = ("customTitle", "aiTitle")  # the user's outranks its own


def _last(data: bytes, field: str) -> str:
    if (at := data.rfind(f'"{field}"'.encode())) < 0:
        return ""
    line = data[data.rfind(b"\n", 0, at) + 1 :].partition(b"\n")[0]
    title = dig(jsonl.decode(line), field)
    return title.encode("utf-8", "replace").decode() if isinstance(title, str) else ""


def read(path: Path) -> str:
    with suppress(OSError), open(path, "rb") as file:
        data = file.read(END_BYTES)
        if (size := file.seek(0, os.SEEK_END)) > END_BYTES:
            file.seek(size - END_BYTES)
            data += b"\n" + file.read(END_BYTES)
        return next(filter(None, (_last(data, field) for field in FIELDS)), "")
    return ""
