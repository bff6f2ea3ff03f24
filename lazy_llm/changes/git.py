"""The one place that runs git."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lazy_llm.errors import LlmError


class GitFailed(LlmError):
    pass


class Git:
    """It starts at once, so that several can run side by side."""

    def __init__(
        self, arguments: Sequence[str | Path], folder: Path, env: Mapping[str, str]
    ) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            ["git", *arguments], cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe
        )

    def attempt(self, given: bytes = b"") -> bytes | None:
        """None where it fails."""
        output, self._errors = self._process.communicate(given)
        return None if self._process.returncode else output

    def output(self, given: bytes = b"") -> bytes:
        if (output := self.attempt(given)) is None:
            raise GitFailed(f"git failed: {' '.join(os.fsdecode(self._errors).split())[-300:]}")
        return output

    def fields(self, given: bytes = b"") -> list[str]:
        return split(self.output(given))


def split(output: bytes | None) -> list[str]:
    """What a command wrote with `-z`."""
    return os.fsdecode(output or b"").split("\0")[:-1]


def joined(fields: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{field}\0" for field in fields))
