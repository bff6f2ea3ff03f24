"""The requests that plugin/hook.py has left for one Claude Code, and which its screen shows."""

from __future__ import annotations

import json
import re
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from lazy_llm.agents.claude import display, tools
from lazy_llm.agents.claude.keymap import Keymap
from lazy_llm.agents.claude.plugin import hook
from lazy_llm.api import LlmError, Look, Process, Reply, Request, Screen, Seat, Verdict, storage

LEAD_SECONDS = 2.0  # a hook may start this long before the status turns to waiting
SEND_SECONDS = 5.0
DEAF_SECONDS = 1.0  # for about its first 0.2 s, and with no sign of it, a dialog takes no digit
QUOTED = re.compile(
    r"^╌{8,}\n(.*)\n╌{8,}\n(?:(?!─{8}).)*? 1\. Yes\n(?:(?!─{8}).)*\Z", re.MULTILINE | re.DOTALL
)


class Call(BaseModel):
    tool_name: str
    tool_input: dict[str, Any]


class Record(storage.Stored):
    time: float
    # The process that waits for a reply; a subagent's request has none, and takes keys.
    hook: int | None
    payload: Call

    def on(self, screen: Screen) -> bool:
        """Whether the dialog quotes exactly this call, however it is wrapped."""
        quoted = QUOTED.search(re.split(r"(?m)^─{8,}$", display.above_name(screen))[-1])
        rest = " ".join(tools.subject(self.payload.tool_name, self.payload.tool_input).split())
        if not (quoted and rest):
            return False
        for row in (" ".join(line.split()) for line in quoted[1].split("\n")):
            if not rest.startswith(row):
                return False
            rest = rest[len(row) :].lstrip()
        return not rest


class Inbox:
    def __init__(self, seat: Seat, keymap: Keymap) -> None:
        self.folder = storage.private_dir(storage.runtime_dir() / "claude")
        self._seat, self._keymap = seat, keymap
        self._records: dict[Path, Record | None] = {}
        self._offered = ("", 0.0)  # the latest request, and when it was first seen

    def _read(self, path: Path) -> Record | None:
        with suppress(storage.NewerFormat):
            record = self._records[path] if path in self._records else storage.read(path, Record)
            if record and (record.hook is None or Process.find(record.hook)):
                return record
        return None

    def _open(self, pid: int) -> dict[Path, Record]:
        """Those of the process that holds the conversation, newest first."""
        paths = sorted(self.folder.glob(f"{pid}-*.json"), reverse=True)
        self._records = {path: self._read(path) for path in paths}
        return {path: record for path, record in self._records.items() if record}

    def discard(self, pid: int, before: float) -> None:
        hook.drop_marks(self.folder.with_name(hook.MARKS), pid, before)
        for path, record in self._open(pid).items():
            if record.time < before:
                hook.discard(path)

    def request(self, pid: int, screen: Screen, waiting_since: float) -> Request | None:
        """A hook outlives a Yes in the pane. A reply is then ignored, but should not be offered."""
        records = self._open(pid)
        recent = (
            path
            for path, one in records.items()
            if one.hook and one.time > waiting_since - LEAD_SECONDS
        )
        path = next((path for path, one in records.items() if one.on(screen)), None) or next(
            recent, None
        )
        if path is None:
            return None
        if self._offered[0] != path.stem:
            self._offered = (path.stem, time.monotonic())
        record = records[path]
        return tools.request(
            path.stem, record.payload.tool_name, record.payload.tool_input, bool(record.hook)
        )

    def answer(self, request: Request, reply: Reply, look: Look) -> None:
        path = self.folder / f"{request.id}.json"
        if (record := self._read(path)) is None:
            raise LlmError("it no longer asks that, so the answer was not sent")
        if record.hook is None:
            key = self._keymap.first_option() if reply == Verdict(True) else self._keymap.decline()
            time.sleep(max(0.0, self._offered[1] + DEAF_SECONDS - time.monotonic()))
            if not record.on(self._seat.terminal.screen()):
                raise LlmError("it no longer asks that, so the answer was not sent")
            self._seat.terminal.press(key)
            look(lambda screen: not record.on(screen))
        else:
            decision = tools.decision(
                record.payload.tool_name, record.payload.tool_input, request, reply
            )
            try:
                with socket.socket(socket.AF_UNIX) as client:
                    client.settimeout(SEND_SECONDS)
                    client.connect(str(path.with_suffix(".sock")))
                    client.sendall(json.dumps(decision).encode())
            except OSError:
                raise LlmError(
                    f"its hook has gone, so answer in {self._seat.terminal.label}"
                ) from None
        path.unlink(missing_ok=True)
