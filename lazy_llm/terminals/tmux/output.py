"""A pane's output as it happens."""

from __future__ import annotations

import os
import shlex
import threading
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import TYPE_CHECKING

from lazy_llm.errors import LlmError
from lazy_llm.lazy import regex
from lazy_llm.system import storage
from lazy_llm.terminals.tmux.server import Server, literal, turn

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

# Copies the pane's output to `out` until `life` closes. That happens when we stop or are killed, so
# the pipe never outlives us, and ending it needs no tmux command, which might end a pipe that the
# user has put in its place.
RELAY = "cd {} && exec 3<&0 5<life 4>out || exit; cat <&3 >&4 & exec 4>&-; read x <&5; kill $!"
# A control client leaves at the end of its input, so also when we die, but only once its output has
# been read. The second cat does that for us. Killing the client is no way out: during its
# handshake, that crashes tmux.
DRAINED = '"$@" | { cat; cat >/dev/null; }'
LEAVE_SECONDS = 1.0
OCTAL = regex(rb"\\([0-7]{3})")
MOVES = (b"%layout-change", b"%window-close", b"%unlinked-window-close", b"%session-changed")


def _dismiss(client: Popen[bytes]) -> None:
    assert client.stdin
    with turn(), suppress(TimeoutExpired):  # its leaving is a notification too
        client.stdin.close()
        client.wait(LEAVE_SECONDS)


class Output:
    """Uses the pane's one pipe where it is free, and a control-mode client where it is not.

    The pipe is preferred because a client counts as attached and fires the user's hooks.
    """

    def __init__(self, server: Server, pane: str, output: Callable[[bytes], None]) -> None:
        self._server, self._pane, self._output = server, pane, output
        self._lock = threading.Lock()
        self._stopped = False
        self._release: Callable[[], object] | None = None
        scratch = self._open_pipe() if self._ask("#{pane_pipe}") == "0" else None
        self._thread = threading.Thread(
            target=self._run, args=[scratch], name=f"output-{pane}", daemon=True
        )
        self._thread.start()

    def finish(self, seconds: float) -> None:
        """Wait for the rest of a dead pane's output. One that remains on exit keeps its pipe."""
        self._thread.join(seconds)

    def stop(self) -> None:
        self._stopped = True
        self._hold(None)

    def _hold(self, release: Callable[[], object] | None) -> None:
        """Let go of the present source; `release` lets go of the next."""
        with self._lock:
            previous, self._release = self._release, release
        if previous:
            previous()
        if release and self._stopped:
            self._hold(None)

    def _ask(self, question: str) -> str:
        with suppress(LlmError):
            return "".join(self._server.run(["display-message", "-p", "-t", self._pane, question]))
        return ""

    def _open_pipe(self) -> TemporaryDirectory[str] | None:
        scratch = storage.scratch_dir()
        folder = scratch.name
        for name in ("out", "life"):
            os.mkfifo(f"{folder}/{name}", 0o600)
        life = os.open(f"{folder}/life", os.O_RDWR)
        self._hold(lambda: os.close(life))
        relay = literal(RELAY.format(shlex.quote(folder))).replace("%", "%%")
        try:
            # The relay writes nothing back. -I is what makes tmux notice its end at once.
            self._server.run(["pipe-pane", "-IO", "-t", self._pane, relay])
        except LlmError:
            scratch.cleanup()
            return None
        return scratch

    def _run(self, scratch: TemporaryDirectory[str] | None) -> None:
        if scratch:
            with open(f"{scratch.name}/out", "rb", buffering=0) as pipe:
                scratch.cleanup()
                while data := pipe.read(65536):
                    self._output(data)
        while not self._stopped:
            self._hold(None)
            self._output(b"")
            session = self._session()
            if not session or not self._listen(session):
                break
        self._output(b"")

    def _session(self) -> str:
        dead, _, session = self._ask("#{pane_dead} #{session_id}").partition(" ")
        return session if dead == "0" else ""

    def _listen(self, session: str) -> bool:
        """Follow the pane while it is in this session. False if the client could not attach."""
        attach = ["-C", "attach-session", "-E", "-f", "ignore-size", "-t", session]
        argv = ["/bin/sh", "-c", DRAINED, "sh", self._server.program, *self._server.flags, *attach]
        ours, attached = f"%output {self._pane} ".encode(), False
        with turn():  # a session of its own spares it the signals that end us
            client = Popen(argv, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)
            assert client.stdout
            client.stdout.readline()  # the %begin that follows its handshake
        with client:
            self._hold(lambda: _dismiss(client))
            for line in client.stdout:
                if line.startswith(ours):
                    self._output(
                        OCTAL.sub(lambda m: bytes([int(m[1], 8) & 0xFF]), line[len(ours) : -1])
                    )
                elif line.startswith(MOVES):
                    attached = True
                    self._output(b"")
                    if self._session() != session:
                        self._hold(None)
        return attached
