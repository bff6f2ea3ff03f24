"""Runs a user's or a model's regular expression in a child.

`re` cannot be stopped, and it stops all our threads.
"""

from __future__ import annotations

import pickle
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from lazy_llm.errors import LlmError

CPU_SECONDS = 3  # for one call
CHILD = Path(__file__).with_name("matcher_child.py")
MAY_BACKTRACK = re.compile(r"[*+?{]|\(.*\|", re.DOTALL)


class Runaway(LlmError):
    """The pattern is at fault, so another text would fare no better."""


class Matcher:
    def __init__(
        self, pattern: re.Pattern[str], method: Literal["search", "fullmatch"] = "search"
    ) -> None:
        self._pattern, self._match = pattern, getattr(pattern, method)
        self._risky = MAY_BACKTRACK.search(pattern.pattern) is not None
        self._child: subprocess.Popen[bytes] | None = None

    def starts(self, lines: Sequence[str]) -> list[tuple[int, int]]:
        """The index of each line that matches, and where in it."""
        if not (self._risky and lines):
            return [
                (at, found.start()) for at, line in enumerate(lines) if (found := self._match(line))
            ]
        if self._child is None:
            argv = [sys.executable, "-I", "-S", "-W", "ignore", str(CHILD), str(CPU_SECONDS)]
            self._child = subprocess.Popen(
                argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        assert self._child.stdin
        assert self._child.stdout
        try:
            self._child.stdin.write(pickle.dumps((self._match, lines)))
            self._child.stdin.flush()
            return list(pickle.load(self._child.stdout))
        except (EOFError, BrokenPipeError):
            problem = (
                f"the pattern {self._pattern.pattern[:60]!r} took over {CPU_SECONDS} s on one text"
            )
            raise Runaway(f"{problem}; a repeat inside a repeat, as in (a+)+, does that") from None

    def close(self) -> None:
        if child := self._child:
            with suppress(BrokenPipeError), child:
                child.kill()
