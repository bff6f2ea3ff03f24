"""What a session file says of itself, read without parsing its messages."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from lazy_llm.api import Record, jsonl

SUMMARY = b'\n{"$set":{"summary":'
TAIL_BYTES = 4 * 1024 * 1024


def header(path: Path) -> Record:
    """Empty for a file that another copy deleted, and that came back without it."""
    with suppress(OSError), path.open("rb") as file:
        record = jsonl.decode(file.read() if path.suffix == ".json" else file.readline())
        return record if record and "sessionId" in record else {}
    return {}


def summary(path: Path) -> str:
    """A later copy appends it, so it is at the end unless the session was resumed since."""
    found = None
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - TAIL_BYTES))
        tail = file.read()
        if (start := tail.rfind(SUMMARY)) >= 0:
            record = jsonl.decode(tail[start + 1 :].partition(b"\n")[0])
            found = record and record["$set"]["summary"]
    found = found or header(path).get("summary")
    return (
        " ".join(found.encode(errors="replace").decode().split()) if isinstance(found, str) else ""
    )
