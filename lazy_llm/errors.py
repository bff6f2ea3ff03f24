"""The one error type that the editor and the command line turn into a message."""

from __future__ import annotations


class LlmError(Exception):
    """Its text is written for the user and names the cause."""


def describe(error: BaseException) -> str:
    if isinstance(error, LlmError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f"internal error ({type(error).__name__}: {error})"
