"""The requests that plugin/hook.py has left for one Claude Code, and which its screen shows."""

from __future__ import annotations

import json
import socket
import time
from contextlib import suppress
from pathlib import Path

from lazy_llm.agents.claude import amending, asking, edits, tools
from lazy_llm.agents.claude.keymap import Keymap
from lazy_llm.agents.claude.plugin import hook
from lazy_llm.agents.claude.tools import Decision
from lazy_llm.api import (
    LlmError,
    Look,
    Permission,
    Process,
    Reply,
    Request,
    Screen,
    Seat,
    Shape,
    Verdict,
    files,
    storage,
)

LEAD_SECONDS = 2.0  # a hook may start this long before the status turns to waiting
DRAW_SECONDS = 5.0  # how long a plan waits for its choices to show
SEND_SECONDS = 5.0
DEAF_SECONDS = 1.0  # for about its first 0.2 s, and with no sign of it, a dialog takes no digit
OFFER_LOST = "your version is in the file, but it could not take the offer too, and will ask again"
WRITTEN = "Do not repeat this call: the user has made the change in its place.\n"


class Record(Shape):
    version: int = 1
    time: float
    # The process that waits for a reply; a subagent's request has none, and takes keys.
    hook: int | None
    payload: tools.Call

    def on(self, screen: Screen) -> bool:
        """Whether the dialog quotes exactly this call."""
        return asking.quotes(screen, tools.subject(self.payload.tool_name, self.payload.tool_input))

    def fits(self, screen: Screen) -> bool:
        """Whether the dialog shows an edit that may be this one."""
        call = self.payload
        edit = edits.proposed(call.tool_name, call.tool_input, call.cwd)
        return edit is not None and asking.fits(screen, edit)


def _agent(record: Path) -> int:
    return int(record.name.partition("-")[0])


def shown(records: dict[Path, Record], screen: Screen) -> Path | None:
    """Of records that are newest first, the one that the dialog can only be about."""
    if quoted := next((path for path, one in records.items() if one.on(screen)), None):
        return quoted
    # An agent makes one edit at a time, so its earlier ones were settled in the pane.
    latest = {one.payload.agent_id: path for path, one in reversed(records.items())}
    fitting = [path for path in latest.values() if records[path].fits(screen)]
    return fitting[0] if len(fitting) == 1 else None


class Inbox:
    def __init__(self, seat: Seat, keymap: Keymap) -> None:
        self.folder = storage.private_dir(storage.runtime_dir() / "claude")
        self._seat, self._keymap = seat, keymap
        self._records: dict[Path, Record | None] = {}
        self._offered = ("", 0.0)  # the latest request, and when it was first seen
        self._request: Request | None = None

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
        hook.drop_marks(self.folder, pid, before)  # its teller, and notes on edits that failed

    def request(self, pid: int, screen: Screen, waiting_since: float) -> Request | None:
        """A hook outlives a Yes in the pane. A reply is then ignored, but should not be offered."""
        records = self._open(pid)
        recent = (
            path
            for path, one in records.items()
            if one.hook and one.time > waiting_since - LEAD_SECONDS
        )
        if (path := shown(records, screen) or next(recent, None)) is None:
            return None
        if self._offered[0] != path.stem:  # it stays the same request if the file changes
            call, auto = records[path].payload, asking.offers_auto(screen)
            early = time.time() < waiting_since + DRAW_SECONDS
            if call.tool_name == tools.PLAN_TOOL and auto is None and early:
                return None
            self._offered = (path.stem, time.monotonic())
            self._request = tools.request(path.stem, call, bool(records[path].hook), bool(auto))
        return self._request

    def answer(self, request: Request, reply: Reply, look: Look) -> None:
        path = self.folder / f"{request.id}.json"
        if (record := self._read(path)) is None:
            raise LlmError("it no longer asks that, so the answer was not sent")
        if record.hook is None:
            self._press(path, record, reply == Verdict(True), look)
        else:
            decision = tools.decision(record.payload, request, reply)
            if isinstance(request, Permission) and isinstance(reply, Verdict) and reply.allow:
                decision = self._amended(path, record, request, reply.content, decision)
            self._send(path, decision)
            if isinstance(reply, Verdict) and reply.offer and decision["behavior"] == "deny":
                raise LlmError(OFFER_LOST)
        path.unlink(missing_ok=True)

    def _press(self, path: Path, record: Record, allow: bool, look: Look) -> None:
        key = self._keymap.first_option() if allow else self._keymap.decline()
        time.sleep(max(0.0, self._offered[1] + DEAF_SECONDS - time.monotonic()))
        if shown(self._open(_agent(path)), self._seat.terminal.screen()) != path:
            raise LlmError("it no longer asks that, so the answer was not sent")
        self._seat.terminal.press(key)
        look(lambda screen: not (record.on(screen) or record.fits(screen)))

    def _amended(
        self, path: Path, record: Record, asked: Permission, content: str | None, allow: Decision
    ) -> Decision:
        """An allow has no words for the model, so the plugin's hook after the tool gives them.

        Without that hook, or where the tool cannot write the very bytes, we write them, and a
        denial says so. The tool may also refuse a file that has changed since the model read it.
        """
        if content is None or not asked.amendable or content == edits.result(asked.edits[0]):
            return allow
        call, edit, agent = record.payload, asked.edits[0], _agent(path)
        account = amending.account(edit, content)
        given = amending.rewritten(call.tool_name, call.tool_input, edit.path, content)
        told = files.modified(hook.teller(self.folder, agent)) > record.time - LEAD_SECONDS
        if given and told and files.modified(Path(edit.path)) <= record.time:
            with storage.replacing(hook.note(self.folder, agent, given), durable=False) as note:
                note.write(account)
            return allow | {"updatedInput": given}
        amending.write(edit.path, content)
        return {"behavior": "deny", "message": WRITTEN + account}

    def _send(self, path: Path, decision: Decision) -> None:
        try:
            with socket.socket(socket.AF_UNIX) as client:
                client.settimeout(SEND_SECONDS)
                client.connect(str(path.with_suffix(".sock")))
                client.sendall(json.dumps(decision).encode())
        except OSError:
            raise LlmError(
                f"its hook has gone, so answer in {self._seat.terminal.ways_in}"
            ) from None
