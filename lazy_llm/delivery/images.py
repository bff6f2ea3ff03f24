"""Images in prompts: how a prompt names one, and the private copies.

`images/` has the clipboard's. `images/lent/PID-START-HASH/` has a copy for one running agent, or a
link to one in a folder of the agent's own.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lazy_llm.errors import LlmError, describe
from lazy_llm.system import storage
from lazy_llm.system.processes import Process

# The formats that every model API takes, by their first bytes.
FORMATS = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
}
MAX_BYTES = 20 * 1024 * 1024
LOAN = re.compile(r"(\d+)-(\d+)-\w+")
OURS = "lazy-llm-"  # begins the name of what we put in an agent's folder


class BadImage(LlmError):
    pass


def marker(path: str) -> str:
    """What stands for it in a prompt's text. lua/lazy_llm/source.lua spells it too."""
    return f"{{image:{path}}}"


def between(text: str, paths: Sequence[str]) -> list[str]:
    """The text around these images' markers."""
    return re.split("|".join(re.escape(marker(path)) for path in paths), text) if paths else [text]


def _folder() -> Path:
    return storage.state_dir() / "images"


def format_of(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        raise BadImage(f"{name} is over the limit of {MAX_BYTES >> 20} MB for an image")
    if found := next((one for one, start in FORMATS.items() if re.match(start, data)), None):
        return found
    raise BadImage(f"{name} is not a PNG, JPEG, GIF or WebP image")


def read(path: str) -> tuple[bytes, str]:
    """Its bytes and its format."""
    if not os.path.isfile(path):  # a pipe would never end
        folder = ": that is a folder" * os.path.isdir(path)
        raise BadImage(f"there is no image file {path}{folder}")
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadImage(f"the image cannot be read: {describe(error)}") from None
    return data, format_of(data, path)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _write(path: Path, data: bytes) -> Path:
    storage.private_dir(path.parent)
    with storage.replacing(path, durable=False) as file:
        file.buffer.write(data)
    return path


def keep(data: bytes, name: str) -> Path:
    """Store an image that has no file."""
    return _write(_folder() / f"clipboard-{_digest(data)}.{format_of(data, name)}", data)


def lend(path: str, agent: Process, folder: Path | None = None) -> Path:
    """A copy with a plain name and a true suffix, which lasts as long as the agent.

    `folder` is for one that reads only in certain places.
    """
    data, suffix = read(path)
    loan = _folder() / "lent" / f"{agent.pid}-{agent.start}-{_digest(data)}"
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", Path(path).stem)[:40] + f".{suffix}"
    if folder is None:
        return _write(loan / name, data)
    there = folder / (OURS + loan.name)
    storage.private_dir(loan.parent)
    with suppress(FileExistsError):
        loan.symlink_to(there)
    return _write(there / name, data)


def _awaited() -> bytes:
    """The drafts and the prompts that have yet to arrive."""
    state, texts = storage.state_dir(), []
    for path in (*state.glob("outbox/*.json"), *state.glob("drafts/*/*.json")):
        with suppress(FileNotFoundError):
            texts.append(path.read_bytes())
    return b"".join(texts)


def _older(paths: Iterator[Path], seconds: float) -> Iterator[Path]:
    for path in paths:
        with suppress(FileNotFoundError):
            if max(0.0, time.time() - path.lstat().st_mtime) >= seconds:
                yield path


def clean(seconds: float) -> int:
    """Remove and count those this old that no prompt awaits, and no running agent has."""
    removed = 0
    if old := list(_older(_folder().glob("clipboard-*"), seconds)):
        awaited = _awaited()
        for path in old:
            if path.name.encode() not in awaited:
                path.unlink(missing_ok=True)
                removed += 1
    for loan in _older(_folder().glob("lent/*"), seconds):
        owner = LOAN.fullmatch(loan.name)
        if owner and not Process(int(owner[1]), int(owner[2])).alive():
            if (there := loan.resolve()).name.removeprefix(OURS) == loan.name:
                shutil.rmtree(there, ignore_errors=True)
            loan.unlink(missing_ok=True)
            removed += 1
    return removed
