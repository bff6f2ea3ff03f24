"""The log, which every editor and shell command appends to. It takes kinds and ids, not text."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logging import Logger

    logger: Logger

_due = False  # whether its first use is to start it


def start(level: str = "info") -> None:
    from lazy_llm.system import logfile

    logfile.start(level)


def start_when_needed() -> None:
    """For a shell command. Most log nothing, and so need not import `logging`."""
    global _due
    _due = True


def _logger() -> Logger:
    from lazy_llm.system import logfile

    if _due:
        logfile.start()
    return logfile.logger


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Logger:
        if name != "logger":
            raise AttributeError(name)
        return _logger()


def failure(what: str, error: BaseException) -> None:
    """Its class and traceback, and those of its causes. Its message may quote a prompt."""
    import traceback

    parts = [f"{what} failed"]
    cause: BaseException | None = error
    while cause:
        detail = (
            f": {os.strerror(cause.errno)}" if isinstance(cause, OSError) and cause.errno else ""
        )
        parts += ["".join(traceback.format_tb(cause.__traceback__)) + type(cause).__name__ + detail]
        cause = cause.__cause__ or cause.__context__
    _logger().warning("\n".join(parts))


@contextmanager
def swallowing(what: str, *classes: type[Exception]) -> Iterator[None]:
    """Like `suppress`, but the log hears of it."""
    try:
        yield
    except classes as error:
        failure(what, error)
