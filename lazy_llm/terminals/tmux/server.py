"""The one place that runs tmux commands."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from lazy_llm.errors import LlmError
from lazy_llm.system import storage

# They notify nobody.
LOOKS = {
    "capture-pane",
    "display-message",
    "list-commands",
    "list-panes",
    "list-sessions",
    "show-options",
}
DROPPED = "server exited unexpectedly"


class TmuxError(LlmError):
    pass


def literal(text: object) -> str:
    """For an argument that tmux expands as a format."""
    return str(text).replace("#", "##")


def turn() -> AbstractContextManager[None]:
    """Held by whatever makes tmux notify its control clients, and while one of ours attaches.

    tmux (3.2 to 3.6 at least) crashes, with every session, if it notifies one that is still in its
    handshake.
    """
    return storage.locked("tmux")


class Server:
    """The server that this process runs under, or else the default one."""

    def __init__(self, socket: str | None = None) -> None:
        program = shutil.which("tmux")
        if program is None:
            raise TmuxError("tmux is not installed")
        self.program = program
        self.socket = socket or os.environ.get("TMUX", "").rsplit(",", 2)[0]
        # -u: in a C locale tmux would print each non-ASCII character as "_".
        self.flags = ["-u", *(["-S", self.socket] if self.socket else [])]
        self.agents: set[str] = set()  # the panes in which one was found

    def is_recent(self) -> bool:
        """Whether it is 3.7 or later.

        Its commands tell, as a version may read "next-3.8" or "openbsd-7.9".
        """
        usage = self.run(["list-commands", "-F", "#{command_list_usage}", "paste-buffer"])
        return "S" in usage[0].partition(" ")[0]

    def run(self, *commands: Sequence[str]) -> list[str]:
        """Run the commands in order in one process until one fails. Drops trailing blank lines."""
        arguments = []
        for command in commands:
            arguments += [
                *(word[:-1] + "\\;" if word.endswith(";") else word for word in command),
                ";",
            ]
        with nullcontext() if all(command[0] in LOOKS for command in commands) else turn():
            result = subprocess.run(
                [self.program, *self.flags, *arguments[:-1]],
                capture_output=True,
                encoding="utf-8",
                errors="backslashreplace",
            )
        if result.returncode:
            problem = " ".join(filter(None, result.stderr.split("\n"))) or "the command failed"
            hint = (
                f"; if it still runs, {self.program} is of another version"
                if problem == DROPPED
                else ""
            )
            raise TmuxError(f"tmux: {problem}{hint}")
        output = result.stdout.rstrip("\n")
        return output.split("\n") if output else []
