"""The log, which every editor and shell command appends to. It takes kinds and ids, not text."""

from __future__ import annotations

import io
import logging
import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler

from lazy_llm.system import storage

MAX_BYTES = 1_000_000
HEADER = "lazy-llm log, version 1\n"

logger = logging.getLogger("lazy_llm")
logger.addHandler(logging.NullHandler())


class _File(RotatingFileHandler):
    """Opened for each record, as another process may have rotated it."""

    def _open(self) -> io.TextIOWrapper:
        handle = os.open(self.baseFilename, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        file = os.fdopen(handle, "a", encoding="utf-8", errors="replace")
        if file.tell() == 0:
            file.write(HEADER)
        return file

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        stream, self.stream = self.stream, None
        if stream:
            with suppress(OSError):
                stream.close()

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk costs the log, and nothing else."""


def start(level: str = "info") -> None:
    logger.setLevel(level.upper())
    if not any(isinstance(handler, _File) for handler in logger.handlers):
        with suppress(OSError):
            storage.private_dir(storage.state_dir())
        file = _File(storage.state_dir() / "log", maxBytes=MAX_BYTES, backupCount=1, delay=True)
        file.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
        logger.addHandler(file)


def failure(what: str, error: BaseException) -> None:
    """Its class and traceback, and those of its causes. Its message may quote a prompt."""
    parts = [f"{what} failed"]
    cause: BaseException | None = error
    while cause:
        detail = (
            f": {os.strerror(cause.errno)}" if isinstance(cause, OSError) and cause.errno else ""
        )
        parts += ["".join(traceback.format_tb(cause.__traceback__)) + type(cause).__name__ + detail]
        cause = cause.__cause__ or cause.__context__
    logger.warning("\n".join(parts))


@contextmanager
def swallowing(what: str, *classes: type[Exception]) -> Iterator[None]:
    """Like `suppress`, but the log hears of it."""
    try:
        yield
    except classes as error:
        failure(what, error)
