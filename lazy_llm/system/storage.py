"""Private, atomic, versioned files."""

from __future__ import annotations

import fcntl
import json
import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, TypeVar, cast

from lazy_llm.errors import LlmError
from lazy_llm.lazy import exports
from lazy_llm.shapes import Shape
from lazy_llm.system.processes import Process

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

    from lazy_llm.system.stored import Stored as Stored
    from lazy_llm.system.stored import StoredPaths as StoredPaths
else:
    __getattr__ = exports(__name__, {"lazy_llm.system.stored": "Stored StoredPaths"})


class NewerFormat(LlmError):
    """A later release wrote the file, so it must be neither read nor replaced."""


S = TypeVar("S", bound="Stored | Shape")


def state_dir() -> Path:
    base = os.environ.get("XDG_STATE_HOME", "")
    return (Path(base) if os.path.isabs(base) else Path.home() / ".local" / "state") / "lazy-llm"


def runtime_dir() -> Path:
    """For pipes, sockets and locks.

    Not $TMPDIR: two editors must agree on it, and socket paths are short.
    """
    folder = Path(os.environ.get("LAZY_LLM_RUNTIME_DIR") or f"/tmp/lazy-llm-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    info = folder.lstat()
    if not stat.S_ISDIR(info.st_mode) or info.st_uid != os.getuid() or info.st_mode & 0o077:
        raise LlmError(
            f"{folder} is not a private folder of yours: remove it, or set $LAZY_LLM_RUNTIME_DIR"
        )
    return folder


def scratch_dir() -> TemporaryDirectory[str]:
    """Named for this process, so that `sweep` can tell when a kill has left it behind."""
    import tempfile

    return tempfile.TemporaryDirectory(dir=runtime_dir(), prefix=f"scratch-{os.getpid()}-")


def sweep() -> None:
    """Remove the scratch folders and locks of processes that were killed."""
    for path in runtime_dir().glob("scratch-*-*"):
        if Process.find(int(path.name.split("-")[1])) is None:
            shutil.rmtree(path, ignore_errors=True)
    for path in runtime_dir().glob("*.lock"):
        with suppress(OSError), open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(file.fileno()).st_nlink:
                path.unlink()


def private_dir(folder: Path) -> Path:
    if not folder.is_dir():
        private_dir(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path, durable: bool = True, overwrite: bool = True) -> Iterator[TextIO]:
    """A private file that takes the path's place once it is whole. Line ends stay as written."""
    import tempfile

    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".lazy-llm-", suffix=".tmp")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(handle)
        if not overwrite:
            path.touch(exist_ok=False)  # claims the name in one step
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def write(path: Path, content: Stored | Shape, durable: bool = True) -> None:
    private_dir(path.parent)
    with replacing(path, durable) as file:
        file.write(content.model_dump_json() if isinstance(content, Shape) else content.as_json())


def _version(model: Any) -> int:
    """Of a Stored, or of a Shape that has a version too."""
    return int(model.version if issubclass(model, Shape) else model.model_fields["version"].default)


def read(path: Path, model: type[S]) -> S | None:
    """None where there is no such file. A corrupt one is renamed to NAME.corrupt-TIME."""
    try:
        raw = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        data = json.loads(raw.decode("utf-8", "replace"))
        if data["version"] > _version(model):
            raise NewerFormat(f"{path} was written by a newer lazy-llm and is left alone")
        return cast(S, model.model_validate(data))
    except (ValueError, TypeError, KeyError, RecursionError):
        with suppress(OSError):
            path.rename(path.with_name(f"{path.name}.corrupt-{time.time_ns()}"))
        return None


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Exclude other threads and processes. The kernel releases the lock of one that is killed."""
    path = runtime_dir() / f"{name}.lock"
    while True:
        with open(path, "ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_nlink == 0:
                continue  # the holder that we waited for removed this file
            try:
                yield
            finally:
                path.unlink(missing_ok=True)
            return
