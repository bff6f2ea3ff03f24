"""The one error type that the editor and the command line turn into a message."""

from __future__ import annotations

import sys


class LlmError(Exception):
    """Its text is written for the user and names the cause."""


def describe(error: BaseException) -> str:
    if isinstance(error, LlmError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    # Some are imported late, and an upgrade may have added one.
    if isinstance(error, ModuleNotFoundError):
        return (
            f"the Python package {error.name} is missing; "
            f"run `{sys.executable} -m pip install .` in lazy-llm's folder"
        )
    return f"internal error ({type(error).__name__}: {error})"
