"""The log's file, behind standard `logging`. log.py is the way to it."""

from __future__ import annotations

import io
import logging
import os
from contextlib import suppress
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
